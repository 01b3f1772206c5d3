// One GPU thread's arithmetic: that of one lane, with cuRAND's Philox.
#pragma once

#include <vector_types.h>

#include <nv/target>

#include "shoal/lane.hpp"

// cuRAND's own switch for building its generator for the host too, where the stand-in grid runs it.
#define QUALIFIERS SHOAL_INLINE
#include <curand_philox4x32_x.h>

namespace shoal::cuda {

struct GpuLane : OneLane {
  // The block function behind curand4(), called without a state to carry.
  SHOAL_INLINE static Quad<Word> philox(const Quad<Word>& counter, const PhiloxKey& key) {
    const uint4 words = curand_Philox4x32_10({counter[0], counter[1], counter[2], counter[3]},
                                             {key.rounds[0][0], key.rounds[0][1]});
    return {words.x, words.y, words.z, words.w};
  }
};

}  // namespace shoal::cuda
