// The loss on a network's outputs: squared for a quantity, logistic for one output with targets -1
// and +1, and otherwise softmax, with targets 0, 1, ... All overwrite the outputs.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shoal/chain/layers.hpp"
#include "shoal/models/linear.hpp"
#include "shoal/models/logistic.hpp"

namespace shoal {

// A team whose cells are packs scores a pack of rows at once. Its tile so holds the last layer's
// outputs transposed, with all rows' scores for one class side by side.
template <class Team>  // NOLINTNEXTLINE(bugprone-sizeof-expression): an Entry may be a float
inline constexpr std::uint32_t kRowsAtOnce = sizeof(typename Team::Entry) / sizeof(float);

// The scores of the rows in one of a team's cells, by class.
template <class Team>
struct RowScores {
  float* first;
  std::size_t spacing;

  SHOAL_INLINE static RowScores of(const Tile& tile, const Layer& last, std::size_t row) {
    if constexpr (kRowsAtOnce<Team> > 1) return {tile.outputs(last) + row, tile.capacity};
    return {tile.outputs(last) + row * last.stride(), 1};
  }

  [[nodiscard]] SHOAL_INLINE float* address(std::uint32_t k) const { return first + k * spacing; }
  SHOAL_INLINE typename Team::Entry& operator[](std::uint32_t k) const {
    return Team::cell(address(k));
  }
};

// The class, from 0, that these outputs stand for. A tie goes to the first.
template <class Real, class Scores>
SHOAL_INLINE Real best_class(const Scores& scores, std::uint32_t outputs) {
  if (outputs == 1) return at_least(LogisticLoss::label(scores[0]), 0);
  Real best(0.0F);
  Real largest = scores[0];
  for (std::uint32_t k = 1; k < outputs; ++k) {
    const auto better = largest < scores[k];
    best = select(better, Real(to_real(k)), best);
    largest = select(better, scores[k], largest);
  }
  return best;
}

SHOAL_INLINE std::uint32_t predicted_class(const float* scores, std::uint32_t outputs) {
  return static_cast<std::uint32_t>(best_class<float>(scores, outputs));
}

// 1 if that class is not the target's, and 0 if it is.
template <class Real, class Scores>
SHOAL_INLINE Real class_error(const Scores& scores, std::uint32_t outputs, Real target) {
  return at_most(magnitude(best_class<Real>(scores, outputs) - at_least(target, 0)), 1);
}

// What a network's outputs stand for.
struct OutputKind {
  bool is_quantity = false;
  Cap cap;

  template <class Real, class Scores>
  [[nodiscard]] SHOAL_INLINE Real risk(const Scores& scores, std::uint32_t outputs,
                                       Real target) const {
    if (is_quantity) return SquaredLoss::risk<Real>(scores[0], target, cap);
    return class_error(scores, outputs, target);
  }
};

struct OutputLoss {
  OutputKind kind;
  Tile tile;
  Layer layer;
  std::uint32_t rows = 0;
  float bound = 0;  // of the loss, or 0 for none

  // Leaves the loss's derivatives in the outputs, and if wanted its values in the tile.
  template <Losses Wanted, class Team>
  SHOAL_INLINE void differentiate(const Team& team) const {
    const bool with_values = Wanted == Losses::kSummed || bound > 0;
    for_each_row(team, [&](const RowScores<Team>& scores, std::uint32_t row) {
      differentiate_row(scores, row, with_values);
    });
  }

  // Fills in the tile's losses and risks.
  template <class Team>
  SHOAL_INLINE void score(const Team& team) const {
    for_each_row(team, [&](const RowScores<Team>& scores, std::uint32_t row) {
      Team::cell(tile.risks() + row) =
          kind.risk(scores, layer.outputs, Team::cell(tile.targets() + row));
      differentiate_row(scores, row, true);
    });
  }

 private:
  // Below this a power is lost in the sum, and its products would be slow subnormals.
  static constexpr float kLeastExponent = -30;

  template <class Team, class Visit>
  SHOAL_INLINE void for_each_row(const Team& team, const Visit& visit) const {
    constexpr std::uint32_t kRows = kRowsAtOnce<Team>;
    team.for_each_index((rows + kRows - 1) / kRows, [&](std::uint32_t index) {
      visit(RowScores<Team>::of(tile, layer, index * kRows), index * kRows);
    });
  }

  template <class Team>
  SHOAL_INLINE void differentiate_row(const RowScores<Team>& scores, std::uint32_t row,
                                      bool with_values) const {
    using Real = typename Team::Entry;
    const Real target = Team::cell(tile.targets() + row);
    if (kind.is_quantity) {
      const LossPoint<Real> point = SquaredLoss::at(scores[0], target);
      scores[0] = with_values ? enter<Team>(row, point) : point.slope;
      return;
    }
    if (layer.outputs == 1) {
      const auto point = [&] { return LogisticLoss::at(scores[0], target); };
      scores[0] = with_values ? enter<Team>(row, point()) : point().slope;
      return;
    }
    const auto is_target = [&](std::uint32_t k) {
      return magnitude(target - to_real(k)) < Real(0.5F);
    };
    Real largest = scores[0];
    Real of_target = largest;
    for (std::uint32_t k = 1; k < layer.outputs; ++k) {
      largest = select(largest < scores[k], scores[k], largest);
      if (with_values) of_target = select(is_target(k), scores[k], of_target);
    }
    Real sum(0.0F);
    for (std::uint32_t k = 0; k < layer.outputs; ++k) {
      const Real power = exponential(at_least(scores[k] - largest, kLeastExponent));
      scores[k] = power;
      sum = sum + power;
    }
    Real weight(1.0F);
    if (with_values) {
      // A pack's logarithm would make a number of NaN, and so hide that a chain diverged.
      const Real log_sum = select(is_finite(sum), logarithm(sum), sum);
      weight = enter<Team>(row, {(largest - of_target) + log_sum, weight});
    }
    const Real share = weight / sum;
    for (std::uint32_t k = 0; k < layer.outputs; ++k) {
      scores[k] = scores[k] * share - select(is_target(k), weight, Real(0.0F));
    }
  }

  // Notes the row's loss, and returns its slope.
  template <class Team>
  [[nodiscard]] SHOAL_INLINE typename Team::Entry enter(
      std::uint32_t row, LossPoint<typename Team::Entry> point) const {
    if (bound > 0) point = bounded(point, bound);
    Team::cell(tile.losses() + row) = point.value;
    return point.slope;
  }
};

}  // namespace shoal
