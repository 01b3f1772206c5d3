// Standard normals by Box and Muller's transform.
#pragma once

#include <array>
#include <cstdint>

#include "shoal/random/stream.hpp"

namespace shoal {

template <class Word>
SHOAL_INLINE auto log_uniform(Word word) {
  // Half a step keeps the uniform inside (0, 1], away from ln 0.
  return logarithm(to_real(word >> 1U) * 0x1p-31F + 0x1p-32F);
}

template <class Word>
SHOAL_INLINE auto squared_radius(Word word) {
  return log_uniform(word) * -2.0F;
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

// One normal by its address, for the host's occasional needs.
inline float addressed_normal(std::uint64_t seed, Purpose purpose, std::uint64_t stream,
                              std::uint32_t index) {
  const PhiloxKey key = PhiloxKey::from_seed(seed);
  const auto words = Stream<OneLane>(key, {stream}).words(purpose, index, 0);
  return normal_pair(words[0], words[1])[0];
}

}  // namespace shoal
