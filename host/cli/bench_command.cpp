#include <fmt/core.h>

#include <cstdio>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/version.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "config/validation.hpp"
#include "cpu/cpu_backend.hpp"
#include "workflows/bench.hpp"

namespace shoal::cli {
namespace {

struct Case {
  const Workload* workload;
  Settings settings;
};

// Removes a list option, and gives its items or else the default.
std::vector<Value> take_list(Values& options, const char* name, const std::string& fallback) {
  const auto given = options.extract(name);
  return (given ? given.mapped() : Value{name, fallback}).items();
}

std::vector<Case> choose_cases(const std::vector<Value>& workloads,
                               const std::vector<Value>& chains, const std::vector<Value>& times,
                               std::uint64_t threads) {
  std::vector<std::string_view> names;
  names.reserve(kWorkloads.size());
  for (const Workload& workload : kWorkloads) names.push_back(workload.name);
  std::vector<Case> cases;
  for (const Value& name : workloads) {
    for (const Workload& workload : kWorkloads) {
      if (name.written != "all" && names[name.one_of(names)] != workload.name) continue;
      const std::uint64_t filling =
          threads == 0 ? workload.gpu_chains : workload.chains_per_thread * threads;
      for (const Value& count : chains) {
        for (const Value& time : times) {
          const std::uint64_t chosen = count.written == "auto" ? filling : count.count();
          cases.push_back({&workload, workload_settings(workload, chosen, time.number())});
          validate(cases.back().settings);
        }
      }
    }
  }
  return cases;
}

}  // namespace

ExitStatus bench_command(const Call& call) {
  Values options = call.options;
  const auto workloads = take_list(options, "workload", "all");
  const auto chains = take_list(options, "chains", "auto");
  const auto times = take_list(options, "time", fmt::format("{}", kWorkloadTime));
  const bool as_json = take_list(options, "json", "false").front().flag();
  const DeviceSettings wanted = make_request({}, options).settings.device;
  const Device device = call.open_device(wanted);
  const DeviceInfo info = device.backend->info();
  const std::uint64_t threads =
      info.kind == "cpu" ? wanted.threads.value_or(cpu::available_threads()) : 0;
  const auto cases = choose_cases(workloads, chains, times, threads);

  if (!as_json) {
    fmt::print("Chain-steps a second on {}\n{:<10} {:>12} {:>8} {:>12} {:>12}\n", info.name,
               "workload", "chains", "time", "whole run", "kernel");
  }
  auto report = nlohmann::ordered_json::array();
  for (const auto& [workload, settings] : cases) {
    const Throughput speed = measure_throughput(*workload, settings, device);
    const double time = reported_times(settings).back();
    if (!as_json) {
      fmt::print("{:<10} {:>12} {:>8g} {:>12.3g} {:>12.3g}\n", workload->name,
                 settings.chains.value_or(0), time, speed.whole_run, speed.kernel);
      std::fflush(stdout);
    }
    report.push_back({{"format_version", 1},
                      {"workload", workload->name},
                      {"chains", settings.chains.value_or(0)},
                      {"time", time},
                      {"device", info.kind},
                      {"device_name", info.name},
                      {"chain_steps_per_second", speed.whole_run},
                      {"kernel_chain_steps_per_second", speed.kernel},
                      {"driver", info.driver},
                      {"commit", commit()}});
  }
  if (as_json) fmt::print("{}\n", report.dump(2));
  return ExitStatus::kDone;
}

}  // namespace shoal::cli
