#include "bounds/lower_limit.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <numbers>

#include "bounds/kl_inverse.hpp"

namespace shoal {
namespace {

double clopper_pearson(double errors, double draws, double alpha) {
  return errors < 1 ? 0 : boost::math::ibeta_inv(errors, draws - errors + 1, alpha);
}

}  // namespace

double lower_limit(const Sampled& sampled, double alpha) {
  const double draws = sampled.draws;
  if (std::isnan(sampled.mean) || draws < 1) return 0;
  const double mean = std::min(sampled.mean, 1.0);
  if (sampled.binary) return clopper_pearson(std::round(mean * draws), draws, alpha);
  // Hoeffding's and Bentkus's inequalities bound the same tail, so the better one is free.
  return std::max({0.0, 1 - kl_inverse(1 - mean, -std::log(alpha) / draws),
                   clopper_pearson(std::floor(mean * draws), draws, alpha / std::numbers::e)});
}

}  // namespace shoal
