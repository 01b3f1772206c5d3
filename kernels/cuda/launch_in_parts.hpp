// Keeps a launch short on a small card, by giving it only some blocks of the grid at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "cuda/thread.hpp"
#include "platform.hpp"

namespace shoal::cuda {

// `loads` is the grid's work over the most that one launch should have.
template <class Kernel>
void launch_in_parts(const Kernel& kernel, std::uint32_t blocks, std::size_t shared_bytes,
                     double loads) {
  const auto parts = static_cast<std::size_t>(std::clamp(std::ceil(loads), 1.0, 1.0 * blocks));
  const auto each = static_cast<std::uint32_t>(groups_of(parts, blocks));
  for (std::uint32_t first = 0; first < blocks; first += each) {
    launch(kernel, std::min(each, blocks - first), shared_bytes, first);
  }
}

}  // namespace shoal::cuda
