// The parts of a chain's work, on one core. The kernels fuse them, so each case runs whole chains
// with the other parts cut to the least that the settings allow.
#include <benchmark/benchmark.h>

#include <cstdint>
#include <string>

#include "engine/simulate.hpp"
#include "parts/workload_plan.hpp"
#include "shoal/backend/bytes.hpp"

namespace shoal {
namespace {

// Items are chain-steps.
void time_steps(benchmark::State& state, const Workload& workload, const std::string& algorithm,
                std::uint32_t batch) {
  const bool full = batch == kAllRows;
  const bool few = workload.steps > 0;
  const std::uint64_t many = full ? 64 : workload.chains_per_thread / 64;
  const std::uint64_t chains = few ? 1 : many;
  Settings settings =
      stepping_alone(workload_settings(workload, chains, full || few ? 64 : kWorkloadTime));
  settings.clock = ClockKind::kDiscrete;
  settings.batch = batch;
  settings.step.algorithm = algorithm;
  if (algorithm == "sgd")
    settings.step = {.eta = settings.step.eta, .init_std = 0.2, .algorithm = algorithm};
  const Problem problem = make_plan(settings, workload_table(workload)).problem;
  std::uint64_t steps = 0;
  while (state.KeepRunning()) steps += simulate(one_core(), problem, {0, chains}).back().steps;
  state.SetItemsProcessed(static_cast<std::int64_t>(steps));
}

// The chains run on a thread of their own.
void on_worker(benchmark::internal::Benchmark* registered) {
  registered->MeasureProcessCPUTime()->Unit(benchmark::kMillisecond);
}

// Plain SGD draws a batch, but no noise.
void gradient(benchmark::State& state, const Workload& workload, std::uint32_t batch) {
  time_steps(state, workload, "sgd", batch);
}
BENCHMARK_CAPTURE(gradient, tiny, kTiny, kTiny.batch)->Apply(on_worker);
BENCHMARK_CAPTURE(gradient, logistic, kLogistic, kLogistic.batch)->Apply(on_worker);
BENCHMARK_CAPTURE(gradient, full_batch, kLogistic, kAllRows)->Apply(on_worker);
BENCHMARK_CAPTURE(gradient, mlp, kMlp, kMlp.batch)->Apply(on_worker);
BENCHMARK_CAPTURE(gradient, network, kNetwork, kNetwork.batch)->Apply(on_worker);
BENCHMARK_CAPTURE(gradient, wide, kWide, kWide.batch)->Apply(on_worker);

// Noise, update and ledgers, after a gradient of one row.
void update(benchmark::State& state, const Workload& workload) {
  time_steps(state, workload, "sgld", 1);
}
BENCHMARK_CAPTURE(update, tiny, kTiny)->Apply(on_worker);
BENCHMARK_CAPTURE(update, logistic, kLogistic)->Apply(on_worker);
BENCHMARK_CAPTURE(update, mlp, kMlp)->Apply(on_worker);

// Items are the states that are recorded, measured, and added to the sums and the densities.
void tally(benchmark::State& state, const Workload& workload) {
  const Plan plan = plan_with_densities(workload, workload.chains_per_thread / 8);
  std::uint64_t states = 0;
  while (state.KeepRunning()) {
    for (const TimeTally& at : simulate(one_core(), plan.problem, {0, plan.chains}))
      states += at.chains;
  }
  state.SetItemsProcessed(static_cast<std::int64_t>(states));
}
BENCHMARK_CAPTURE(tally, tiny, kTiny)->Apply(on_worker);
BENCHMARK_CAPTURE(tally, logistic, kLogistic)->Apply(on_worker);
BENCHMARK_CAPTURE(tally, mlp, kMlp)->Apply(on_worker);

// What rank 0 does with each tally that another rank sends.
void receive(benchmark::State& state, const Workload& workload) {
  const std::string letter =
      encode(simulate(one_core(), plan_with_densities(workload, 16).problem, {0, 16}));
  Tally total;
  while (state.KeepRunning()) merge(total, Decoder(letter).next<Tally>());
  state.counters["tally_bytes"] = static_cast<double>(letter.size());
}
BENCHMARK_CAPTURE(receive, tiny, kTiny)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(receive, logistic, kLogistic)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(receive, mlp, kMlp)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace shoal
