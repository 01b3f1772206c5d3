// A Monte Carlo mean with its standard error.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "shoal/backend/tally.hpp"
#include "shoal/chain/step.hpp"

namespace shoal {

struct Estimate {
  double mean = kNoValue;
  double standard_error = kNoValue;
};

// One for each reported time.
using Estimates = std::vector<Estimate>;

inline Estimate estimate(double sum, double sum_of_squares, double count) {
  const double mean = sum / count;
  if (count < 2) return {mean};
  const double variance = (sum_of_squares - mean * sum) / (count - 1);
  return {mean, std::sqrt(std::max(variance, 0.0) / count)};
}

inline Estimate estimate(std::span<const double> independent_values) {
  double sum = 0;
  double squares = 0;
  for (const double value : independent_values) {
    sum += value;
    squares += value * value;
  }
  return estimate(sum, squares, static_cast<double>(independent_values.size()));
}

inline Estimate estimate(const TimeTally& tally, Quantity quantity) {
  const auto index = static_cast<std::size_t>(quantity);
  return estimate(tally.sum[index], tally.sum_of_squares[index], static_cast<double>(tally.chains));
}

}  // namespace shoal
