// The CUDA back end. This header needs no CUDA toolkit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>

#include "shoal/backend/backend.hpp"
#include "shoal/errors.hpp"

namespace shoal::cuda {

struct Limits {
  // These two fix the order of sums, so they are constants and not readings of the device. Chains
  // are tallied in units, and a wave holds as many units of its block as the free memory does.
  std::uint64_t block_chains = std::uint64_t{1} << 20U;  // at most
  std::uint64_t unit_bytes = std::uint64_t{1} << 28U;
  // The rule that chooses the engine (docs/development/lock-step.md), which fixes that order too.
  // Work is in multiply-adds, of one thread of a fused kernel.
  double most_thread_work = 0x1p21;  // more could trip the watchdog of a card that drives a display
  std::uint32_t most_fused_weights = 1U << 16U;  // of a network
  std::uint64_t fewest_fused_threads = std::uint64_t{1} << 15U;
  double phase_work = 8192;     // that takes as long as the launches of a step in lock step
  double chain_phase_work = 2;  // and as long as one more chain's share of them
  bool cublas = true;           // where it is installed
  std::size_t tile_bytes = 0;   // of a network's activations, or 0 to follow the card
  double most_bytes = std::numeric_limits<double>::infinity();  // however much is free
  // In multiply-adds, roughly. The host looks in after this much, so that a run can be interrupted.
  // It is also the most that one launch gives to 32 multiprocessors, for a display's watchdog.
  double launch_work = 0x1p35;
  // A snapshot passes through the host's memory. Past this size it holds only finished waves.
  std::uint64_t largest_snapshot = std::uint64_t{4} << 30U;
};

// The machine has no driver or shows no card, or the build is CPU-only. Nothing is broken.
class NoGpu : public SystemError {
 public:
  using SystemError::SystemError;
};

// Whether this build has the back end at all.
bool is_built();

// These two throw SystemError, with the reason, if there is no GPU to use.
unsigned gpu_count();
// One of the visible GPUs, counted from 0; a number past them is an InputError. It touches no
// other.
std::unique_ptr<Backend> open_backend(const Limits& limits = {}, unsigned gpu = 0);

}  // namespace shoal::cuda
