#include "workflows/bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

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
  Settings settings{
      .preparation = {.prior_fraction = 0,
                      .test_fraction = 0,
                      .standardize = false,
                      .bias = workload.bias},
      .model = workload.model,
      .hidden = std::vector<std::uint64_t>(workload.hidden > 0 ? 1 : 0, workload.hidden),
      .step = {.eta = 0.05, .sigma = 0.01, .lambda = 0.02},
      .batch = workload.batch,
      .chains = chains,
      .time = time};
  if (workload.has_momentum) {
    settings.step = {
        .eta = 0.01, .beta = workload.rows, .prior_std = 0.1, .algorithm = "underdamped"};
    settings.step.friction = 0.1;
    settings.step.anneal = 8;
  }
  if (workload.steps == 0) return settings;
  settings.clock = ClockKind::kDiscrete;
  settings.densities.wanted = false;
  settings.keep = 0;
  return stepping_alone(settings);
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

// Forward and for the gradient, and in each layer but the first to pass the slopes back.
double multiply_adds(const Problem& problem) {
  double each_row = 2.0 * problem.dimension;
  for (std::size_t index = 1; index < problem.layers.size(); ++index) {
    each_row += 1.0 * problem.layers[index - 1].outputs * problem.layers[index].outputs;
  }
  return each_row * problem.step_rows();
}

namespace {

struct Case {
  const Workload* workload;
  Settings settings;
};

// Chain-steps a second, in several turns.
class Turns {
 public:
  void add(std::uint64_t steps, const Stopwatch& watch) {
    const double speed = static_cast<double>(steps) / watch.seconds();
    speeds_.insert(std::ranges::upper_bound(speeds_, speed), speed);
  }
  [[nodiscard]] double median() const {
    return (speeds_[(speeds_.size() - 1) / 2] + speeds_[speeds_.size() / 2]) / 2;
  }
  [[nodiscard]] std::array<double, 2> range() const { return {speeds_.front(), speeds_.back()}; }
  [[nodiscard]] std::string text() const {
    if (speeds_.size() == 1) return fmt::format("{:.3g}", median());
    return fmt::format("{:.3g} ({:.3g} to {:.3g})", median(), speeds_.front(), speeds_.back());
  }

 private:
  std::vector<double> speeds_;  // in order
};

struct Throughput {
  Turns whole_run;  // from the table in memory to the files on disk
  Turns kernel;     // stepping alone: one reported time, and no pilot
  double multiply_adds = 0;
  std::uint32_t weights = 0;
  EngineChoice engine = EngineChoice::kFused;
};

Throughput measure_throughput(const RawTable& table, const Settings& settings,
                              const Device& device) {
  const Backend& backend = *device.backend;
  const Problem problem = make_plan(stepping_alone(settings), table).problem;
  const std::uint64_t chains = settings.chains.value_or(1);
  const std::uint64_t block = std::min(chains, backend.block_chains(problem, chains));
  Throughput speed{.multiply_adds = multiply_adds(problem), .weights = problem.dimension};
  if (backend.uses_lock_step(problem, block)) speed.engine = EngineChoice::kLockStep;
  // A GPU loads its kernels, and cuBLAS, on first use.
  Problem first_use = problem;
  first_use.engine = speed.engine;
  first_use.clock = make_clock(ClockKind::kDiscrete, std::vector{1.0});
  simulate(backend, first_use, {0, 1});

  for (std::uint64_t turn = 0; turn < settings.bench.repeat; ++turn) {
    const Stopwatch kernel_watch;
    speed.kernel.add(simulate(backend, problem, {0, chains}).back().steps, kernel_watch);

    const Stopwatch run_watch;
    const Plan plan = make_plan(settings, table);
    const Result result = run(plan, device);
    // A new folder, so that removing it removes nothing else.
    std::string folder = std::filesystem::temp_directory_path() / "shoal-bench-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) throw cannot_write(folder);
    save(plan, result, folder);
    speed.whole_run.add(result.chain_steps, run_watch);
    std::filesystem::remove_all(folder);
  }
  return speed;
}

// `threads` is 0 on a GPU.
std::vector<Settings> sizes_of(const Workload& workload, BenchSettings bench,
                               std::uint64_t threads) {
  constexpr double kLongerOnAGpu = 50;
  const bool few = workload.steps > 0;
  if (bench.chains.empty()) bench.chains = {"auto"};
  if (bench.times.empty()) {
    bench.times = {few ? static_cast<double>(workload.steps) * (threads == 0 ? kLongerOnAGpu : 1)
                       : kWorkloadTime};
  }
  const std::uint64_t filling =
      threads == 0 ? workload.gpu_chains : workload.chains_per_thread * (few ? 1 : threads);
  std::vector<Settings> grid;
  for (const std::string& count : bench.chains) {
    const std::uint64_t chains = count == "auto" ? filling : Value{"--chains", count}.count();
    for (const double time : bench.times) grid.push_back(workload_settings(workload, chains, time));
  }
  return grid;
}

void add_cases(const Workload& workload, const Settings& wanted, std::uint64_t threads,
               std::vector<Case>& cases) {
  const BenchSettings& bench = wanted.bench;
  std::vector<Settings> grid = sizes_of(workload, bench, threads);
  const auto vary = [&](const auto& values, const auto& set) {
    if (values.empty()) return;
    const std::vector<Settings> before = std::exchange(grid, {});
    for (const auto& value : values) {
      for (const Settings& settings : before) set(grid.emplace_back(settings), value);
    }
  };
  vary(bench.batches, [](Settings& settings, const std::string& batch) {
    settings.batch = batch == "full" ? kAllRows : Value{"--batch", batch}.count();
  });
  if (workload.hidden > 0) {
    vary(bench.hidden, [](Settings& settings, std::uint64_t units) { settings.hidden = {units}; });
  }
  for (Settings& settings : grid) {
    settings.device = wanted.device;
    settings.bench.repeat = bench.repeat;
    validate(settings);
    cases.push_back({&workload, settings});
  }
}

std::vector<Case> choose_cases(const Settings& wanted, std::uint64_t threads) {
  std::vector<std::string_view> names(kWorkloads.size());
  std::ranges::transform(kWorkloads, names.begin(), &Workload::name);
  std::vector<std::string> chosen = wanted.bench.workloads;
  // Numbers that suit the small workloads would keep the large ones for hours.
  const bool sized = !wanted.bench.chains.empty() || !wanted.bench.times.empty();
  for (const Workload& workload : kWorkloads) {
    if (wanted.bench.workloads.empty() && (!sized || workload.steps == 0))
      chosen.emplace_back(workload.name);
  }
  std::vector<Case> cases;
  for (const std::string& name : chosen) {
    for (const Workload& workload : kWorkloads) {
      if (name == "all" || names[Value{"--workload", name}.one_of(names)] == workload.name) {
        add_cases(workload, wanted, threads, cases);
      }
    }
  }
  return cases;
}

}  // namespace

void workflows::bench(const Call& call) {
  const Settings wanted = call.request().settings;
  const Device device = call.open_device(wanted.device);
  const DeviceInfo info = device.backend->info();
  const auto cases = choose_cases(
      wanted, info.kind == "cpu" ? wanted.device.threads.value_or(cpu::available_threads()) : 0);
  const double limit = device.backend->multiply_add_limit();
  const std::string processor = cpu::processor_name();
  const auto say_row = [&](const auto&... cells) {
    if (wanted.bench.json) return;
    call.say(fmt::format("{:<9} {:>9} {:>6} {:>6} {:>8} {:<9} {:>{}} {:>{}} {:>8}\n", cells...));
  };
  const int width = wanted.bench.repeat > 1 ? 32 : 10;
  if (!wanted.bench.json) {
    call.say(
        fmt::format("Chain-steps a second on {}\nProcessor: {}\nLimit: {:.3g} multiply-adds a "
                    "second, in float32\n",
                    info.name, processor, limit));
  }
  say_row("workload", "chains", "time", "batch", "weights", "engine", "whole run", width, "kernel",
          width, "of limit");
  auto report = nlohmann::ordered_json::array();
  std::pair<const Workload*, RawTable> table;
  for (const auto& [workload, settings] : cases) {
    if (table.first != workload) table = {workload, workload_table(*workload)};
    const Throughput speed = measure_throughput(table.second, settings, device);
    const double time = reported_times(settings).back();
    const std::string_view engine = kEngineNames.at(static_cast<std::size_t>(speed.engine));
    const std::uint64_t batch = batch_rows(settings);
    const double share = speed.kernel.median() * speed.multiply_adds / limit;
    say_row(workload->name, settings.chains.value_or(0), time,
            batch == kAllRows ? "full" : std::to_string(batch), speed.weights, engine,
            speed.whole_run.text(), width, speed.kernel.text(), width,
            fmt::format("{:.1f}%", 100 * share));
    report.push_back({{"format_version", 1},
                      {"workload", workload->name},
                      {"chains", settings.chains.value_or(0)},
                      {"time", time},
                      {"batch", batch == kAllRows ? workload->rows : batch},
                      {"weights", speed.weights},
                      {"engine", engine},
                      {"device", info.kind},
                      {"device_name", info.name},
                      {"processor", processor},
                      {"turns", wanted.bench.repeat},
                      {"chain_steps_per_second", speed.whole_run.median()},
                      {"range", speed.whole_run.range()},
                      {"kernel_chain_steps_per_second", speed.kernel.median()},
                      {"kernel_range", speed.kernel.range()},
                      {"multiply_add_limit", limit},
                      {"share_of_limit", share},
                      {"driver", info.driver},
                      {"commit", commit()}});
  }
  if (wanted.bench.json) call.say(report.dump(2) + '\n');
}

}  // namespace shoal
