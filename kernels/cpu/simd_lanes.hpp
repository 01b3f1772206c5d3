// The operations of shoal/lane.hpp for a SIMD pack of chains.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cpu/simd_math.hpp"
#include "cpu/simd_pack.hpp"
#include "cpu/simd_philox.hpp"

namespace shoal::cpu::SHOAL_TARGET {

using RealPair = std::array<RealVector, 2>;

// These two work within each four lanes, where shuffles are cheap.
SHOAL_INLINE RealPair zip(RealVector a, RealVector b) {
  return {hn::InterleaveLower(kReals, a, b), hn::InterleaveUpper(kReals, a, b)};
}
SHOAL_INLINE std::array<Real, 4> transpose_fours(const Real* rows) {
  const RealPair even = zip(rows[0].lanes, rows[2].lanes);
  const RealPair odd = zip(rows[1].lanes, rows[3].lanes);
  const RealPair low = zip(even[0], odd[0]);
  const RealPair high = zip(even[1], odd[1]);
  return {low[0], low[1], high[0], high[1]};
}

#if HWY_TARGET == HWY_AVX2
// AVX2 is slow to move values between a register's halves, so these do that once, and last.
SHOAL_INLINE RealPair zip_halves(RealVector a, RealVector b) {
  return {hn::ConcatLowerLower(kReals, b, a), hn::ConcatUpperUpper(kReals, b, a)};
}

SHOAL_INLINE void transpose_by_halves(const Real* from, Real* to) {
  const auto first = transpose_fours(from);
  const auto second = transpose_fours(from + 4);
  SHOAL_UNROLL
  for (std::size_t i = 0; i < 4; ++i) {
    const RealPair columns = zip_halves(first[i].lanes, second[i].lanes);
    to[i] = columns[0];
    to[i + 4] = columns[1];
  }
}

SHOAL_INLINE Real sum_each_by_halves(const Real* packs) {
  const auto add = [](const RealPair& pair) { return hn::Add(pair[0], pair[1]); };
  const auto sum_four = [&](const Real* rows) {
    return add(zip(add(zip(rows[0].lanes, rows[2].lanes)), add(zip(rows[1].lanes, rows[3].lanes))));
  };
  return add(zip_halves(sum_four(packs), sum_four(packs + 4)));
}
#endif

struct SimdLanes {
  using Real = SHOAL_TARGET::Real;
  using Word = SHOAL_TARGET::Word;
  static constexpr std::uint32_t kCount = hn::MaxLanes(kReals);

  SHOAL_INLINE static Real load(const float* address) { return hn::LoadU(kReals, address); }
  SHOAL_INLINE static Word load(const std::uint32_t* address) { return hn::LoadU(kWords, address); }

  SHOAL_INLINE static Quad<Word> philox(const Quad<Word>& counter, const PhiloxKey& key) {
    return philox_of_pack(counter, key);
  }

  SHOAL_INLINE static Word lane_numbers() { return hn::Iota(kWords, 0); }
  SHOAL_INLINE static float sum_lanes(Real pack) {
    return hn::GetLane(hn::SumOfLanes(kReals, pack.lanes));
  }
  SHOAL_INLINE static Word draw_order() {
    return (lane_numbers() & 3U) * (kCount / 4) + (lane_numbers() >> 2U);
  }
  SHOAL_INLINE static std::array<Real, 4> in_coordinate_order(const std::array<Real, 4>& normals) {
    return transpose_fours(normals.data());
  }

  // Plain loads, put together, beat the gather instruction.
  template <std::size_t N>
  SHOAL_INLINE static std::array<Real, N> gather_row(const float* table, Word offset) {
    std::array<std::uint32_t, kCount> offsets;
    store(offsets.data(), offset);
    asm("" : "+m"(offsets));  // or the compiler extracts each lane from the register, slowly
    if constexpr (N == 1) {
      return {load_pieces<1>(kReals, table, offsets.data())};
    } else {
      static_assert(N == 4);
      std::array<Real, N> rows;
      SHOAL_UNROLL
      for (std::size_t i = 0; i < N; ++i) rows[i] = load_pieces<N>(kReals, table, &offsets[i]);
      return transpose_fours(rows.data());
    }
  }

  template <std::size_t N, std::size_t Stride = 1>
  SHOAL_INLINE static void deinterleave(const Real* from, Real* to) {
    if constexpr (N == 1) {
      to->lanes = from->lanes;
#if HWY_TARGET == HWY_AVX2
    } else if constexpr (N == 8) {
      transpose_by_halves(from, to);
#endif
    } else {
      std::array<Real, N / 2> even;
      std::array<Real, N / 2> odd;
      SHOAL_UNROLL
      for (std::size_t i = 0; i < N / 2; ++i) {
        even[i] = evens(from[2 * i], from[2 * i + 1]);
        odd[i] = odds(from[2 * i], from[2 * i + 1]);
      }
      deinterleave<N / 2, 2 * Stride>(even.data(), to);
      deinterleave<N / 2, 2 * Stride>(odd.data(), to + Stride);
    }
  }

  template <std::size_t N>
  SHOAL_INLINE static Real sum_each(const std::array<Real, N>& packs) {
    if constexpr (N == 1) {
      return packs[0];
#if HWY_TARGET == HWY_AVX2
    } else if constexpr (N == 8) {
      return sum_each_by_halves(packs.data());
#endif
    } else {
      std::array<Real, N / 2> halved;
      SHOAL_UNROLL
      for (std::size_t i = 0; i < N / 2; ++i) {
        halved[i] = evens(packs[2 * i], packs[2 * i + 1]) + odds(packs[2 * i], packs[2 * i + 1]);
      }
      return sum_each(halved);
    }
  }

 private:
  // Fills a vector with N floats from every Nth offset in turn.
  template <std::size_t N, class Tag>
  SHOAL_INLINE static hn::Vec<Tag> load_pieces(Tag tag, const float* table,
                                               const std::uint32_t* offsets) {
    constexpr std::size_t kPieces = hn::MaxLanes(Tag{}) / N;
    if constexpr (kPieces == 1) {
      return hn::LoadU(tag, table + *offsets);
    } else {
      const hn::Half<Tag> half;
      return hn::Combine(tag, load_pieces<N>(half, table, offsets + kPieces / 2 * N),
                         load_pieces<N>(half, table, offsets));
    }
  }

  SHOAL_INLINE static Real evens(Real low, Real high) {
    return hn::ConcatEven(kReals, high.lanes, low.lanes);
  }
  SHOAL_INLINE static Real odds(Real low, Real high) {
    return hn::ConcatOdd(kReals, high.lanes, low.lanes);
  }
};

}  // namespace shoal::cpu::SHOAL_TARGET
