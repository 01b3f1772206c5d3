// The CPU's team for any width: one chain in each SIMD lane, with the weights in cache.
//
// Noise, update and ledger run across chains, so no lane idles whatever the width.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/prefetched_noise.hpp"
#include "cpu/sampled_rows.hpp"
#include "cpu/shared_rows.hpp"
#include "shoal/backend/catalogue.hpp"
#include "shoal/chain/rows.hpp"

namespace shoal::cpu {

// Those of any algorithm, and the transposed weights.
inline constexpr std::uint32_t kWideTeamVectors = Algorithms::kMostVectors + 1;

template <class LanesType>
class WideTeam {
 public:
  using Lanes = LanesType;
  using Real = typename Lanes::Real;
  using Entry = Real;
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

  template <class Law, class Draws, class Term>
  SHOAL_INLINE Real sum_over_noise(Law /*law*/, const Draws& draws, const Term& term) const {
    return sum_prefetched_noise<Lanes, Law>(held_ / 4, draws, [&](std::size_t quad, auto noise) {
      return sum_of_quad(4 * quad, noise, term);
    });
  }

  template <class Visit>
  SHOAL_INLINE void for_each_score(RowRange rows, const Real* x, const Visit& visit) const {
    shared().for_each_group(rows, x, [&](std::uint32_t /*first*/, const auto& group) {
      visit(group.scores, group.targets);
    });
  }

  template <class Weigh>
  SHOAL_INLINE void sum_rows(RowRange rows, const Real* x, const Weigh& weigh, Real* sum) const {
    for_each([&](std::uint32_t i) { sum[i] = Real{}; });
    shared().for_each_group(rows, x, [&](std::uint32_t first, const auto& group) {
      shared().add(first, weigh(group.scores, group.targets), sum);
    });
  }

  template <class Draws, class Visit>
  SHOAL_INLINE void for_each_score(const SampledRows<Draws>& rows, const Real* x,
                                   const Visit& visit) const {
    sampled().for_each_score(rows, x, visit);
  }

  template <class Draws, class Weigh>
  SHOAL_INLINE void sum_rows(const SampledRows<Draws>& rows, const Real* x, const Weigh& weigh,
                             Real* sum) const {
    sampled().sum_rows(rows, x, weigh, sum);
  }

 private:
  [[nodiscard]] SHOAL_INLINE SharedRowProducts<Lanes> shared() const {
    return SharedRowProducts<Lanes>(table_);
  }
  [[nodiscard]] SHOAL_INLINE SampledRowProducts<Lanes> sampled() const {
    return {table_, vector(kWideTeamVectors - 1)};
  }

  Table table_;
  std::uint32_t held_;  // the width, rounded up to whole quads of normals
  Real* workspace_;
};

}  // namespace shoal::cpu
