// The models whose loss depends on the weights only through the score w.x.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shoal/chain/setup.hpp"
#include "shoal/models/double_well.hpp"
#include "shoal/models/family.hpp"
#include "shoal/models/linear.hpp"
#include "shoal/models/logistic.hpp"

namespace shoal {

enum class ScoreLoss : std::uint8_t { kSquared, kLogistic, kDoubleWell };

// They share their kernels: all chains take the same branch, which costs far less than compiling
// every algorithm again. A frame has no scale here, and its centre reaches the scores through the
// table.
struct GeneralizedLinear {
  static constexpr Family kFamily = Family::kScore;
  ScoreLoss loss = ScoreLoss::kSquared;
  float cap = 1;  // of a regression's risk

  template <class Use>
  SHOAL_INLINE auto with_loss(const Use& use) const {
    if (loss == ScoreLoss::kSquared) return use(SquaredLoss{});
    if (loss == ScoreLoss::kLogistic) return use(LogisticLoss{});
    return use(DoubleWellLoss{});
  }

  // The slope is the derivative in the score.
  template <class Real>
  [[nodiscard]] SHOAL_INLINE LossPoint<Real> at(Real score, Real target, float bound) const {
    const auto unbounded = [&](auto chosen) { return chosen.at(score, target); };
    // Two calls, so that a slope alone does not wait for a value that only the bound needs.
    return bound > 0 ? bounded(with_loss(unbounded), bound) : with_loss(unbounded);
  }

  template <class Real>
  [[nodiscard]] SHOAL_INLINE Real risk(Real score, Real target) const {
    return with_loss([&](auto chosen) { return chosen.risk(score, target, cap); });
  }

  template <Losses Wanted, class Team, class Rows>
  SHOAL_INLINE typename Team::Real sum_gradients(const Team& team, const Setup& setup,
                                                 const Rows& rows, const typename Team::Vector& x,
                                                 typename Team::Vector& sum) const {
    using Real = typename Team::Real;
    CompensatedSum<Real> losses;
    const auto weigh = [&, bound = setup.loss_bound](Real score, Real target) {
      const LossPoint<Real> point = at(score, target, bound);
      if constexpr (Wanted == Losses::kSummed) losses.add(point.value);
      return point.slope;
    };
    team.sum_rows(rows, x, weigh, sum);
    return losses.value;
  }

  template <class Team, class Rows>
  SHOAL_INLINE ScoreSums<typename Team::Real> sum_scores(const Team& team, const Setup& setup,
                                                         const Rows& rows,
                                                         const typename Team::Vector& x) const {
    using Real = typename Team::Real;
    ScoreSums<Real> sums;
    team.for_each_score(rows, x, [&, bound = setup.loss_bound](Real score, Real target) {
      sums.add(at(score, target, bound).value, risk(score, target));
    });
    return sums;
  }

  // A proved bound on the gradient's norm, or infinity.
  [[nodiscard]] double gradient_bound(double largest_row_norm, std::size_t /*layers*/) const {
    return with_loss([](auto chosen) { return chosen.kLargestSlope; }) * largest_row_norm;
  }
};

}  // namespace shoal
