// In place of kernels/cuda/gpu/block_sum.hpp, since CUB runs only on a GPU.
#pragma once

#include "platform.hpp"

namespace shoal::cuda {

template <class Value>
Value block_sum(const Thread& thread, Value share) {
  auto* shares = reinterpret_cast<Value*>(thread.shared);
  shares[thread.index] = share;
  sync_block();
  for (std::uint32_t other = 1; thread.index == 0 && other < kBlockThreads; ++other)
    share.merge(shares[other]);
  return share;
}

}  // namespace shoal::cuda
