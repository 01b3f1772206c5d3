// A lower bound on the KL from the histograms (docs/methods/estimates.md).
#pragma once

#include <cstddef>

#include "estimates/prior_law.hpp"
#include "shoal/backend/densities.hpp"
#include "stats/estimate.hpp"

namespace shoal {

// With fewer, the correction of a histogram's bias cannot be trusted.
inline constexpr double kChainsPerCell = 15;

// No value if no histogram has both enough chains and a known prior.
Estimate binned_kl(const DensityGrid& grid, const DensityTally& tally, std::size_t time,
                   const PriorLaw& prior);

}  // namespace shoal
