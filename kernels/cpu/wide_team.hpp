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
    for_each_sampled_group(rows, x, [&](const Indices* /*indices*/, const auto& group) {
      for (std::uint32_t k = 0; k < group.scores.size(); ++k) {
        visit(group.scores[k], Lanes::load(group.targets[k].data()));
      }
    });
  }

  template <class Draws, class Weigh>
  SHOAL_INLINE void sum_rows(const SampledRows<Draws>& rows, const Real* x, const Weigh& weigh,
                             Real* sum) const {
    for (std::size_t i = 0; i < table_.stride; ++i) sum[i] = Real{};
    for_each_sampled_group(rows, x, [&](const Indices* indices, const auto& group) {
      decltype(group.targets) weights;
      for (std::uint32_t k = 0; k < weights.size(); ++k) {
        store(weights[k].data(), weigh(group.scores[k], Lanes::load(group.targets[k].data())));
      }
      add_sampled_rows(indices, weights, sum);
    });
    transpose(sum, sum);
  }

 private:
  static constexpr std::uint32_t kLanes = Lanes::kCount;
  // Rows go in groups that share each load of the weights. Eight fill the multiply-add pipelines,
  // and leave registers to spare.
  static constexpr std::uint32_t kSharedGroup = 8;
  static constexpr std::uint32_t kSampledGroup = kLanes < 8 ? kLanes : 8;
  using Tile = std::array<Real, kLanes>;
  // One row's number, or one value, for each lane.
  using Indices = std::array<std::uint32_t, kLanes>;
  using Scalars = std::array<float, kLanes>;

  template <std::size_t Count>
  struct ScoredGroup {
    std::array<Real, Count> scores;
    alignas(64) std::array<Scalars, Count> targets;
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

  // Swaps the two layouts: by parameter, and by chain, where entry column + lane holds that
  // chain's values from `column` on.
  SHOAL_INLINE void transpose(const Real* from, Real* to) const {
    for (std::size_t column = 0; column < table_.width; column += kLanes) {
      Lanes::template deinterleave<kLanes>(from + column, to + column);
    }
  }

  template <std::size_t Count>
  SHOAL_INLINE void score_sampled_rows(const Indices* indices, const Real* by_chain,
                                       ScoredGroup<Count>& group) const {
    for (std::size_t part = 0; part < Count; ++part) {
      Tile products{};
      SHOAL_UNROLL
      for (std::size_t j = 0; j < kLanes / Count; ++j) {
        const std::size_t lane = part * (kLanes / Count) + j;
        std::array<const float*, Count> rows{};
        SHOAL_UNROLL
        for (std::size_t k = 0; k < Count; ++k) {
          rows[k] = row(indices[k][lane]);
          group.targets[k][lane] = table_.targets[indices[k][lane]];  // cheaper than a gather
        }
        std::size_t column = 0;
        do {
          SHOAL_UNROLL
          for (std::size_t k = 0; k < Count; ++k) {
            Real& product = products[j * Count + k];
            product = product + by_chain[column + lane] * Lanes::load(rows[k] + column);
          }
          column += kLanes;
        } while (column < table_.width);
      }
      group.scores[part] = Lanes::sum_each(products);
    }
    // So far the scores run chain by chain.
    Lanes::template deinterleave<Count>(group.scores.data(), group.scores.data());
  }

  template <std::size_t Count>
  SHOAL_INLINE void add_sampled_rows(const Indices* indices,
                                     const std::array<Scalars, Count>& weights,
                                     Real* by_chain) const {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      std::size_t column = 0;
      do {
        std::array<Real, 2> halves{by_chain[column + lane]};  // two sums, to halve the latency
        SHOAL_UNROLL
        for (std::size_t k = 0; k < Count; ++k) {
          const Real values = Lanes::load(row(indices[k][lane]) + column);
          halves[k % 2] = halves[k % 2] + values * weights[k][lane];
        }
        by_chain[column + lane] = halves[0] + halves[1];
        column += kLanes;
      } while (column < table_.width);
    }
  }

  // Calls use(indices, scored group) for whole groups, and then for each row left over.
  template <class Draws, class Use>
  SHOAL_INLINE void for_each_sampled_group(const SampledRows<Draws>& rows, const Real* x,
                                           const Use& use) const {
    Real* by_chain = vector(2);
    transpose(x, by_chain);
    alignas(64) std::array<Indices, kSampledGroup> indices;
    std::uint32_t waiting = 0;
    rows.for_each([&](Word index) {
      store(indices[waiting].data(), index);
      if (++waiting < kSampledGroup) return;
      ScoredGroup<kSampledGroup> group;
      score_sampled_rows(indices.data(), by_chain, group);
      use(indices.data(), group);
      waiting = 0;
    });
    for (std::uint32_t k = 0; k < waiting; ++k) {
      ScoredGroup<1> group;
      score_sampled_rows(&indices[k], by_chain, group);
      use(&indices[k], group);
    }
  }

  Table table_;
  std::uint32_t held_;  // the width, rounded up to whole quads of normals
  Real* workspace_;
};

}  // namespace shoal::cpu
