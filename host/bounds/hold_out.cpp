#include "bounds/hold_out.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>

#include "bounds/kl_inverse.hpp"

namespace shoal {

double hold_out_bound(const Sampled& sampled, double delta) {
  constexpr double kRounding = 1 + 1e-12;
  const double draws = sampled.draws;
  if (draws < 1 || !(sampled.mean < 1)) return 1;
  if (!sampled.binary) return kl_inverse(sampled.mean, -std::log(delta) / draws);
  const double errors = sampled.mean * draws;
  return std::min(kRounding * boost::math::ibetac_inv(errors + 1, draws - errors, delta), 1.0);
}

}  // namespace shoal
