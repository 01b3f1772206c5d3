// A chain as an algorithm sees it: its vectors, the noise, and the training loss and its gradient.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "shoal/chain/descriptor.hpp"
#include "shoal/chain/gradient.hpp"
#include "shoal/chain/step_draws.hpp"

namespace shoal {

// The vectors that an algorithm keeps beside the weights.
template <class Algorithm, class Team>
using State = std::array<typename Team::Vector, kStateVectors<Algorithm>>;

// A team's slots hold the weights, then the state, and then the scratch.
template <class Team, std::size_t... Index>
SHOAL_INLINE auto state_of([[maybe_unused]] const Team& team,
                           std::index_sequence<Index...> /*all*/) {
  return std::array<typename Team::Vector, sizeof...(Index)>{team.vector(1 + Index)...};
}

template <class Algorithm, class Team>
SHOAL_INLINE State<Algorithm, Team> state_of(const Team& team) {
  return state_of(team, std::make_index_sequence<kStateVectors<Algorithm>>{});
}

// What an algorithm changes.
template <class Algorithm, class Team>
struct ChainView {
  typename Team::Vector& weights;
  State<Algorithm, Team>& state;
  Ledger<typename Team::Real>& ledger;
};

// For init(), which sets the state before the first step.
template <class Algorithm, class TeamType>
struct StartContext {
  using Team = TeamType;
  using Real = typename Team::Real;
  using Entry = typename Team::Entry;
  using Chain = ChainView<Algorithm, Team>;

  const Team& team;
  const Setup& setup;
  const Stream<typename Team::Lanes>& stream;

  // As a step's, with noise that no step shares. Each `draw` is independent of the others.
  template <class Term>
  SHOAL_INLINE Real sum_over_noise(const Term& term, std::uint32_t draw = 0) const {
    return shoal::sum_over_noise(team, typename Algorithm::Noise{},
                                 stream.draws(Purpose::kStartState, draw), term);
  }
};

template <class Algorithm, class TeamType, class Model, class Draws>
struct StepContext {
  using Team = TeamType;
  using Real = typename Team::Real;
  using Entry = typename Team::Entry;
  using Vector = typename Team::Vector;
  using Chain = ChainView<Algorithm, Team>;

  const Team& team;
  const Model& model;
  const Setup& setup;
  const Draws& draws;
  std::uint32_t number;  // of steps taken before

  [[nodiscard]] SHOAL_INLINE Vector scratch(std::uint32_t index) const {
    return team.vector(1 + kStateVectors<Algorithm> + index);
  }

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

  // Over the step's batch. Unless that is all rows, the loss is left at 0.
  [[nodiscard]] SHOAL_INLINE Real loss_and_gradient(const Vector& at, Vector& mean) const {
    if (setup.batch == kAllRows) return full_loss_and_gradient(at, mean);
    const Real scale = gradient(at, mean).scale;
    team.for_each([&](std::uint32_t i) { mean[i] = mean[i] * scale; });
    return Real{};
  }
};

}  // namespace shoal
