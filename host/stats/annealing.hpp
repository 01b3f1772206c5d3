// Statistics of many short chains (docs/methods/momentum.md).
#pragma once

#include <cstddef>
#include <span>

#include "stats/estimate.hpp"

namespace shoal {

// The logarithm of the mean of exp(-work), over independent chains, with the jackknife's error.
Estimate log_evidence(std::span<const double> works);

// How far the mean work lies above minus the log evidence. Where too few chains carry that, it is
// half the works' variance, as it would be for a normal law.
Estimate dissipation(std::span<const double> works);

// Margossian et al.'s, for one draw from each chain. Each `size` values in a row are a group.
double nested_rhat(std::span<const double> values, std::size_t size);

// Above this, their start clearly explains over a tenth as much variance as all else does.
double nested_rhat_limit(std::size_t groups, std::size_t size);

}  // namespace shoal
