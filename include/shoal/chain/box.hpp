// The box [-half_width, half_width] in every coordinate.
#pragma once

#include "shoal/lane.hpp"

namespace shoal {

// For magnitudes below 2^22.
template <class Real>
SHOAL_INLINE Real nearest_integer(Real x) {
  constexpr float kNoFraction = 0x1.8p23F;
  return (x + kNoFraction) - kNoFraction;
}

// Reflects at the walls as often as it takes. A value inside keeps its bits.
template <class Real>
SHOAL_INLINE Real fold_into_box(Real x, float half_width) {
  const Real walls = nearest_integer(x * (0.5F / half_width));
  const Real rest = x - walls * (2 * half_width);
  const Real odd = magnitude(walls - nearest_integer(walls * 0.5F) * 2.0F);
  return at_least(at_most(rest - rest * odd * 2.0F, half_width), -half_width);
}

}  // namespace shoal
