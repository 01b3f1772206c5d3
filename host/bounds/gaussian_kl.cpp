#include "bounds/gaussian_kl.hpp"

#include <algorithm>
#include <cmath>

namespace shoal {

double MovingPrior::variance(double steps) const {
  const double log_kept = 2 * steps * std::log1p(-gamma);
  const double added = gamma > 0 ? -std::expm1(log_kept) / variance_decay(gamma) : steps;
  return std::exp(log_kept) * start_std * start_std + added * sigma * sigma;
}

double MovingPrior::gamma_after(double steps) const {
  return gamma_for_decay(std::min(1.0, sigma * sigma / variance(steps + 1)));
}

double start_kl(double variance_ratio, double dimension) {
  return dimension / 2 * (variance_ratio - 1 - std::log(variance_ratio));
}

double best_gain(double gamma, double kl, double step_kl) {
  constexpr double kLargestGain = 16;
  if (kl <= 0) return 1;
  const double spread = variance_decay(gamma);
  return std::clamp(spread + (1 - gamma) * std::sqrt(spread * kl / step_kl), 1.0, kLargestGain);
}

double uniform_kl(double gamma, double start_kl, double largest_step_kl) {
  return std::max(start_kl, theorem_gain(gamma) * largest_step_kl / gamma);
}

}  // namespace shoal
