// Throughput on the standard workloads (docs/reference/performance.md).
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "config/settings.hpp"

namespace shoal {

struct Workload {
  std::string_view name;
  const char* model;
  std::uint32_t features;
  bool bias;
  std::uint32_t rows;
  std::uint32_t batch;
  // About a second's work, or for a few large chains their number on any device.
  std::uint64_t chains_per_thread;
  std::uint64_t gpu_chains;
  // For a network.
  std::uint32_t hidden = 0;
  std::uint32_t classes = 0;
  // For a few large chains, which run on the discrete clock and are reported once.
  std::uint64_t steps = 0;
  bool has_momentum = false;
};

inline constexpr std::array kWorkloads{
    Workload{"tiny", "linear", 2, false, 1024, 1, 1U << 18U, 1U << 25U},
    Workload{"logistic", "logistic", 31, true, 4096, 8, 1U << 15U, 1U << 21U},
    Workload{"mlp", "mlp", 64, true, 2048, 32, 128, 1U << 14U, 32, 10},
    Workload{"network", "mlp", 60, true, 60'000, kAllRows, 1, 1, 48, 10, 200, true},
    Workload{"wide", "mlp", 784, true, 60'000, 256, 16, 16, 256, 10, 40},
};

Settings workload_settings(const Workload& workload, std::uint64_t chains, double time);
RawTable workload_table(const Workload& workload);
// With one reported time, and one row to score there.
Settings stepping_alone(Settings settings);
// Those of the gradient, in one chain-step.
double multiply_adds(const Problem& problem);

}  // namespace shoal
