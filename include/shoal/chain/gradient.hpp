// The gradient that an algorithm sees: the mean over a batch, clipped.
#pragma once

#include <cstdint>

#include "shoal/chain/setup.hpp"
#include "shoal/chain/team.hpp"

namespace shoal {

// The gradient is `scale` times the vector that batch_gradient filled, which spares a pass over it.
template <class Real>
struct ScaledGradient {
  Real scale;
  Real squared_norm;
};

template <class Team>
SHOAL_INLINE typename Team::Real squared_norm(const Team& team, const typename Team::Vector& v) {
  return sum_over(team, [&](std::uint32_t i) { return v[i] * v[i]; });
}

template <class Team, class Model, class Draws>
SHOAL_INLINE ScaledGradient<typename Team::Real> batch_gradient(
    const Team& team, const Model& model, const Setup& setup, const Draws& draws,
    const typename Team::Vector& x, typename Team::Vector& sum) {
  using Real = typename Team::Real;
  Real scale{};
  with_rows(setup.split.training_rows(), setup.batch, draws, [&](const auto& rows) {
    model.sum_gradients(team, setup, rows, x, sum);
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
