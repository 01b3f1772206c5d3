// A GPU thread's place in its grid.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "shoal/portability.hpp"

namespace shoal::cuda {

inline constexpr std::uint32_t kWarpThreads = 32;
inline constexpr std::uint32_t kBlockThreads = 128;

// Asking for three blocks a multiprocessor allows 168 registers. Left to itself, ptxas spills to
// raise the occupancy.
template <class Kernel>
inline constexpr int kBlocksAtOnce = 3;

// What a block gets without asking for more.
inline constexpr std::size_t kSharedBytesOfAnyCard = std::size_t{48} << 10U;

struct CardSizes {
  unsigned multiprocessors = 32;
  std::size_t shared_bytes = 0;  // of one of those
  std::size_t cache_bytes = 0;   // its L2

  // For a block. Two stay on a multiprocessor, beside the KiB that CUDA keeps for each.
  [[nodiscard]] std::size_t shared_limit() const {
    constexpr std::size_t kKept = 1024;
    return std::max(shared_bytes / 2, kSharedBytesOfAnyCard + kKept) - kKept;
  }
};

struct Thread {
  std::uint32_t block = 0;
  std::uint32_t index = 0;  // within the block
  float* shared = nullptr;  // the block's shared memory, aligned to 16 bytes

  [[nodiscard]] SHOAL_INLINE std::size_t in_grid() const {
    return std::size_t{block} * kBlockThreads + index;
  }
};

SHOAL_INLINE constexpr std::size_t groups_of(std::size_t each, std::size_t count) {
  return (count + each - 1) / each;
}

// The blocks of a launch. The bounds on a wave keep them far below CUDA's limit.
inline std::uint32_t grid_of(std::size_t blocks) {
  if (blocks >= std::size_t{1} << 31U) throw std::length_error("a launch has too many blocks");
  return static_cast<std::uint32_t>(blocks);
}

inline std::uint32_t grid_for_threads(std::size_t threads) {
  return grid_of(groups_of(kBlockThreads, threads));
}

}  // namespace shoal::cuda
