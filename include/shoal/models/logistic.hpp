// Logistic regression on targets of -1 and +1: the loss is ln(1 + exp(-y w.x)), and the risk is
// the error rate.
#pragma once

#include "shoal/lane.hpp"
#include "shoal/models/generalized_linear.hpp"

namespace shoal {

struct LogisticLoss {
  static constexpr double kLargestSlope = 1;
  // Past this the loss is linear or flat to float32, and exp would soon leave its range.
  static constexpr float kSaturation = 40;

  template <class Real>
  [[nodiscard]] SHOAL_INLINE Real value(Real score, Real target) const {
    const Real tail = exponential(-at_most(magnitude(score), kSaturation));
    return at_least(-(score * target), 0) + logarithm(tail + 1.0F);
  }

  template <class Real>
  [[nodiscard]] SHOAL_INLINE Real slope(Real score, Real target) const {
    const Real margin = at_least(at_most(score * target, kSaturation), -kSaturation);
    return -target / (exponential(margin) + 1.0F);
  }

  // A tie goes to the first class, -1.
  template <class Real>
  SHOAL_INLINE static Real label(Real score) {
    return select(Real(0.0F) < score, Real(1.0F), Real(-1.0F));
  }

  template <class Real>
  [[nodiscard]] SHOAL_INLINE Real risk(Real score, Real target) const {
    return magnitude(label(score) - target) * 0.5F;
  }
};

using Logistic = GeneralizedLinear<LogisticLoss>;

}  // namespace shoal
