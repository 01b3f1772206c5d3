// Random orders, the same on every platform.
#pragma once

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "shoal/random/stream.hpp"

namespace shoal {

// Orders of one seed are independent if their `turn`s differ.
inline std::vector<std::uint32_t> shuffled_order(std::uint32_t count, std::uint64_t seed,
                                                 std::uint64_t turn = 0) {
  const PhiloxKey key = PhiloxKey::from_seed(seed);
  const Stream<OneLane> stream(key, {turn});
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0U);
  for (std::uint32_t left = count; left > 1; --left) {
    const auto words = stream.words(Purpose::kShuffle, left, 0);
    std::swap(order[left - 1], order[(std::uint64_t{words[0]} << 32U | words[1]) % left]);
  }
  return order;
}

}  // namespace shoal
