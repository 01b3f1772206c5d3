// What all models' losses share.
#pragma once

#include <cstdint>

#include "shoal/chain/ledger.hpp"

namespace shoal {

// Whether a pass for the gradient sums the losses too. Only all rows of a range can be summed.
enum class Losses : std::uint8_t { kSkipped, kSummed };

template <class Real>
struct ScoreSums {
  CompensatedSum<Real> loss;
  CompensatedSum<Real> risk;

  SHOAL_INLINE void add(Real row_loss, Real row_risk) {
    loss.add(row_loss);
    risk.add(row_risk);
  }
};

template <class Real>
struct LossPoint {
  Real value;
  Real slope;
};

// The loss C (1 - exp(-loss / C)), which lies in [0, C]. A loss below 0 counts as 0.
template <class Real>
SHOAL_INLINE LossPoint<Real> bounded(LossPoint<Real> loss, float bound) {
  constexpr float kSaturation = 30;
  const Real left = exponential(-at_most(at_least(loss.value * (1 / bound), 0), kSaturation));
  return {Real(bound) - left * bound,
          select(loss.value < Real(0.0F), Real(0.0F), loss.slope * left)};
}

// A regression's risk: 1 from a level of the loss on, and in proportion below it.
struct Cap {
  float level = 1;
  float slope = 1;  // 0 if it only counts the rows that reach the level

  // A loss that is not a number counts as the worst.
  template <class Real>
  [[nodiscard]] SHOAL_INLINE Real risk(Real loss) const {
    return select(loss < Real(level), loss * slope, Real(1.0F));
  }
};

}  // namespace shoal
