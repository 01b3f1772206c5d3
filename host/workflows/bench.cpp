#include "workflows/bench.hpp"

#include <cstdlib>
#include <filesystem>
#include <string>

#include "base/stopwatch.hpp"
#include "data/synthetic.hpp"
#include "io/output_folder.hpp"
#include "io/save.hpp"
#include "workflows/run_plan.hpp"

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

}  // namespace shoal
