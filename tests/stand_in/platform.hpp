// A grid of host threads in place of kernels/cuda/gpu/platform.hpp, so that the kernels and the
// code that drives them run under sanitizers on a machine with no GPU.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "cuda/thread.hpp"
#include "shoal/backend/backend.hpp"

namespace shoal::cuda {

// Like the GPU's, it orders no memory access; and all 32 lanes must make the same calls.
float shuffle_xor(float value, std::uint32_t lane_mask);
void sync_warp();
void sync_block();

inline void atomic_add(std::uint32_t* total, std::uint32_t term) {
  std::atomic_ref(*total).fetch_add(term, std::memory_order_relaxed);
}

void launch(const std::function<void(const Thread&)>& kernel, std::uint32_t blocks,
            std::size_t shared_bytes);

inline double free_device_bytes() { return 2e9; }

inline DeviceInfo find_device() { return {"stand-in", "stand-in grid of host threads", ""}; }

}  // namespace shoal::cuda
