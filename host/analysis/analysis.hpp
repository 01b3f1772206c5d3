// From what the chains showed to curves and certificates.
#pragma once

#include <span>

#include "analysis/observe.hpp"
#include "analysis/result.hpp"

namespace shoal {

// `problem` is the plan's, centred and tuned. There are observations for each clock of the run.
Result analyse(const Plan& plan, const Problem& problem, std::span<const Observations> clocks);

}  // namespace shoal
