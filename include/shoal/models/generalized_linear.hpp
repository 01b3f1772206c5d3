// Makes a model out of a loss that depends on the weights only through the score w.x.
#pragma once

#include <cstddef>

#include "shoal/chain/setup.hpp"
#include "shoal/models/family.hpp"

namespace shoal {

// Loss gives value, slope (its derivative in the score) and risk (in [0, 1]). A frame has no
// scale here, and its centre reaches the scores through the table.
template <class Loss>
struct GeneralizedLinear {
  static constexpr Family kFamily = Family::kScore;
  Loss loss;

  template <class Team, class Rows>
  SHOAL_INLINE void sum_gradients(const Team& team, const Setup& /*setup*/, const Rows& rows,
                                  const typename Team::Vector& x,
                                  typename Team::Vector& sum) const {
    using Real = typename Team::Real;
    team.sum_rows(rows, x, [&](Real score, Real target) { return loss.slope(score, target); }, sum);
  }

  template <class Team, class Rows, class Visit>
  SHOAL_INLINE void for_each_loss_and_risk(const Team& team, const Setup& /*setup*/,
                                           const Rows& rows, const typename Team::Vector& x,
                                           const Visit& visit) const {
    using Real = typename Team::Real;
    team.for_each_score(rows, x, [&](Real score, Real target) {
      visit(loss.value(score, target), loss.risk(score, target));
    });
  }

  // A proved bound on the gradient's norm, or infinity.
  [[nodiscard]] static double gradient_bound(double largest_row_norm, std::size_t /*layers*/) {
    return Loss::kLargestSlope * largest_row_norm;
  }
};

}  // namespace shoal
