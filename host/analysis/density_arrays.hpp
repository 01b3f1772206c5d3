// The content of densities.npz (docs/formats.md).
#pragma once

#include <vector>

#include "analysis/observe.hpp"
#include "shoal/outcomes.hpp"

namespace shoal {

// In the model's weights, not the chain's coordinates.
std::vector<NamedArray> density_arrays(const Plan& plan, const Problem& problem,
                                       const Observations& seen);

}  // namespace shoal
