// Resolves the ways to state an algorithm's constants into those of the step that runs.
#pragma once

#include "config/settings.hpp"
#include "shoal/chain/step.hpp"

namespace shoal {

// Throws InputError if the constants do not make a step, or float32 cannot follow it.
Step resolve_step(const Settings& settings);

// The rough size of a weight before training. It is positive.
double typical_weight(const Step& step);

// A smaller Metropolis step would be lost in the rounding of the weights.
double smallest_step_size(const Step& step);

}  // namespace shoal
