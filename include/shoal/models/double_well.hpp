// A regression that cannot see signs: the loss ((w.x)^2 - y^2)^2 / 4 has a well where w.x = y and
// another where w.x = -y. The risk is min(loss, cap) / cap.
#pragma once

#include <limits>

#include "shoal/chain/descriptor.hpp"
#include "shoal/chain/loss.hpp"

namespace shoal {

struct DoubleWellLoss {
  static constexpr ModelDescriptor kDescriptor{.name = "double-well",
                                               .family = Family::kScore,
                                               .answer = Answer::kMagnitude,
                                               .hidden_layers = false,
                                               .convex = false,
                                               .least_squares = false,
                                               .synthetic_law = "double-well"};
  static constexpr double kLargestSlope = std::numeric_limits<double>::infinity();

  template <class Real>
  SHOAL_INLINE static LossPoint<Real> at(Real score, Real target) {
    const Real miss = (score - target) * (score + target);
    return {miss * miss * 0.25F, miss * score};
  }

  template <class Real>
  SHOAL_INLINE static Real risk(Real score, Real target, Cap cap) {
    return cap.risk(at(score, target).value);
  }
};

}  // namespace shoal
