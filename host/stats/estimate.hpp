// A Monte Carlo mean with its standard error.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "shoal/backend/tally.hpp"

namespace shoal {

// Stands for a value that does not apply or does not exist.
inline constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

struct Estimate {
  double mean = kNoValue;
  double standard_error = kNoValue;
};

inline Estimate estimate(const TimeTally& tally, Quantity quantity) {
  const auto index = static_cast<std::size_t>(quantity);
  const auto chains = static_cast<double>(tally.chains);
  const double mean = tally.sum[index] / chains;
  if (tally.chains < 2) return {mean};
  const double variance = (tally.sum_of_squares[index] - mean * tally.sum[index]) / (chains - 1);
  return {mean, std::sqrt(std::max(variance, 0.0) / chains)};
}

}  // namespace shoal
