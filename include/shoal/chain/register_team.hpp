// The team for small models: each lane keeps a whole chain in registers.
#pragma once

#include <array>
#include <cstdint>

#include "shoal/chain/rows.hpp"

namespace shoal {

template <class LanesType, std::uint32_t Capacity>
class RegisterTeam {
 public:
  using Lanes = LanesType;
  using Real = typename Lanes::Real;
  using Entry = Real;
  using Word = typename Lanes::Word;
  using Vector = std::array<Real, Capacity>;
  static constexpr bool kHoldsOnePair = Capacity == 2;

  SHOAL_INLINE explicit RegisterTeam(const Table& table) : table_(table) {}

  [[nodiscard]] SHOAL_INLINE Vector vector(std::uint32_t /*slot*/) const { return {}; }
  [[nodiscard]] SHOAL_INLINE bool leads() const { return true; }
  SHOAL_INLINE void wait_for_all() const {}
  [[nodiscard]] SHOAL_INLINE Real total(Real share) const { return share; }

  template <class Visit>
  SHOAL_INLINE void for_each(const Visit& visit) const {
    SHOAL_UNROLL
    for (std::uint32_t i = 0; i < Capacity; ++i) visit(i);
  }

  template <class Visit>
  SHOAL_INLINE void for_each_quad(const Visit& visit) const {
    SHOAL_UNROLL
    for (std::uint32_t quad = 0; quad < (Capacity + 3) / 4; ++quad) {
      // A team is at least half full, so only its upper half can be all padding.
      if (8 * quad < Capacity || 4 * quad < table_.width) visit(quad);
    }
  }

  template <class Rows, class Visit>
  SHOAL_INLINE void for_each_score(const Rows& rows, const Vector& x, const Visit& visit) const {
    rows.for_each([&](auto row) {
      const Example example = fetch(row);
      visit(score(row, example.features, x), example.target);
    });
  }

  template <class Rows, class Weigh>
  SHOAL_INLINE void sum_rows(const Rows& rows, const Vector& x, const Weigh& weigh,
                             Vector& sum) const {
    sum = {};
    rows.for_each([&](auto row) {
      const Example example = fetch(row);
      const Real weight = weigh(score(row, example.features, x), example.target);
      for_each([&](std::uint32_t i) { sum[i] = sum[i] + weight * example.features[i]; });
    });
  }

 private:
  static constexpr std::uint32_t kStride = row_stride(Capacity);

  // A row's number is one for each lane (a Word), or the same for all of them.
  template <std::uint32_t Count, class Offset>
  [[nodiscard]] SHOAL_INLINE static std::array<Real, Count> read(const float* table,
                                                                 Offset offset) {
    if constexpr (sizeof(Offset) == sizeof(Word)) {
      return Lanes::template gather_row<Count>(table, offset);
    } else {
      std::array<Real, Count> values{};
      for (std::uint32_t i = 0; i < Count; ++i) values[i] = Real(table[offset + i]);
      return values;
    }
  }

  struct Example {
    Vector features;
    Real target;
  };

  template <class Row>
  [[nodiscard]] SHOAL_INLINE Example fetch(Row row) const {
    if constexpr (Capacity == kInlineTargetColumn) {
      const auto values = read<kStride>(table_.features, row * kStride);
      return {{values[0], values[1]}, values[kInlineTargetColumn]};
    } else {
      return {read<Capacity>(table_.features, row * kStride), read<1>(table_.targets, row)[0]};
    }
  }

  template <class Row>
  [[nodiscard]] SHOAL_INLINE Real score(Row row, const Vector& a, const Vector& b) const {
    Real sum = table_.centre_scores == nullptr ? Real{} : read<1>(table_.centre_scores, row)[0];
    for_each([&](std::uint32_t i) { sum = sum + a[i] * b[i]; });
    return sum;
  }

  Table table_;
};

}  // namespace shoal
