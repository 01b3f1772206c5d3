// Much noise at a time, as a CPU core makes it fastest.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "shoal/random/noise.hpp"

namespace shoal::cpu {

// The sum of term(first + j, noise[j]), in that order.
template <class Real, class Term>
SHOAL_INLINE Real sum_of_quad(std::size_t first, const std::array<Real, 4>& noise,
                              const Term& term) {
  Real sum = term(first, noise[0]);
  SHOAL_UNROLL
  for (std::size_t j = 1; j < 4; ++j) sum = sum + term(first + j, noise[j]);
  return sum;
}

// The sum of term(quad, the four values of draws(quad)). A core overlaps the turns of three short
// loops, where it would wait out each turn of one long one.
template <class Lanes, class Law, class Draws, class Term>
SHOAL_INLINE typename Lanes::Real sum_prefetched_noise(std::uint32_t quads, const Draws& draws,
                                                       const Term& term) {
  typename Lanes::Real sum{};
  constexpr std::uint32_t kStage = 16;
  std::array<Quad<typename Lanes::Word>, kStage> words;
  std::array<typename Lanes::Real, std::size_t{2} * kStage> begun;
  for (std::uint32_t first = 0; first < quads; first += kStage) {
    const std::uint32_t count = quads - first < kStage ? quads - first : kStage;
    SHOAL_KEEP_LOOP
    for (std::uint32_t i = 0; i < count; i += 2) {  // two at once, even if one goes unused
      words[i] = draws(first + i);
      words[i + 1] = draws(first + i + 1);
    }
    SHOAL_KEEP_LOOP
    for (std::size_t i = 0; i < count; ++i) {
      begun[2 * i] = Law::begin(words[i][0]);
      begun[2 * i + 1] = Law::begin(words[i][2]);
    }
    SHOAL_KEEP_LOOP
    for (std::size_t i = 0; i < count; ++i) {
      const auto low = Law::finish(begun[2 * i], words[i][1]);
      const auto high = Law::finish(begun[2 * i + 1], words[i][3]);
      sum = sum + term(first + i, std::array{low[0], low[1], high[0], high[1]});
    }
  }
  return sum;
}

}  // namespace shoal::cpu
