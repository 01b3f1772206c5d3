#include "bounds/poisson_law.hpp"

#include <algorithm>
#include <cmath>

namespace shoal {

StepLaw poisson_law(double mean) {
  const double reach = 7.5 * std::sqrt(mean) + 20;
  const auto fewest = static_cast<std::uint32_t>(std::max(0.0, mean - reach));
  const auto most = static_cast<std::uint32_t>(mean + reach);
  const auto mode = static_cast<std::uint32_t>(mean);
  // Ratios outward from the mode never overflow, whatever the mean.
  std::vector<double> weights(most - fewest + 1);
  weights[mode - fewest] = 1;
  for (std::uint32_t k = mode + 1; k <= most; ++k) {
    weights[k - fewest] = weights[k - fewest - 1] * mean / k;
  }
  for (std::uint32_t k = mode; k > fewest; --k) {
    weights[k - fewest - 1] = weights[k - fewest] * k / mean;
  }
  return {fewest, weights};
}

}  // namespace shoal
