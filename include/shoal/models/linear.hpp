// Least squares: the loss is (w.x - y)^2 / 2, and the risk is that loss, capped.
#pragma once

#include <limits>

#include "shoal/chain/descriptor.hpp"
#include "shoal/chain/loss.hpp"

namespace shoal {

struct SquaredLoss {
  static constexpr ModelDescriptor kDescriptor{.name = "linear",
                                               .family = Family::kScore,
                                               .answer = Answer::kQuantity,
                                               .hidden_layers = false,
                                               .convex = true,
                                               .least_squares = true,
                                               .synthetic_law = ""};
  static constexpr double kLargestSlope = std::numeric_limits<double>::infinity();

  template <class Real>
  SHOAL_INLINE static LossPoint<Real> at(Real score, Real target) {
    return {(score - target) * (score - target) * 0.5F, score - target};
  }

  template <class Real>
  SHOAL_INLINE static Real risk(Real score, Real target, Cap cap) {
    return cap.risk(at(score, target).value);
  }
};

}  // namespace shoal
