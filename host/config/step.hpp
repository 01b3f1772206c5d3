// Resolves the ways to state an algorithm's constants into those of the step that runs.
#pragma once

#include "config/settings.hpp"
#include "shoal/chain/step.hpp"

namespace shoal {

// Throws InputError if the constants do not make a step, or float32 cannot follow it. A chain
// with momentum takes the number of certified rows as its default beta.
Step resolve_step(const Settings& settings, double rows = kDefaultBeta);

// The rough size of a weight before training. It is positive.
double typical_weight(const Step& step);

// A smaller step of a Gibbs sampler would be lost in the rounding of the weights.
double smallest_step_size(const Step& step);

}  // namespace shoal
