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

// 1 if that class is not the target's, and 0 if it is.
SHOAL_INLINE float class_error(const float* scores, std::uint32_t outputs, float target) {
  return static_cast<float>(predicted_class(scores, outputs)) == at_least(target, 0) ? 0.0F : 1.0F;
}

struct CrossEntropy {
  Tile tile;
  Layer layer;
  std::uint32_t rows = 0;
  float bound = 0;  // of the loss, or 0 for none

  // Leaves the loss's derivatives in the outputs, and if wanted its values in the tile.
  template <Losses Wanted, class Team>
  SHOAL_INLINE void differentiate(const Team& team) const {
    const bool with_values = Wanted == Losses::kSummed || bound > 0;
    if (layer.outputs == 1) {
      for_each_row(team, [&](float* scores, std::uint32_t row) {
        const auto point = [&] { return LogisticLoss::at(scores[0], tile.targets()[row]); };
        scores[0] = with_values ? enter(row, point()) : point().slope;
      });
      return;
    }
    exponentiate(team);
    for_each_row(team, [&](float* powers, std::uint32_t row) {
      const float sum = sum_of(powers);
      const float weight = with_values ? enter(row, {tile.losses()[row] + logarithm(sum), 1}) : 1;
      const float share = weight / sum;
      for (std::uint32_t k = 0; k < layer.outputs; ++k) powers[k] *= share;
      powers[target_class(row)] -= weight;
    });
  }

  // Fills in the tile's losses and risks.
  template <class Team>
  SHOAL_INLINE void score(const Team& team) const {
    for_each_row(team, [&](const float* scores, std::uint32_t row) {
      tile.risks()[row] = class_error(scores, layer.outputs, tile.targets()[row]);
    });
    differentiate<Losses::kSummed>(team);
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

  // Notes the row's loss, and returns its slope.
  [[nodiscard]] SHOAL_INLINE float enter(std::uint32_t row, LossPoint<float> point) const {
    if (bound > 0) point = bounded(point, bound);
    tile.losses()[row] = point.value;
    return point.slope;
  }

  // Turns each score into exp(score - the row's largest). The loss then lacks their sum's
  // logarithm.
  template <class Team>
  SHOAL_INLINE void exponentiate(const Team& team) const {
    for_each_row(team, [&](const float* scores, std::uint32_t row) {
      float largest = scores[0];
      for (std::uint32_t k = 1; k < layer.outputs; ++k) largest = at_least(largest, scores[k]);
      tile.peaks()[row] = largest;
      tile.losses()[row] = largest - scores[target_class(row)];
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
