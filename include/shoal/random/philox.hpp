// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3").
#pragma once

#include <array>
#include <cstdint>

#include "shoal/portability.hpp"

namespace shoal {

template <class Word>
using Quad = std::array<Word, 4>;

// The key of every round, expanded once so that SIMD code can broadcast it from memory.
struct PhiloxKey {
  std::array<std::array<std::uint32_t, 2>, 10> rounds{};

  SHOAL_INLINE static PhiloxKey from_seed(std::uint64_t seed) {
    PhiloxKey key;
    auto low = static_cast<std::uint32_t>(seed);
    auto high = static_cast<std::uint32_t>(seed >> 32U);
    for (auto& round : key.rounds) {
      round = {low, high};
      low += 0x9E3779B9U;
      high += 0xBB67AE85U;
    }
    return key;
  }
};

template <class Word>
struct WideProduct {
  Word high;
  Word low;
};

SHOAL_INLINE WideProduct<std::uint32_t> multiply_wide(std::uint32_t a, std::uint32_t b) {
  const std::uint64_t product = std::uint64_t{a} * b;
  return {static_cast<std::uint32_t>(product >> 32U), static_cast<std::uint32_t>(product)};
}

template <class Word>
SHOAL_INLINE Quad<Word> philox4x32_10(Quad<Word> counter, const PhiloxKey& key) {
  SHOAL_UNROLL
  for (const auto& round : key.rounds) {
    const auto left = multiply_wide(counter[0], 0xD2511F53U);
    const auto right = multiply_wide(counter[2], 0xCD9E8D57U);
    counter = {right.high ^ counter[1] ^ Word(round[0]), right.low,
               left.high ^ counter[3] ^ Word(round[1]), left.low};
  }
  return counter;
}

}  // namespace shoal
