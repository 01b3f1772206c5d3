// The CUDA back end. This header needs no CUDA toolkit.
#pragma once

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
  // A step or measure that would give a thread more multiply-adds is cut into slices of its rows.
  // This too fixes the order of sums.
  double slice_work = 0x1p21;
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
