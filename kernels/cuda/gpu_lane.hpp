// One GPU thread's arithmetic: that of one lane, with cuRAND's Philox.
#pragma once

#include "shoal/lane.hpp"

#ifndef __CUDACC__
// cuRAND's own switch for building its generators for the host, where the emulator runs them.
#define QUALIFIERS static inline
#include <cuda_runtime.h>
#endif
#include <curand_kernel.h>

namespace shoal::cuda {

struct GpuLane : OneLane {
  // No state outlives the call, so of cuRAND's work the compiler keeps only the one block.
  SHOAL_INLINE static Quad<Word> philox(const Quad<Word>& counter, const PhiloxKey& key) {
#if defined(__CUDACC__) && !defined(__CUDA_ARCH__)
    return OneLane::philox(counter, key);  // nvcc's pass for the host, which runs no kernel
#else
    const auto joined = [](std::uint64_t low, std::uint64_t high) { return high << 32U | low; };
    curandStatePhilox4_32_10_t state;
    curand_init(joined(key.rounds[0][0], key.rounds[0][1]), joined(counter[2], counter[3]),
                4 * joined(counter[0], counter[1]), &state);
    const uint4 words = curand4(&state);
    return {words.x, words.y, words.z, words.w};
#endif
  }
};

}  // namespace shoal::cuda
