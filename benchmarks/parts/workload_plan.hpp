// The standard workloads as the benchmarks of the parts set them up.
#pragma once

#include <cstdint>

#include "cpu/cpu_backend.hpp"
#include "engine/pilot.hpp"
#include "plan/plan.hpp"
#include "workflows/bench.hpp"

namespace shoal {

inline constexpr const Workload& kTiny = kWorkloads[0];
inline constexpr const Workload& kLogistic = kWorkloads[1];
inline constexpr const Workload& kMlp = kWorkloads[2];
inline constexpr const Workload& kNetwork = kWorkloads[3];
inline constexpr const Workload& kWide = kWorkloads[4];

inline const Backend& one_core() {
  static const auto backend = cpu::open_backend(*cpu::supported_targets().front(), 1);
  return *backend;
}

// With the default number of times and the default densities, but one step of one row between
// times.
inline Plan plan_with_densities(const Workload& workload, std::uint64_t chains) {
  Settings settings = workload_settings(workload, chains, kDefaultPoints - 1);
  settings.batch = 1;
  settings.score_rows = 1;
  settings.clock = ClockKind::kDiscrete;
  Plan plan = make_plan(settings, workload_table(workload));
  plan.problem = with_densities(one_core(), plan.problem, plan.densities, chains, {});
  return plan;
}

}  // namespace shoal
