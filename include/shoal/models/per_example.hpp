// Makes a model out of a user's functions of one row (docs/guide/custom-model.md).
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "shoal/chain/loss.hpp"
#include "shoal/chain/setup.hpp"
#include "shoal/model.hpp"
#include "shoal/models/model_choice.hpp"

namespace shoal {

template <class Functions>
struct PerExample {
  static constexpr Family kFamily = Family::kPerExample;
  Functions functions;

  template <Losses Wanted, class Team, class Rows>
  SHOAL_INLINE float sum_gradients(const Team& team, const Setup& setup, const Rows& rows,
                                   const typename Team::Vector& x,
                                   typename Team::Vector& sum) const {
    using Entry = typename Team::Entry;
    const Weights weights =
        view<const float>(team, setup, setup.reparameterization.weights(team, x));
    // A bounded loss weighs each row's gradient, which so needs a vector to itself.
    const bool weighed = setup.loss_bound > 0;
    const auto added_to = weighed ? team.row_gradient() : sum;
    team.for_each([&](std::uint32_t i) { sum[i] = added_to[i] = Entry{}; });
    CompensatedSum<float> losses;
    rows.for_each([&](std::uint32_t row) {
      functions.add_gradient(weights, features(setup.table, row), setup.table.targets[row],
                             view<float>(team, setup, added_to));
      if (Wanted == Losses::kSkipped && !weighed) return;
      const LossPoint<float> point = loss_of(setup, weights, row);
      losses.add(point.value);
      if (!weighed) return;
      team.for_each([&](std::uint32_t i) {
        sum[i] = sum[i] + added_to[i] * point.slope;
        added_to[i] = Entry{};
      });
    });
    setup.reparameterization.pull_back(team, sum);
    return losses.value;
  }

  template <class Team, class Rows>
  SHOAL_INLINE ScoreSums<float> sum_scores(const Team& team, const Setup& setup, const Rows& rows,
                                           const typename Team::Vector& x) const {
    const Weights weights =
        view<const float>(team, setup, setup.reparameterization.weights(team, x));
    ScoreSums<float> sums;
    rows.for_each([&](std::uint32_t row) {
      const float risk =
          functions.risk(weights, features(setup.table, row), setup.table.targets[row]);
      sums.add(loss_of(setup, weights, row).value, bounded_risk(risk));
    });
    return sums;
  }

  // The certificate is void for a risk outside [0, 1]. One that is not a number is the worst.
  SHOAL_INLINE static float bounded_risk(float risk) { return risk < 1 ? at_least(risk, 0) : 1; }

  SHOAL_INLINE static Features features(const Table& table, std::uint32_t row) {
    return {table.features + std::size_t{row} * table.stride, static_cast<int>(table.width)};
  }

  [[nodiscard]] static double gradient_bound(double /*largest_row_norm*/, std::size_t /*layers*/) {
    return std::numeric_limits<double>::infinity();
  }

 private:
  // The slope is the derivative in the user's loss.
  [[nodiscard]] SHOAL_INLINE LossPoint<float> loss_of(const Setup& setup, Weights weights,
                                                      std::uint32_t row) const {
    const LossPoint<float> point{
        functions.loss(weights, features(setup.table, row), setup.table.targets[row]), 1};
    return setup.loss_bound > 0 ? bounded(point, setup.loss_bound) : point;
  }

  template <class Float, class Team>
  SHOAL_INLINE static View<Float> view(const Team& team, const Setup& setup,
                                       const typename Team::Vector& vector) {
    return {team.floats(vector), static_cast<int>(setup.dimension), team.float_stride()};
  }
};

}  // namespace shoal
