// Makes a model out of a user's functions of one row (docs/own-model.md).
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "shoal/chain/setup.hpp"
#include "shoal/model.hpp"
#include "shoal/models/family.hpp"

namespace shoal {

template <class Functions>
struct PerExample {
  static constexpr Family kFamily = Family::kPerExample;
  Functions functions;

  template <class Team, class Rows>
  SHOAL_INLINE void sum_gradients(const Team& team, const Setup& setup, const Rows& rows,
                                  const typename Team::Vector& x,
                                  typename Team::Vector& sum) const {
    const Weights weights = view<const float>(team, setup, setup.frame.weights(team, x));
    team.for_each([&](std::uint32_t i) { sum[i] = typename Team::Entry{}; });
    rows.for_each([&](std::uint32_t row) {
      functions.add_gradient(weights, features(setup.table, row), setup.table.targets[row],
                             view<float>(team, setup, sum));
    });
    setup.frame.pull_back(team, sum);
  }

  template <class Team, class Rows, class Visit>
  SHOAL_INLINE void for_each_loss_and_risk(const Team& team, const Setup& setup, const Rows& rows,
                                           const typename Team::Vector& x,
                                           const Visit& visit) const {
    const Weights weights = view<const float>(team, setup, setup.frame.weights(team, x));
    rows.for_each([&](std::uint32_t row) {
      const Features values = features(setup.table, row);
      const float target = setup.table.targets[row];
      visit(functions.loss(weights, values, target),
            bounded_risk(functions.risk(weights, values, target)));
    });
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
  template <class Float, class Team>
  SHOAL_INLINE static View<Float> view(const Team& team, const Setup& setup,
                                       const typename Team::Vector& vector) {
    return {team.floats(vector), static_cast<int>(setup.dimension), team.float_stride()};
  }
};

}  // namespace shoal
