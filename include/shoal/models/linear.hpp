// Least squares: the loss is (w.x - y)^2 / 2, and the risk is min(loss, cap) / cap.
#pragma once

#include <limits>

#include "shoal/lane.hpp"
#include "shoal/models/generalized_linear.hpp"

namespace shoal {

struct SquaredLoss {
  static constexpr double kLargestSlope = std::numeric_limits<double>::infinity();
  float cap = 1;

  template <class Real>
  [[nodiscard]] SHOAL_INLINE Real value(Real score, Real target) const {
    return (score - target) * (score - target) * 0.5F;
  }

  template <class Real>
  [[nodiscard]] SHOAL_INLINE Real slope(Real score, Real target) const {
    return score - target;
  }

  // A loss that is not a number counts as the worst.
  template <class Real>
  [[nodiscard]] SHOAL_INLINE Real risk(Real score, Real target) const {
    const Real loss = value(score, target);
    return select(loss < Real(cap), loss * (1 / cap), Real(1.0F));
  }
};

using Linear = GeneralizedLinear<SquaredLoss>;

}  // namespace shoal
