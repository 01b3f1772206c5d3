// A GPU thread's place in its grid.
#pragma once

#include <cstdint>

namespace shoal::cuda {

inline constexpr std::uint32_t kWarpThreads = 32;
inline constexpr std::uint32_t kBlockThreads = 128;

struct Thread {
  std::uint32_t block = 0;
  std::uint32_t index = 0;  // within the block
  float* shared = nullptr;  // the block's shared memory
};

}  // namespace shoal::cuda
