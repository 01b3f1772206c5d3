// The operations of shoal/lane.hpp for a SIMD pack of chains, on the instruction set that this
// translation unit is compiled for. Highway appears nowhere else.
#pragma once

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "shoal/lane.hpp"

// The target's own namespace keeps the linker from mixing up the copies.
namespace shoal::cpu::SHOAL_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kReals;
inline constexpr hn::ScalableTag<std::uint32_t> kWords;
inline constexpr hn::ScalableTag<std::int32_t> kSigned;
inline constexpr hn::ScalableTag<std::uint64_t> kDoubleWords;
using RealVector = hn::Vec<hn::ScalableTag<float>>;
using WordVector = hn::Vec<hn::ScalableTag<std::uint32_t>>;

struct Mask {
  hn::Mask<hn::ScalableTag<float>> bits;
};

// Reals and Words convert implicitly from scalars, so that formulas read as they do for one lane.
struct Real {
  RealVector lanes;

  SHOAL_INLINE Real() : lanes(hn::Zero(kReals)) {}
  SHOAL_INLINE Real(RealVector vector) : lanes(vector) {}
  SHOAL_INLINE Real(float scalar) : lanes(hn::Set(kReals, scalar)) {}
};

struct Word {
  WordVector lanes;

  SHOAL_INLINE Word() : lanes(hn::Zero(kWords)) {}
  SHOAL_INLINE Word(WordVector vector) : lanes(vector) {}
  SHOAL_INLINE Word(std::uint32_t scalar) : lanes(hn::Set(kWords, scalar)) {}
};

SHOAL_INLINE Real operator+(Real a, Real b) { return hn::Add(a.lanes, b.lanes); }
SHOAL_INLINE Real operator-(Real a, Real b) { return hn::Sub(a.lanes, b.lanes); }
SHOAL_INLINE Real operator*(Real a, Real b) { return hn::Mul(a.lanes, b.lanes); }
SHOAL_INLINE Real operator/(Real a, Real b) { return hn::Div(a.lanes, b.lanes); }
SHOAL_INLINE Real operator-(Real a) { return hn::Neg(a.lanes); }
SHOAL_INLINE Mask operator<(Real a, Real b) { return {hn::Lt(a.lanes, b.lanes)}; }
SHOAL_INLINE Mask operator<=(Real a, Real b) { return {hn::Le(a.lanes, b.lanes)}; }

SHOAL_INLINE Word operator+(Word a, Word b) { return hn::Add(a.lanes, b.lanes); }
SHOAL_INLINE Word operator*(Word a, Word b) { return hn::Mul(a.lanes, b.lanes); }
SHOAL_INLINE Word operator&(Word a, Word b) { return hn::And(a.lanes, b.lanes); }
SHOAL_INLINE Word operator>>(Word a, unsigned bits) {
  return hn::ShiftRightSame(a.lanes, static_cast<int>(bits));
}
SHOAL_INLINE Mask operator==(Word a, Word b) {
  return {hn::RebindMask(kReals, hn::Eq(a.lanes, b.lanes))};
}
SHOAL_INLINE Mask operator<(Word a, Word b) {
  return {hn::RebindMask(kReals, hn::Lt(a.lanes, b.lanes))};
}

SHOAL_INLINE Real select(Mask mask, Real yes, Real no) {
  return hn::IfThenElse(mask.bits, yes.lanes, no.lanes);
}
SHOAL_INLINE Word select(Mask mask, Word yes, Word no) {
  return hn::IfThenElse(hn::RebindMask(kWords, mask.bits), yes.lanes, no.lanes);
}
SHOAL_INLINE Mask both(Mask a, Mask b) { return {hn::And(a.bits, b.bits)}; }
SHOAL_INLINE bool any(Mask mask) { return !hn::AllFalse(kReals, mask.bits); }
SHOAL_INLINE std::uint32_t first_where(Mask mask, Word word) {
  std::array<std::uint32_t, hn::MaxLanes(kWords)> values{};
  hn::StoreU(word.lanes, kWords, values.data());
  return values[hn::FindKnownFirstTrue(kReals, mask.bits)];
}
SHOAL_INLINE std::uint32_t largest(Word word) {
  return hn::GetLane(hn::MaxOfLanes(kWords, word.lanes));
}

SHOAL_INLINE void store(float* address, Real value) { hn::StoreU(value.lanes, kReals, address); }
SHOAL_INLINE void store(std::uint32_t* address, Word value) {
  hn::StoreU(value.lanes, kWords, address);
}
// A blend and a plain store: masked stores are slow on AMD, and the lanes' memory is theirs alone.
SHOAL_INLINE void store_where(Mask mask, float* address, Real value) {
  store(address, select(mask, value, Real(hn::LoadU(kReals, address))));
}
SHOAL_INLINE void store_where(Mask mask, std::uint32_t* address, Word value) {
  store(address, select(mask, value, Word(hn::LoadU(kWords, address))));
}
SHOAL_INLINE Real gather(const float* table, Word index) {
  return hn::GatherIndex(kReals, table, hn::BitCast(kSigned, index.lanes));
}
SHOAL_INLINE Word gather(const std::uint32_t* table, Word index) {
  return hn::GatherIndex(kWords, table, hn::BitCast(kSigned, index.lanes));
}

SHOAL_INLINE Real magnitude(Real x) { return hn::Abs(x.lanes); }
SHOAL_INLINE Real square_root(Real x) { return hn::Sqrt(x.lanes); }
SHOAL_INLINE Real logarithm(Real x) { return hn::Log(kReals, x.lanes); }
SHOAL_INLINE Real exponential(Real x) { return hn::Exp(kReals, x.lanes); }
SHOAL_INLINE Real to_real(Word word) {
  return hn::ConvertTo(kReals, hn::BitCast(kSigned, word.lanes));
}

// Highway's Sin and Cos each reduce their argument; an angle given as a word needs no reducing.
// The polynomials are least-squares fits on Chebyshev nodes, within 4e-9 before rounding.
SHOAL_INLINE std::array<Real, 2> unit_circle(Word word) {
  const Real x = to_real(word + word) * 0x1p-31F;  // quarter turns, modulo a half turn
  const Real y = x * x;
  const Real sine =
      ((((y * 1.5081716e-4F - 4.67222026e-3F) * y + 7.96884748e-2F) * y - 0.645963358F) * y +
       1.57079629F) *
      x;
  const Real cosine =
      ((((y * -2.38450244e-5F + 9.17780227e-4F) * y - 2.08627439e-2F) * y + 0.253669347F) * y -
       1.23370054F) *
          y +
      1.0F;
  const RealVector far_half = hn::BitCast(kReals, ((word + 0x40000000U) & 0x80000000U).lanes);
  return {hn::Xor(cosine.lanes, far_half), hn::Xor(sine.lanes, far_half)};
}

// A pack of words, each in the low half of a 64-bit lane whose high half is ignored. Philox's
// products then need no shuffling between rounds.
struct SpreadWord {
  WordVector even;
  WordVector odd;

  SHOAL_INLINE SpreadWord(WordVector even_lanes, WordVector odd_lanes)
      : even(even_lanes), odd(odd_lanes) {}
  SHOAL_INLINE explicit SpreadWord(std::uint32_t scalar)
      : even(hn::Set(kWords, scalar)), odd(even) {}
  SHOAL_INLINE explicit SpreadWord(Word word) : even(word.lanes), odd(high_halves(word.lanes)) {}

  SHOAL_INLINE static WordVector high_halves(WordVector vector) {
    return hn::BitCast(kWords, hn::ShiftRight<32>(hn::BitCast(kDoubleWords, vector)));
  }
  [[nodiscard]] SHOAL_INLINE Word packed() const {
    const auto raised = hn::ShiftLeft<32>(hn::BitCast(kDoubleWords, odd));
    return hn::OddEven(hn::BitCast(kWords, raised), even);
  }
};

SHOAL_INLINE SpreadWord operator^(SpreadWord a, SpreadWord b) {
  return {hn::Xor(a.even, b.even), hn::Xor(a.odd, b.odd)};
}

SHOAL_INLINE WideProduct<SpreadWord> multiply_wide(SpreadWord a, std::uint32_t b) {
  const WordVector even = hn::BitCast(kWords, hn::MulEven(a.even, hn::Set(kWords, b)));
  const WordVector odd = hn::BitCast(kWords, hn::MulEven(a.odd, hn::Set(kWords, b)));
  return {{SpreadWord::high_halves(even), SpreadWord::high_halves(odd)}, {even, odd}};
}

SHOAL_INLINE Word multiply_high(Word a, std::uint32_t b) {
  const auto product = multiply_wide(SpreadWord(a), b);
  return hn::OddEven(product.low.odd, product.high.even);
}

struct SimdLanes {
  using Real = SHOAL_TARGET::Real;
  using Word = SHOAL_TARGET::Word;
  static constexpr std::uint32_t kCount = hn::MaxLanes(kReals);
  using Tile = std::array<Real, kCount>;

  SHOAL_INLINE static Real load(const float* address) { return hn::LoadU(kReals, address); }
  SHOAL_INLINE static Word load(const std::uint32_t* address) { return hn::LoadU(kWords, address); }

  SHOAL_INLINE static Quad<Word> philox(const Quad<Word>& counter, const PhiloxKey& key) {
    const auto words = philox4x32_10<SpreadWord>({SpreadWord(counter[0]), SpreadWord(counter[1]),
                                                  SpreadWord(counter[2]), SpreadWord(counter[3])},
                                                 key);
    return {words[0].packed(), words[1].packed(), words[2].packed(), words[3].packed()};
  }

  template <std::size_t N>
  SHOAL_INLINE static std::array<Real, N> gather_row(const float* table, Word offset) {
    std::array<Real, N> row;
    SHOAL_UNROLL
    for (std::size_t i = 0; i < N; ++i) row[i] = gather(table + i, offset);
    return row;
  }

  SHOAL_INLINE static Tile transpose(Tile tile) {
    SHOAL_UNROLL
    for (std::size_t span = 1; span < kCount; span *= 2) {
      Tile next;
      SHOAL_UNROLL
      for (std::size_t i = 0; i < kCount / 2; ++i) {
        next[i] = evens(tile[2 * i], tile[2 * i + 1]);
        next[i + kCount / 2] = odds(tile[2 * i], tile[2 * i + 1]);
      }
      tile = next;
    }
    return tile;
  }

  template <std::size_t N>
  SHOAL_INLINE static Real sum_each(const std::array<Real, N>& packs) {
    if constexpr (N == 1) {
      return packs[0];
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
  SHOAL_INLINE static Real evens(Real low, Real high) {
    return hn::ConcatEven(kReals, high.lanes, low.lanes);
  }
  SHOAL_INLINE static Real odds(Real low, Real high) {
    return hn::ConcatOdd(kReals, high.lanes, low.lanes);
  }
};

}  // namespace shoal::cpu::SHOAL_TARGET
