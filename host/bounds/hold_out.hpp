// How high a true risk can be, given a mean that was measured on draws that the model never saw.
#pragma once

#include "bounds/lower_limit.hpp"

namespace shoal {

// It is below the draws' expectation with a probability of at most `delta`. For counts it is
// Clopper and Pearson's limit, and otherwise the kl inverse. No draws give 1.
double hold_out_bound(const Sampled& sampled, double delta);

}  // namespace shoal
