// A grid of host threads in place of kernels/cuda/gpu/platform.hpp, so that the kernels and the
// code that drives them run under sanitizers on a machine with no GPU.
// Each launch ends before the next begins, so faults of overlapping launches do not show here.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>

#include "cuda/thread.hpp"
#include "machine.hpp"
#include "shoal/backend/backend.hpp"

#define SHOAL_OUT_OF_LINE inline

namespace shoal::cuda {

// Like a GPU's shuffle, it orders no memory access; and all 32 lanes must make the same calls.
std::array<std::uint32_t, kWarpThreads> gather_warp(std::uint32_t value);

// In the GPU's order, but with one meeting of the threads in place of five.
template <class Value, class Combine>
Value warp_fold(Value value, const Combine& combine) {
  auto all = std::bit_cast<std::array<Value, kWarpThreads>>(
      gather_warp(std::bit_cast<std::uint32_t>(value)));
  for (std::uint32_t half = kWarpThreads / 2; half > 0; half /= 2) {
    for (std::uint32_t lane = 0; lane < half; ++lane)
      all[lane] = combine(all[lane], all[lane + half]);
  }
  return all[0];
}

void sync_warp();
void sync_block();

inline void atomic_add(std::uint32_t* total, std::uint32_t term) {
  std::atomic_ref(*total).fetch_add(term, std::memory_order_relaxed);
}

// Runs at once. It throws if any word of `arguments` is an allocation of another device.
void launch_on_grid(const std::function<void(const Thread&)>& kernel,
                    std::span<const std::byte> arguments, std::uint32_t blocks,
                    std::size_t shared_bytes, std::uint32_t first_block);

template <class Kernel>
void launch(const Kernel& kernel, std::uint32_t blocks, std::size_t shared_bytes,
            std::uint32_t first_block = 0) {
  static_assert(std::is_trivially_copyable_v<Kernel> && sizeof kernel <= 4096);
  emulator::run_or_record([=] {
    launch_on_grid(std::cref(kernel), std::as_bytes(std::span(&kernel, 1)), blocks, shared_bytes,
                   first_block);
  });
}

// These throw std::logic_error on a thread that has chosen no device.
void finish_launches();
void* allocate(std::size_t bytes);
double free_device_bytes();
CardSizes card_sizes();
DeviceInfo describe_device();

inline double multiprocessor_limit() { return 0; }

void release(unsigned gpu, void* address) noexcept;
unsigned count_devices();
void choose_device(unsigned gpu);

}  // namespace shoal::cuda
