// One step of a chain as an algorithm sees it: the noise, and the training loss and its gradient.
#pragma once

#include <cstdint>

#include "shoal/chain/gradient.hpp"
#include "shoal/chain/step_draws.hpp"

namespace shoal {

template <class TeamType, class Model, class Draws>
struct StepContext {
  using Team = TeamType;
  using Real = typename Team::Real;
  using Entry = typename Team::Entry;
  using Vector = typename Team::Vector;

  const Team& team;
  const Model& model;
  const Setup& setup;
  const Draws& draws;
  std::uint32_t number;  // of steps taken before

  // The sum of term(i, noise) over the coordinates.
  template <class Term>
  SHOAL_INLINE Real sum_over_noise(const Term& term) const {
    return draws.sum_over_noise(team, term);
  }

  [[nodiscard]] SHOAL_INLINE ScaledGradient<Real> gradient(const Vector& at, Vector& sum,
                                                           std::uint32_t batch = 0) const {
    return batch_gradient(team, model, setup, draws.batch(batch), at, sum);
  }

  // These two are over all training rows.
  [[nodiscard]] SHOAL_INLINE Real full_loss(const Vector& at) const {
    const RowRange rows = setup.split.training_rows();
    return model.sum_scores(team, setup, rows, at).loss.value / static_cast<float>(rows.count);
  }

  [[nodiscard]] SHOAL_INLINE Real full_loss_and_gradient(const Vector& at, Vector& mean) const {
    const RowRange rows = setup.split.training_rows();
    const Real sum = model.template sum_gradients<Losses::kSummed>(team, setup, rows, at, mean);
    const Real scale = clipped_mean(team, setup, mean, rows.count).scale;
    team.for_each([&](std::uint32_t i) { mean[i] = mean[i] * scale; });
    return sum / static_cast<float>(rows.count);
  }
};

}  // namespace shoal
