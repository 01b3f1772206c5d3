// Apart from platform.hpp, since CUB is slow to compile.
#pragma once

#include <cub/block/block_reduce.cuh>

#include "cuda/thread.hpp"

namespace shoal::cuda {

// Thread 0 gets the block's shares, merged in a fixed order. The shared memory has room for all.
template <class Value>
SHOAL_INLINE Value block_sum([[maybe_unused]] const Thread& thread, const Value& share) {
#ifdef __CUDA_ARCH__
  using Reduce = cub::BlockReduce<Value, kBlockThreads>;
  static_assert(sizeof(typename Reduce::TempStorage) <= kBlockThreads * sizeof(Value));
  return Reduce(*reinterpret_cast<typename Reduce::TempStorage*>(thread.shared))
      .Reduce(share, [](Value total, const Value& part) {
        total.merge(part);
        return total;
      });
#else
  return share;
#endif
}

}  // namespace shoal::cuda
