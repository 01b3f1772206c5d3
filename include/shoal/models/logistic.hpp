// Logistic regression on targets of -1 and +1: the loss is ln(1 + exp(-y w.x)), and the risk is
// the error rate.
#pragma once

#include "shoal/chain/descriptor.hpp"
#include "shoal/chain/loss.hpp"

namespace shoal {

struct LogisticLoss {
  static constexpr ModelDescriptor kDescriptor{.name = "logistic",
                                               .family = Family::kScore,
                                               .answer = Answer::kSign,
                                               .hidden_layers = false,
                                               .convex = true,
                                               .least_squares = false,
                                               .synthetic_law = ""};
  static constexpr double kLargestSlope = 1;
  // Past this the loss is linear or flat to float32, and exp would soon leave its range.
  static constexpr float kSaturation = 40;

  template <class Real>
  SHOAL_INLINE static LossPoint<Real> at(Real score, Real target) {
    const Real margin = score * target;
    const Real tail = exponential(-at_most(magnitude(score), kSaturation));
    return {at_least(-margin, 0) + logarithm(tail + 1.0F),
            select(margin < Real(0.0F), -target, -target * tail) / (tail + 1.0F)};
  }

  // A tie goes to the first class, -1.
  template <class Real>
  SHOAL_INLINE static Real label(Real score) {
    return select(Real(0.0F) < score, Real(1.0F), Real(-1.0F));
  }

  template <class Real>
  SHOAL_INLINE static Real risk(Real score, Real target, Cap /*cap*/ = {}) {
    return magnitude(label(score) - target) * 0.5F;
  }
};

}  // namespace shoal
