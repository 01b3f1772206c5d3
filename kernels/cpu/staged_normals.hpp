// Many normals at a time, as a CPU core makes them fastest.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "shoal/random/normal.hpp"

namespace shoal::cpu {

// Calls visit(4 quad + j, normal) with the four normals of draws(quad), for each quad. A core
// overlaps the turns of three short loops, where it would wait out each turn of one long one.
template <class Lanes, class Draws, class Visit>
SHOAL_INLINE void for_each_staged_normal(std::uint32_t quads, const Draws& draws,
                                         const Visit& visit) {
  constexpr std::uint32_t kStage = 8;
  std::array<Quad<typename Lanes::Word>, kStage> words;
  std::array<typename Lanes::Real, std::size_t{2} * kStage> radii;
  for (std::uint32_t first = 0; first < quads; first += kStage) {
    const std::uint32_t count = quads - first < kStage ? quads - first : kStage;
#pragma GCC unroll 1
    for (std::uint32_t i = 0; i < count; i += 2) {  // two at once, even if one goes unused
      words[i] = draws(first + i);
      words[i + 1] = draws(first + i + 1);
    }
#pragma GCC unroll 1
    for (std::size_t i = 0; i < count; ++i) {
      radii[2 * i] = squared_radius(words[i][0]);
      radii[2 * i + 1] = squared_radius(words[i][2]);
    }
#pragma GCC unroll 1
    for (std::size_t i = 0; i < count; ++i) {
      const auto low = on_circle(radii[2 * i], words[i][1]);
      const auto high = on_circle(radii[2 * i + 1], words[i][3]);
      const auto index = static_cast<std::uint32_t>(4 * (first + i));
      visit(index, low[0]);
      visit(index + 1, low[1]);
      visit(index + 2, high[0]);
      visit(index + 3, high[1]);
    }
  }
}

}  // namespace shoal::cpu
