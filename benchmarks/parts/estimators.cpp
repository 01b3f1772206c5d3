// The estimates of the KL, each at one reported time.
#include <benchmark/benchmark.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/simulate.hpp"
#include "estimates/binned.hpp"
#include "estimates/sample_kl.hpp"
#include "parts/workload_plan.hpp"
#include "plan/density_plan.hpp"

namespace shoal {
namespace {

// What a short run leaves to the estimates.
struct FinishedChains {
  static constexpr std::uint64_t kChains = 4096;
  static constexpr std::size_t kTime = 0;

  Plan plan;
  DensityGrid grid;
  PriorLaw prior;
  std::vector<float> samples;
  Tally tally;

  explicit FinishedChains(const Workload& workload)
      : plan(plan_with_densities(workload, kChains)),
        grid(plan.problem.densities->host_view()),
        prior(prior_at(plan.step(), ClockKind::kDiscrete, plan.times[kTime])),
        samples(grid.times * kChains * grid.dimension),
        tally(simulate(one_core(), plan.problem,
                       {0, kChains, samples.data(), kChains * grid.dimension})) {}

  [[nodiscard]] Cloud cloud(std::size_t points) const {
    return Cloud{samples, grid.dimension}.first(points);
  }
  [[nodiscard]] GaussianFit fit() const {
    return GaussianFit({grid, tally.densities, kTime, kChains});
  }
  [[nodiscard]] double kl_from(const std::vector<double>& logs, const GaussianFit& fitted) const {
    return kl_from_log_densities(logs, cloud(logs.size()), fitted, prior, 0).mean;
  }
};

template <class Estimator>
void time_estimate(benchmark::State& state, const Estimator& estimator) {
  while (state.KeepRunning()) {
    if (std::isfinite(estimator())) continue;
    state.SkipWithError("the estimate has no value");
    return;
  }
}

void estimator_gaussian(benchmark::State& state, const Workload& workload) {
  const FinishedChains seen(workload);
  const Cloud cloud = seen.cloud(FinishedChains::kChains);
  time_estimate(state, [&] { return seen.fit().kl(seen.prior.variance(), cloud).mean; });
}
BENCHMARK_CAPTURE(estimator_gaussian, tiny, kTiny)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(estimator_gaussian, logistic, kLogistic)->Unit(benchmark::kMillisecond);

void estimator_binned(benchmark::State& state) {
  const FinishedChains seen(kTiny);
  time_estimate(state, [&] {
    return binned_kl(seen.grid, seen.tally.densities, FinishedChains::kTime, seen.prior).mean;
  });
}
BENCHMARK(estimator_binned)->Unit(benchmark::kMillisecond);

// The argument of these two is the number of points.
void estimator_knn(benchmark::State& state) {
  const FinishedChains seen(kTiny);
  const Cloud cloud = seen.cloud(static_cast<std::size_t>(state.range(0)));
  const GaussianFit fit = seen.fit();
  const NeighbourDensity method(cloud.size(), cloud.dimension, 0);
  time_estimate(state, [&] { return seen.kl_from(method.log_densities(cloud, fit), fit); });
}
BENCHMARK(estimator_knn)->Arg(FinishedChains::kChains)->Unit(benchmark::kMillisecond);

void estimator_mixture(benchmark::State& state) {
  const FinishedChains seen(kTiny);
  const Cloud cloud = seen.cloud(static_cast<std::size_t>(state.range(0)));
  const GaussianFit fit = seen.fit();
  // A step is short, so a chain's state stands in for the centre of its last draw.
  std::vector<LastDraw> draws;
  draws.reserve(cloud.size());
  const double sigma = seen.plan.step().sigma;
  for (std::size_t i = 0; i < cloud.size(); ++i) draws.push_back({cloud.point(i), sigma * sigma});
  time_estimate(state,
                [&] { return seen.kl_from(mixture_log_densities(cloud, draws).upper, fit); });
}
BENCHMARK(estimator_mixture)->Arg(1024)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace shoal
