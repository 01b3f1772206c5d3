#include "workflows/bench.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "base/stopwatch.hpp"
#include "config/validation.hpp"
#include "cpu/cpu_backend.hpp"
#include "data/synthetic.hpp"
#include "io/output_folder.hpp"
#include "io/save.hpp"
#include "workflows/run_plan.hpp"
#include "workflows/workflows.hpp"

namespace shoal {

Settings workload_settings(const Workload& workload, std::uint64_t chains, double time) {
  return {.preparation = {.prior_fraction = 0,
                          .test_fraction = 0,
                          .standardize = false,
                          .bias = workload.bias},
          .model = workload.model,
          .hidden = std::vector<std::uint64_t>(workload.hidden > 0 ? 1 : 0, workload.hidden),
          .step = {.eta = 0.05, .sigma = 0.01, .lambda = 0.02},
          .batch = workload.batch,
          .chains = chains,
          .time = time};
}

RawTable workload_table(const Workload& workload) {
  const auto kind =
      model_named(workload.model).classifies() ? TargetKind::kSign : TargetKind::kNumber;
  return gaussian_table(workload.rows, workload.features,
                        workload.classes > 0 ? TargetKind::kClass : kind, 0, workload.classes);
}

Settings stepping_alone(Settings settings) {
  settings.points = 1;
  settings.score_rows = 1;
  return settings;
}

namespace {

// In chain-steps a second.
struct Throughput {
  double whole_run = 0;  // from the table in memory to the files on disk, at the default times
  double kernel = 0;     // stepping alone: one reported time, and no pilot
};

Throughput measure_throughput(const Workload& workload, const Settings& settings,
                              const Device& device) {
  const RawTable table = workload_table(workload);
  const Problem problem = make_plan(stepping_alone(settings), table).problem;
  simulate(*device.backend, problem, {0, 1});  // a GPU loads its kernels on first use
  const Stopwatch kernel_watch;
  const Tally tally = simulate(*device.backend, problem, {0, settings.chains.value_or(1)});
  const double kernel = static_cast<double>(tally.back().steps) / kernel_watch.seconds();

  const Stopwatch run_watch;
  const Plan plan = make_plan(settings, table);
  const Result result = run(plan, device);
  // A new folder, so that removing it removes nothing else.
  std::string folder = std::filesystem::temp_directory_path() / "shoal-bench-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw cannot_write(folder);
  save(plan, result, folder);
  const double whole_run = static_cast<double>(result.chain_steps) / run_watch.seconds();
  std::filesystem::remove_all(folder);
  return {whole_run, kernel};
}

// `threads` is 0 on a GPU.
std::vector<std::pair<const Workload*, Settings>> choose_cases(BenchSettings bench,
                                                               std::uint64_t threads) {
  if (bench.workloads.empty()) bench.workloads = {"all"};
  if (bench.chains.empty()) bench.chains = {"auto"};
  if (bench.times.empty()) bench.times = {kWorkloadTime};
  std::vector<std::string_view> names(kWorkloads.size());
  std::ranges::transform(kWorkloads, names.begin(), &Workload::name);
  std::vector<std::pair<const Workload*, Settings>> cases;
  for (const std::string& name : bench.workloads) {
    for (const Workload& workload : kWorkloads) {
      if (name != "all" && names[Value{"--workload", name}.one_of(names)] != workload.name)
        continue;
      const std::uint64_t filling =
          threads == 0 ? workload.gpu_chains : workload.chains_per_thread * threads;
      for (const std::string& count : bench.chains) {
        for (const double time : bench.times) {
          const std::uint64_t chains = count == "auto" ? filling : Value{"--chains", count}.count();
          validate(cases.emplace_back(&workload, workload_settings(workload, chains, time)).second);
        }
      }
    }
  }
  return cases;
}

}  // namespace

void workflows::bench(const Call& call) {
  const Settings wanted = call.request().settings;
  const bool as_json = wanted.bench.json;
  const Device device = call.open_device(wanted.device);
  const DeviceInfo info = device.backend->info();
  const auto cases = choose_cases(
      wanted.bench,
      info.kind == "cpu" ? wanted.device.threads.value_or(cpu::available_threads()) : 0);
  if (!as_json) {
    call.say(fmt::format("Chain-steps a second on {}\n{:<10} {:>12} {:>8} {:>12} {:>12}\n",
                         info.name, "workload", "chains", "time", "whole run", "kernel"));
  }
  auto report = nlohmann::ordered_json::array();
  for (const auto& [workload, settings] : cases) {
    const Throughput speed = measure_throughput(*workload, settings, device);
    const double time = reported_times(settings).back();
    if (!as_json) {
      call.say(fmt::format("{:<10} {:>12} {:>8g} {:>12.3g} {:>12.3g}\n", workload->name,
                           settings.chains.value_or(0), time, speed.whole_run, speed.kernel));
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
  if (as_json) call.say(report.dump(2) + '\n');
}

}  // namespace shoal
