// The gradient that an algorithm sees: the mean over a batch, clipped.
#pragma once

#include <cstdint>

#include "shoal/chain/loss.hpp"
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
SHOAL_INLINE ScaledGradient<typename Team::Real> clipped_mean(const Team& team, const Setup& setup,
                                                              const typename Team::Vector& sum,
                                                              std::uint32_t rows) {
  using Real = typename Team::Real;
  Real scale(1.0F / static_cast<float>(rows));
  const Real sum_squared = squared_norm(team, sum);
  if (setup.clip > 0) {
    const Real clipped = Real(setup.clip) / square_root(sum_squared);
    scale = select(clipped < scale, clipped, scale);
  }
  return {scale, sum_squared * scale * scale};
}

template <class Team, class Model, class Draws>
SHOAL_INLINE ScaledGradient<typename Team::Real> batch_gradient(
    const Team& team, const Model& model, const Setup& setup, const Draws& draws,
    const typename Team::Vector& x, typename Team::Vector& sum) {
  const RowRange all = setup.split.training_rows();
  with_rows(all, setup.batch, draws, [&](const auto& rows) SHOAL_INLINE_LAMBDA {
    model.template sum_gradients<Losses::kSkipped>(team, setup, rows, x, sum);
  });
  return clipped_mean(team, setup, sum, setup.batch == kAllRows ? all.count : setup.batch);
}

}  // namespace shoal
