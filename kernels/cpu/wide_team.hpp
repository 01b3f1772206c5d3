// The CPU's team for any width: one chain in each SIMD lane, with the weights in cache.
//
// Noise, update and ledger run across chains, so no lane idles whatever the width. Rows that all
// chains share make a matrix product. Rows that each chain drew for itself would need gathers, so
// for those the weights are transposed and the products run across parameters.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "shoal/chain/rows.hpp"

namespace shoal::cpu {

// Weights, gradient, and transposed weights.
inline constexpr std::uint32_t kWideTeamVectors = 3;

template <class LanesType>
class WideTeam {
 public:
  using Lanes = LanesType;
  using Real = typename Lanes::Real;
  using Word = typename Lanes::Word;
  using Vector = Real*;
  static constexpr bool kHoldsOnePair = false;

  // `workspace` is zeroed, on a cache line, and holds kWideTeamVectors * table.stride packs.
  SHOAL_INLINE WideTeam(const Table& table, float* workspace)
      : table_(table),
        held_((table.width + 3) / 4 * 4),
        workspace_(reinterpret_cast<Real*>(workspace)) {}

  [[nodiscard]] SHOAL_INLINE Vector vector(std::uint32_t slot) const {
    return workspace_ + std::size_t{slot} * table_.stride;
  }
  [[nodiscard]] SHOAL_INLINE bool leads() const { return true; }
  [[nodiscard]] SHOAL_INLINE Real total(Real share) const { return share; }

  template <class Visit>
  SHOAL_INLINE void for_each(const Visit& visit) const {
    for (std::uint32_t i = 0; i < held_; ++i) visit(i);
  }

  template <class Visit>
  SHOAL_INLINE void for_each_quad(const Visit& visit) const {
    for (std::uint32_t quad = 0; quad < held_ / 4; ++quad) visit(quad);
  }

  template <class Visit>
  SHOAL_INLINE void for_each_score(RowRange rows, const Real* x, const Visit& visit) const {
    for_each_shared_group(rows, x, [&](std::uint32_t first, const auto& scores) {
      for (std::uint32_t k = 0; k < scores.size(); ++k) {
        visit(scores[k], Real(table_.targets[first + k]));
      }
    });
  }

  template <class Weigh>
  SHOAL_INLINE void sum_rows(RowRange rows, const Real* x, const Weigh& weigh, Real* sum) const {
    for_each([&](std::uint32_t i) { sum[i] = Real{}; });
    for_each_shared_group(rows, x, [&](std::uint32_t first, auto weights) {
      for (std::uint32_t k = 0; k < weights.size(); ++k) {
        weights[k] = weigh(weights[k], Real(table_.targets[first + k]));
      }
      for (std::uint32_t i = 0; i < table_.width; ++i) {
        Real entry = sum[i];
        SHOAL_UNROLL
        for (std::uint32_t k = 0; k < weights.size(); ++k) {
          entry = entry + weights[k] * row(first + k)[i];
        }
        sum[i] = entry;
      }
    });
  }

  template <class Draws, class Visit>
  SHOAL_INLINE void for_each_score(const SampledRows<Draws>& rows, const Real* x,
                                   const Visit& visit) const {
    for_each_sampled_group(rows, x, [&](const SampledGroup& group) {
      for (std::uint32_t k = 0; k < group.count; ++k) {
        visit(Lanes::load(group.scores[k].data()), Lanes::load(group.targets[k].data()));
      }
    });
  }

  template <class Draws, class Weigh>
  SHOAL_INLINE void sum_rows(const SampledRows<Draws>& rows, const Real* x, const Weigh& weigh,
                             Real* sum) const {
    for_each([&](std::uint32_t i) { sum[i] = Real{}; });
    for_each_sampled_group(rows, x, [&](SampledGroup& group) {
      auto& weights = group.scores;
      for (std::uint32_t k = 0; k < group.count; ++k) {
        store(weights[k].data(),
              weigh(Lanes::load(group.scores[k].data()), Lanes::load(group.targets[k].data())));
      }
      for (std::size_t column = 0; column < table_.width; column += kLanes) {
        Tile by_chain{};
        for (std::uint32_t k = 0; k < group.count; ++k) {
          SHOAL_UNROLL
          for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
            const Real values = Lanes::load(table_.features + column + group.offsets[k][lane]);
            by_chain[lane] = by_chain[lane] + values * weights[k][lane];
          }
        }
        const Tile by_parameter = Lanes::transpose(by_chain);
        SHOAL_UNROLL
        for (std::uint32_t i = 0; i < kLanes; ++i) {
          sum[column + i] = sum[column + i] + by_parameter[i];
        }
      }
    });
  }

 private:
  static constexpr std::uint32_t kLanes = Lanes::kCount;
  // Enough independent sums to fill the multiply-add pipelines, and few enough for the registers.
  static constexpr std::uint32_t kSharedGroup = 8;
  // The rows of a group are read twice, and should still be in the first cache the second time.
  static constexpr std::uint32_t kSampledGroup = 8;
  using Tile = std::array<Real, kLanes>;

  // Left uninitialized: zeroing it would cost as much as a small batch does.
  struct SampledGroup {
    template <class T>
    using PerRow = std::array<std::array<T, kLanes>, kSampledGroup>;
    alignas(64) PerRow<std::uint32_t> offsets;
    alignas(64) PerRow<float> targets;
    alignas(64) PerRow<float> scores;
    std::uint32_t count;
  };

  [[nodiscard]] SHOAL_INLINE const float* row(std::uint32_t index) const {
    return table_.features + std::size_t{index} * table_.stride;
  }

  template <std::uint32_t Count>
  [[nodiscard]] SHOAL_INLINE std::array<Real, Count> shared_scores(std::uint32_t first,
                                                                   const Real* x) const {
    std::array<Real, Count> scores{};
    for (std::uint32_t i = 0; i < table_.width; ++i) {
      SHOAL_UNROLL
      for (std::uint32_t k = 0; k < Count; ++k) scores[k] = scores[k] + x[i] * row(first + k)[i];
    }
    return scores;
  }

  template <class Use>
  SHOAL_INLINE void for_each_shared_group(RowRange rows, const Real* x, const Use& use) const {
    const std::uint32_t end = rows.first + rows.count;
    std::uint32_t first = rows.first;
    for (; first + kSharedGroup <= end; first += kSharedGroup) {
      use(first, shared_scores<kSharedGroup>(first, x));
    }
    for (; first < end; ++first) use(first, shared_scores<1>(first, x));
  }

  // Entry column + lane holds that chain's weights from `column` on.
  [[nodiscard]] SHOAL_INLINE const Real* transposed(const Real* x) const {
    Real* by_chain = vector(2);
    for (std::size_t column = 0; column < table_.width; column += kLanes) {
      Tile tile;
      SHOAL_UNROLL
      for (std::uint32_t i = 0; i < kLanes; ++i) tile[i] = x[column + i];
      tile = Lanes::transpose(tile);
      SHOAL_UNROLL
      for (std::uint32_t lane = 0; lane < kLanes; ++lane) by_chain[column + lane] = tile[lane];
    }
    return by_chain;
  }

  SHOAL_INLINE void score_group(SampledGroup& group, const Real* by_chain) const {
    for (std::uint32_t k = 0; k < group.count; ++k) {
      Tile products{};
      for (std::size_t column = 0; column < table_.width; column += kLanes) {
        SHOAL_UNROLL
        for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
          const Real values = Lanes::load(table_.features + column + group.offsets[k][lane]);
          products[lane] = products[lane] + values * by_chain[column + lane];
        }
      }
      store(group.scores[k].data(), Lanes::sum_each(products));
    }
  }

  template <class Draws, class Use>
  SHOAL_INLINE void for_each_sampled_group(const SampledRows<Draws>& rows, const Real* x,
                                           const Use& use) const {
    const Real* by_chain = transposed(x);
    SampledGroup group;
    group.count = 0;
    std::uint32_t left = rows.count;
    rows.for_each([&](Word index) {
      store(group.offsets[group.count].data(), index * table_.stride);
      store(group.targets[group.count].data(), gather(table_.targets, index));
      ++group.count;
      if (--left > 0 && group.count < kSampledGroup) return;
      score_group(group, by_chain);
      use(group);
      group.count = 0;
    });
  }

  Table table_;
  std::uint32_t held_;  // the width, rounded up to whole quads of normals
  Real* workspace_;
};

}  // namespace shoal::cpu
