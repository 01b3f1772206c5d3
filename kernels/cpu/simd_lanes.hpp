// The operations of shoal/lane.hpp for a SIMD pack of chains, on the instruction set that this
// translation unit is compiled for. Highway appears nowhere else.
#pragma once

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include "shoal/lane.hpp"

// The target's own namespace keeps the linker from mixing up the copies.
namespace shoal::cpu::SHOAL_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kReals;
inline constexpr hn::ScalableTag<std::uint32_t> kWords;
inline constexpr hn::ScalableTag<std::int32_t> kSigned;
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
SHOAL_INLINE Word gather(const std::uint32_t* table, Word index) {
  return hn::GatherIndex(kWords, table, hn::BitCast(kSigned, index.lanes));
}

SHOAL_INLINE Real magnitude(Real x) { return hn::Abs(x.lanes); }
SHOAL_INLINE Real square_root(Real x) { return hn::Sqrt(x.lanes); }
SHOAL_INLINE Real to_real(Word word) {
  return hn::ConvertTo(kReals, hn::BitCast(kSigned, word.lanes));
}

// For positive normal numbers. Highway's Log divides and guards against subnormals, which made a
// normal a quarter slower. The polynomial is a minimax fit, within 3e-8 of ln(1 + f), relatively.
SHOAL_INLINE Real logarithm(Real x) {
  const auto bits = hn::BitCast(kSigned, x.lanes);
  const auto root_half = hn::Set(kSigned, 0x3F3504F3);
  const auto exponent = hn::ShiftRight<23>(hn::Sub(bits, root_half));
  const Real f = Real(hn::BitCast(kReals, hn::Sub(bits, hn::ShiftLeft<23>(exponent)))) - 1.0F;
  const Real f2 = f * f;
  const Real low = (f * 0.333339502F - 0.499999916F) + f2 * (f * 0.199620713F - 0.25001755F);
  const Real high = (f * 0.149179888F - 0.165705141F) + f2 * (f * 0.0873475053F - 0.14307483F);
  return (low + high * (f2 * f2)) * f2 +
         (Real(hn::ConvertTo(kReals, exponent)) * std::numbers::ln2_v<float> + f);
}

// For |x| < 80, which spares the range handling of Highway's Exp. The polynomial is a minimax fit,
// within 2e-7 of exp(r), relatively.
SHOAL_INLINE Real exponential(Real x) {
  const auto exponent = hn::NearestInt((x * std::numbers::log2e_v<float>).lanes);
  const Real n = hn::ConvertTo(kReals, exponent);
  const Real r = x - n * 0.693359375F + n * 2.12194440e-4F;  // ln 2 in two parts
  const Real r2 = r * r;
  const Real power =
      ((r * 0.00831252696F + 0.0418901163F) * r2 + (r * 0.166671145F + 0.499992318F)) * r2 +
      (r + 1.0F);
  const auto bits = hn::Add(hn::BitCast(kSigned, power.lanes), hn::ShiftLeft<23>(exponent));
  return hn::BitCast(kReals, bits);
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

  SHOAL_INLINE static WordVector high_halves(WordVector vector) { return hn::Shuffle2301(vector); }
  [[nodiscard]] SHOAL_INLINE Word packed() const { return hn::OddEven(hn::Shuffle2301(odd), even); }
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

  SHOAL_INLINE static Real load(const float* address) { return hn::LoadU(kReals, address); }
  SHOAL_INLINE static Word load(const std::uint32_t* address) { return hn::LoadU(kWords, address); }

  SHOAL_INLINE static Quad<Word> philox(const Quad<Word>& counter, const PhiloxKey& key) {
    const auto words = philox4x32_10<SpreadWord>({SpreadWord(counter[0]), SpreadWord(counter[1]),
                                                  SpreadWord(counter[2]), SpreadWord(counter[3])},
                                                 key);
    return {words[0].packed(), words[1].packed(), words[2].packed(), words[3].packed()};
  }

  // Plain loads, put together, beat the gather instruction.
  template <std::size_t N>
  SHOAL_INLINE static std::array<Real, N> gather_row(const float* table, Word offset) {
    std::array<std::uint32_t, kCount> offsets;
    store(offsets.data(), offset);
    asm("" : "+m"(offsets));  // or the compiler extracts each lane from the register, slowly
    std::array<Real, N> rows;
    SHOAL_UNROLL
    for (std::size_t i = 0; i < N; ++i) {
      rows[i] = load_pieces<N>(kReals, table, &offsets[i * kCount / N]);
    }
    deinterleave<N>(rows.data(), rows.data());
    return rows;
  }

  template <std::size_t N, std::size_t Stride = 1>
  SHOAL_INLINE static void deinterleave(const Real* from, Real* to) {
    if constexpr (N == 1) {
      to->lanes = from->lanes;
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
  // Fills a vector with N floats from each offset in turn.
  template <std::size_t N, class Tag>
  SHOAL_INLINE static hn::Vec<Tag> load_pieces(Tag tag, const float* table,
                                               const std::uint32_t* offsets) {
    constexpr std::size_t kPieces = hn::MaxLanes(Tag{}) / N;
    if constexpr (kPieces == 1) {
      return hn::LoadU(tag, table + *offsets);
    } else {
      const hn::Half<Tag> half;
      return hn::Combine(tag, load_pieces<N>(half, table, offsets + kPieces / 2),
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
