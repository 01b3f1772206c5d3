// The gradient that an algorithm sees: the mean over a batch, clipped.
#pragma once

#include <array>
#include <cstdint>

#include "shoal/chain/setup.hpp"

namespace shoal {

// The gradient is `scale` times the vector that batch_gradient filled, which spares a pass over it.
template <class Real>
struct ScaledGradient {
  Real scale;
  Real squared_norm;
};

template <class Team>
SHOAL_INLINE typename Team::Real squared_norm(const Team& team, const typename Team::Vector& v) {
  constexpr std::uint32_t kSums = Team::kHoldsOnePair ? 2 : 4;  // several, to cut the latency
  std::array<typename Team::Real, kSums> sums{};
  team.for_each_quad([&](std::uint32_t quad) {
    SHOAL_UNROLL
    for (std::uint32_t j = 0; j < kSums; ++j) sums[j] = sums[j] + v[4 * quad + j] * v[4 * quad + j];
  });
  const auto first_two = sums[0] + sums[1];
  return team.total(kSums == 2 ? first_two : first_two + (sums[kSums - 2] + sums[kSums - 1]));
}

template <class Team, class Model, class Draws>
SHOAL_INLINE ScaledGradient<typename Team::Real> batch_gradient(
    const Team& team, const Model& model, const Setup& setup, const Draws& draws,
    const typename Team::Vector& x, typename Team::Vector& sum) {
  using Real = typename Team::Real;
  Real scale{};
  with_rows(setup.split.training_rows(), setup.batch, draws, [&](const auto& rows) {
    model.sum_gradients(team, rows, x, sum);
    scale = Real(1.0F / static_cast<float>(rows.count));
  });
  const Real sum_squared = squared_norm(team, sum);
  if (setup.clip > 0) {
    const Real clipped = Real(setup.clip) / square_root(sum_squared);
    scale = select(clipped < scale, clipped, scale);
  }
  return {scale, sum_squared * scale * scale};
}

}  // namespace shoal
