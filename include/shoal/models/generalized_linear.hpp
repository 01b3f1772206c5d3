// The models whose loss depends on the weights only through the score w.x.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "shoal/chain/loss.hpp"
#include "shoal/chain/setup.hpp"
#include "shoal/models/model_choice.hpp"

namespace shoal {

// A team may pass a model one row's score and target, or arrays for a small group of rows.
template <class OfGroup>
struct ForGroups {
  OfGroup of_group;

  template <class Real>
  SHOAL_INLINE Real operator()(Real score, Real target) const {
    return of_group(std::array<Real, 1>{score}, std::array<Real, 1>{target})[0];
  }
  template <class Real, std::size_t Count>
  SHOAL_INLINE std::array<Real, Count> operator()(const std::array<Real, Count>& scores,
                                                  const std::array<Real, Count>& targets) const {
    return of_group(scores, targets);
  }
};

template <class OfGroup>
SHOAL_INLINE ForGroups<OfGroup> for_groups(const OfGroup& of_group) {
  return {of_group};
}

// They share their kernels: all chains take the same branch, which costs far less than compiling
// every algorithm again. A reparameterization has no scale here, and its centre reaches the scores
// through the table.
template <class... ScoreLosses>
struct ScoreModels {
  static constexpr Family kFamily = Family::kScore;
  static constexpr std::array kDescriptors{ScoreLosses::kDescriptor...};

  std::uint8_t loss = 0;  // its place among them
  Cap cap;

  static ScoreModels make(const ModelChoice& choice) {
    const auto place = std::ranges::find(kDescriptors, *choice.descriptor) - kDescriptors.begin();
    return {static_cast<std::uint8_t>(place), choice.risk_cap()};
  }

  template <class Use>
  SHOAL_INLINE auto with_loss(const Use& use) const {
    return with_loss_among<ScoreLosses...>(use);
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
    const auto weigh = [&, bound = setup.loss_bound](const auto& scores,
                                                     const auto& targets) SHOAL_INLINE_LAMBDA {
      auto slopes = scores;
      Real values(-0.0F);
      for_each_point(scores, targets, bound, [&](std::size_t k, LossPoint<Real> point, Real) {
        slopes[k] = point.slope;
        values = values + point.value;
      });
      if constexpr (Wanted == Losses::kSummed) losses.add(values);
      return slopes;
    };
    team.sum_rows(rows, x, for_groups(weigh), sum);
    return losses.value;
  }

  template <class Team, class Rows>
  SHOAL_INLINE ScoreSums<typename Team::Real> sum_scores(const Team& team, const Setup& setup,
                                                         const Rows& rows,
                                                         const typename Team::Vector& x) const {
    using Real = typename Team::Real;
    ScoreSums<Real> sums;
    const auto add = [&, bound = setup.loss_bound](const auto& scores,
                                                   const auto& targets) SHOAL_INLINE_LAMBDA {
      Real values(-0.0F);
      Real risks(-0.0F);
      for_each_point(scores, targets, bound, [&](std::size_t, LossPoint<Real> point, Real own) {
        values = values + point.value;
        risks = risks + own;
      });
      sums.add(values, risks);
      return scores;
    };
    team.for_each_score(rows, x, for_groups(add));
    return sums;
  }

  // Calls visit(k, point, risk) for each row of a group. The branches come before the rows, so that
  // a CPU overlaps those. Its callers start their sums at -0, whose addition compiles to nothing.
  template <class Real, std::size_t Count, class Visit>
  SHOAL_INLINE void for_each_point(const std::array<Real, Count>& scores,
                                   const std::array<Real, Count>& targets, float bound,
                                   const Visit& visit) const {
    const auto each = [&](auto chosen, const auto& finish) {
      SHOAL_UNROLL
      for (std::size_t k = 0; k < Count; ++k) {
        visit(k, finish(chosen.at(scores[k], targets[k])), chosen.risk(scores[k], targets[k], cap));
      }
    };
    with_loss([&](auto chosen) {
      if (bound > 0) {
        each(chosen, [&](LossPoint<Real> point) { return bounded(point, bound); });
      } else {
        each(chosen, [](LossPoint<Real> point) { return point; });
      }
    });
  }

  // A proved bound on the gradient's norm, or infinity.
  [[nodiscard]] double gradient_bound(double largest_row_norm, std::size_t /*layers*/) const {
    return with_loss([](auto chosen) { return chosen.kLargestSlope; }) * largest_row_norm;
  }

 private:
  template <class First, class... Rest, class Use>
  SHOAL_INLINE auto with_loss_among(const Use& use) const {
    if constexpr (sizeof...(Rest) == 0) {
      return use(First{});
    } else {
      if (loss == sizeof...(ScoreLosses) - sizeof...(Rest) - 1) return use(First{});
      return with_loss_among<Rest...>(use);
    }
  }
};

}  // namespace shoal
