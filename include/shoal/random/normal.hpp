// Standard normals by Box and Muller's transform.
#pragma once

#include <array>
#include <cstdint>

#include "shoal/lane.hpp"

namespace shoal {

template <class Word>
SHOAL_INLINE auto squared_radius(Word word) {
  // Half a step keeps the uniform inside (0, 1], away from ln 0.
  return logarithm(to_real(word >> 1U) * 0x1p-31F + 0x1p-32F) * -2.0F;
}

template <class Real, class Word>
SHOAL_INLINE std::array<Real, 2> on_circle(Real radius_squared, Word angle_word) {
  const Real radius = square_root(radius_squared);
  const auto point = unit_circle(angle_word);
  return {point[0] * radius, point[1] * radius};
}

template <class Word>
SHOAL_INLINE auto normal_pair(Word radius_word, Word angle_word) {
  return on_circle(squared_radius(radius_word), angle_word);
}

// Calls visit(i, normal) for each coordinate that the team holds, padding included.
// Coordinate i takes its normal from draws(i / 4), whichever team asks.
template <class Team, class Draws, class Visit>
SHOAL_INLINE void for_each_normal(const Team& team, const Draws& draws, const Visit& visit) {
  if constexpr (requires { team.for_each_normal(draws, visit); }) {
    team.for_each_normal(draws, visit);
  } else {
    team.for_each_quad([&](std::uint32_t quad) {
      const auto words = draws(quad);
      const auto first = normal_pair(words[0], words[1]);
      visit(4 * quad, first[0]);
      visit(4 * quad + 1, first[1]);
      if constexpr (!Team::kHoldsOnePair) {
        const auto second = normal_pair(words[2], words[3]);
        visit(4 * quad + 2, second[0]);
        visit(4 * quad + 3, second[1]);
      }
    });
  }
}

}  // namespace shoal
