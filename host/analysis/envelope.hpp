// Theorem 3, corrected: how far the two clocks' mean generalization gaps can be apart.
#pragma once

#include "analysis/curves.hpp"
#include "plan/plan.hpp"

namespace shoal {

// From the user's constants, or else from exact ones for least squares (docs/algorithms.md).
Column gap_envelope(const Plan& plan, const Problem& problem);

}  // namespace shoal
