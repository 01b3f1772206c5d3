// A request's sums for a model of one score, by matrix products over tiles of its rows.
//
// Chains that share their rows go side by side in the lanes. Otherwise one chain's rows do.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cpu/core_team.hpp"
#include "shoal/backend/gradient_source.hpp"

namespace shoal::cpu {

// Whole blocks of a product, and whole fours of packs.
inline constexpr std::size_t kScoreTileRows = 192;
inline constexpr std::size_t kMostScoreChains = 32;

// A tile's offsets, targets and scores, and then the chains' weights and gradients, transposed.
SHOAL_INLINE std::size_t score_workspace_floats(std::size_t dimension) {
  return (2 + kMostScoreChains) * kScoreTileRows + 2 * kMostScoreChains * dimension;
}

template <class Packs, class Model>
class ScoreTiles {
 public:
  SHOAL_INLINE ScoreTiles(const Model& model, const Setup& setup, float* workspace)
      : model_(model),
        table_(setup.table),
        bound_(setup.loss_bound),
        team_(setup.dimension, 1),
        offsets_(reinterpret_cast<std::uint32_t*>(workspace)),
        targets_(workspace + kScoreTileRows),
        scores_(targets_ + kScoreTileRows) {}

  SHOAL_INLINE void answer(const GradientRequest& request) const {
    constexpr std::uint32_t kFewestSideBySide = 2;
    if (request.listed == nullptr && request.chains >= kFewestSideBySide) {
      return side_by_side(request);
    }
    for (std::uint32_t chain = 0; chain < request.chains; ++chain) {
      alone(request.of_chains(chain, 1));
    }
  }

 private:
  using Pack = typename Packs::Real;
  using Word = typename Packs::Word;
  static constexpr std::uint32_t kLanes = Packs::kCount;

  // Some of a tile's scores, as packs.
  struct Column {
    float* first;
    std::size_t spacing;
    std::uint32_t rows;
  };

  SHOAL_INLINE void side_by_side(const GradientRequest& request) const {
    const std::uint32_t width = table_.width;
    const std::uint32_t columns = (request.chains + kLanes - 1) / kLanes * kLanes;
    float* weights = scores_ + kMostScoreChains * kScoreTileRows;
    float* gradients = weights + std::size_t{width} * columns;
    for (std::size_t chain = 0; chain < columns; ++chain) {
      const float* own = request.weights + (chain < request.chains ? chain : 0) * request.stride;
      for (std::size_t i = 0; i < width; ++i) weights[i * columns + chain] = own[i];
    }
    std::array<ScoreSums<Pack>, kMostScoreChains / kLanes> sums{};
    for (std::uint32_t done = 0; done < request.rows.count; done += kScoreTileRows) {
      const RowRange rows = request.of_rows(done, kScoreTileRows).rows;
      for (std::size_t k = 0; k < rows.count; ++k) targets_[k] = table_.targets[rows.first + k];
      const Factor features{table_.features + std::size_t{rows.first} * table_.stride,
                            table_.stride};
      team_.multiply({features, {weights, columns}, scores_, columns, rows.count, width, columns});
      for (std::uint32_t column = 0; column < columns; column += kLanes) {
        weigh<true>(request, {scores_ + column, columns, rows.count}, sums[column / kLanes]);
      }
      if (request.gradients == nullptr) continue;
      team_.multiply({features.transpose(),
                      {scores_, columns},
                      gradients,
                      columns,
                      width,
                      rows.count,
                      columns,
                      done > 0});
    }
    for (std::size_t chain = 0; chain < request.chains; ++chain) {
      for (std::size_t i = 0; request.gradients != nullptr && i < width; ++i) {
        request.gradients[chain * request.gradient_stride + i] = gradients[i * columns + chain];
      }
      const auto own = [&](Pack pack) {
        std::array<float, kLanes> lanes;
        store(lanes.data(), pack);
        return lanes[chain % kLanes];
      };
      if (request.losses != nullptr) request.losses[chain] = own(sums[chain / kLanes].loss.value);
      if (request.risks != nullptr) request.risks[chain] = own(sums[chain / kLanes].risk.value);
    }
  }

  SHOAL_INLINE void alone(const GradientRequest& request) const {
    const Factor features{.values = table_.features, .offsets = offsets_};
    ScoreSums<Pack> sums;
    for (std::uint32_t done = 0; done < request.rows.count; done += kScoreTileRows) {
      const GradientRequest tile = request.of_rows(done, kScoreTileRows);
      const std::uint32_t count = tile.rows.count;
      for (std::uint32_t k = 0; k < count; ++k) {
        const std::uint32_t row = tile.listed == nullptr ? tile.rows.first + k : tile.listed[k];
        offsets_[k] = row * table_.stride;
        targets_[k] = table_.targets[row];
      }
      team_.multiply({features, {request.weights, 1}, scores_, 1, count, table_.width, 1});
      weigh<false>(request, {scores_, kLanes, count}, sums);
      if (request.gradients == nullptr) continue;
      team_.multiply({features.transpose(),
                      {scores_, 1},
                      request.gradients,
                      1,
                      table_.width,
                      count,
                      1,
                      done > 0});
    }
    if (request.losses != nullptr) *request.losses = Packs::sum_lanes(sums.loss.value);
    if (request.risks != nullptr) *request.risks = Packs::sum_lanes(sums.risk.value);
  }

  template <bool OneRowToAPack>
  SHOAL_INLINE void weigh(const GradientRequest& request, Column column,
                          ScoreSums<Pack>& sums) const {
    if (request.losses == nullptr) return to_slopes<OneRowToAPack, Losses::kSkipped>(column, sums);
    to_slopes<OneRowToAPack, Losses::kSummed>(column, sums);
  }

  // Four packs at a time, which a core overlaps. The last may run past the rows.
  template <bool OneRowToAPack, Losses Wanted>
  [[gnu::flatten, gnu::noinline]] void to_slopes(const Column column, ScoreSums<Pack>& sums) const {
    constexpr std::uint32_t kRows = OneRowToAPack ? 1 : kLanes;
    const Model model = model_;
    const float* all_targets = targets_;
    const float bound = bound_;
    Pack losses(0.0F);
    Pack risks(0.0F);
    float* place = column.first;
    for (std::uint32_t row = 0; row < column.rows; row += 4 * kRows, place += 4 * column.spacing) {
      std::array<Pack, 4> scores;
      std::array<Pack, 4> targets;
      SHOAL_UNROLL
      for (std::size_t k = 0; k < 4; ++k) {
        const float* target = all_targets + row + k * kRows;
        scores[k] = Packs::load(place + k * column.spacing);
        targets[k] = OneRowToAPack ? Pack(*target) : Packs::load(target);
      }
      model.for_each_point(
          scores, targets, bound, [&](std::uint32_t k, LossPoint<Pack> point, Pack risk) {
            store(place + k * column.spacing, point.slope);
            if constexpr (Wanted == Losses::kSummed) {
              const Word own = (OneRowToAPack ? Word(0U) : Packs::lane_numbers()) + row + k * kRows;
              losses = losses + select(own < Word(column.rows), point.value, Pack(0.0F));
              risks = risks + select(own < Word(column.rows), risk, Pack(0.0F));
            }
          });
    }
    if constexpr (Wanted == Losses::kSummed) sums.add(losses, risks);
  }

  Model model_;
  Table table_;
  float bound_;
  CoreTeam<Packs> team_;
  std::uint32_t* offsets_;
  float* targets_;
  float* scores_;
};

}  // namespace shoal::cpu
