// The loss on a network's outputs: logistic for one output, with targets -1 and +1, and otherwise
// softmax, with targets 0, 1, ... Both overwrite the outputs.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shoal/models/layers.hpp"
#include "shoal/models/logistic.hpp"

namespace shoal {

// The class, from 0, that these outputs stand for. A tie goes to the first.
SHOAL_INLINE std::uint32_t predicted_class(const float* scores, std::uint32_t outputs) {
  if (outputs == 1) return LogisticLoss::label(scores[0]) > 0 ? 1 : 0;
  std::uint32_t best = 0;
  for (std::uint32_t k = 1; k < outputs; ++k) best = scores[k] > scores[best] ? k : best;
  return best;
}

struct CrossEntropy {
  Tile tile;
  Layer layer;
  std::uint32_t rows = 0;

  // Leaves the loss's derivatives in the outputs.
  template <class Team>
  SHOAL_INLINE void differentiate(const Team& team) const {
    if (layer.outputs == 1) {
      for_each_row(team, [&](float* scores, std::uint32_t row) {
        scores[0] = LogisticLoss{}.slope(scores[0], tile.targets()[row]);
      });
      return;
    }
    exponentiate(team);
    for_each_row(team, [&](float* powers, std::uint32_t row) {
      const float share = 1 / sum_of(powers);
      for (std::uint32_t k = 0; k < layer.outputs; ++k) powers[k] *= share;
      powers[target_class(row)] -= 1;
    });
  }

  // Fills in the tile's losses and risks.
  template <class Team>
  SHOAL_INLINE void score(const Team& team) const {
    if (layer.outputs == 1) {
      for_each_row(team, [&](const float* scores, std::uint32_t row) {
        tile.losses()[row] = LogisticLoss{}.value(scores[0], tile.targets()[row]);
        tile.risks()[row] = LogisticLoss{}.risk(scores[0], tile.targets()[row]);
      });
      return;
    }
    for_each_row(team, [&](const float* scores, std::uint32_t row) {
      const std::uint32_t best = predicted_class(scores, layer.outputs);
      tile.losses()[row] = scores[best] - scores[target_class(row)];
      tile.risks()[row] = best == target_class(row) ? 0.0F : 1.0F;
    });
    exponentiate(team);
    for_each_row(team, [&](const float* powers, std::uint32_t row) {
      tile.losses()[row] += logarithm(sum_of(powers));
    });
  }

 private:
  // Below this a power is lost in the sum, and its products would be slow subnormals.
  static constexpr float kLeastExponent = -30;

  template <class Team, class Visit>
  SHOAL_INLINE void for_each_row(const Team& team, const Visit& visit) const {
    team.for_each_index(rows, [&](std::uint32_t row) {
      visit(tile.outputs(layer) + std::size_t{row} * layer.stride(), row);
    });
  }

  // Turns each score into exp(score - the row's largest).
  template <class Team>
  SHOAL_INLINE void exponentiate(const Team& team) const {
    for_each_row(team, [&](const float* scores, std::uint32_t row) {
      float largest = scores[0];
      for (std::uint32_t k = 1; k < layer.outputs; ++k) largest = at_least(largest, scores[k]);
      tile.peaks()[row] = largest;
    });
    team.for_each_cell(rows, layer, [&](std::uint32_t row, std::size_t cell) {
      auto& score = team.cell(tile.outputs(layer) + cell);
      score = exponential(at_most(at_least(score - tile.peaks()[row], kLeastExponent), 0));
    });
  }

  [[nodiscard]] SHOAL_INLINE float sum_of(const float* powers) const {
    float sum = 0;
    for (std::uint32_t k = 0; k < layer.outputs; ++k) sum += powers[k];
    return sum;
  }

  [[nodiscard]] SHOAL_INLINE std::uint32_t target_class(std::uint32_t row) const {
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(tile.targets()[row]));
  }
};

}  // namespace shoal
