// Resolves the ways to state an algorithm's constants into those of the step that runs.
#pragma once

#include "config/settings.hpp"
#include "shoal/chain/step.hpp"

namespace shoal {

// Throws InputError if the constants do not make a step, or float32 cannot follow it. A chain with
// momentum takes the bound's n as its default beta, and not the rows, which depend on the draws.
Step resolve_step(const Settings& settings, double draws = kDefaultBeta);

// The rough size of a weight before training. It is positive.
double typical_weight(const Step& step);

// It suits a loss whose curvatures differ widely, and a pilot may raise it.
double usual_friction(const Step& step);

// A smaller step of a Gibbs sampler would be lost in the rounding of the weights.
double smallest_step_size(const Step& step);

}  // namespace shoal
