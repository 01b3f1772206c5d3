// Elementary functions of a pack.
#pragma once

#include <array>
#include <numbers>

#include "cpu/simd_pack.hpp"

namespace shoal::cpu::SHOAL_TARGET {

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

}  // namespace shoal::cpu::SHOAL_TARGET
