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
  // About a second's work.
  std::uint64_t chains_per_thread;
  std::uint64_t gpu_chains;
  // For a network.
  std::uint32_t hidden = 0;
  std::uint32_t classes = 0;
};

inline constexpr std::array kWorkloads{
    Workload{"tiny", "linear", 2, false, 1024, 1, 1U << 18U, 1U << 25U},
    Workload{"logistic", "logistic", 31, true, 4096, 8, 1U << 15U, 1U << 21U},
    Workload{"mlp", "mlp", 64, true, 2048, 32, 128, 1U << 14U, 32, 10},
};

Settings workload_settings(const Workload& workload, std::uint64_t chains, double time);
RawTable workload_table(const Workload& workload);
// With one reported time, and one row to score there.
Settings stepping_alone(Settings settings);

}  // namespace shoal
