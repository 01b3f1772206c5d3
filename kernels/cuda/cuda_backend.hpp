// The CUDA back end. This header needs no CUDA toolkit.
#pragma once

#include <cstdint>
#include <memory>

#include "shoal/backend/backend.hpp"

namespace shoal::cuda {

// Constants, not readings of the device: the size of a wave fixes the order of its sums.
struct Limits {
  std::uint64_t wave_chains = std::uint64_t{1} << 20U;
  std::uint64_t wave_bytes = std::uint64_t{1} << 30U;
  // In units of Problem::work_per_step. It keeps a launch short enough to interrupt.
  double launch_work = 0x1p35;
};

// Whether this build has the back end at all.
bool is_built();

// Throws SystemError, with the reason, if there is no GPU to use.
std::unique_ptr<Backend> open_backend(const Limits& limits = {});

}  // namespace shoal::cuda
