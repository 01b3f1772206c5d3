#include "run/run.hpp"

#include <utility>

#include "run/agreement.hpp"
#include "run/analysis.hpp"
#include "run/pilot.hpp"
#include "run/stopwatch.hpp"

namespace shoal {

Result run(const Plan& plan, const Device& device, const Progress& progress) {
  const Stopwatch stopwatch;
  const Backend& backend = *device.backend;
  if (device.reference) require_agreement(backend, *device.reference, plan);
  const auto report = [&](double done) { return !progress || progress(done); };
  const std::uint64_t chains = plan.settings.chains;
  const std::uint64_t kept_chains = plan.kept_chains;

  Problem problem = plan.problem;
  problem.schedule = run_pilot(backend, problem, chains, [&](double) { return report(0); });

  const std::size_t time_stride = kept_chains * problem.dimension();
  std::vector<float> samples(problem.times() * time_stride);
  problem.score_rows = plan.kept_score_rows;
  const Tally kept =
      simulate(backend, problem, {0, kept_chains, samples.data(), time_stride}, report);

  problem.score_rows = plan.problem.score_rows;
  Tally all = kept;
  merge(all, simulate(backend, problem, {kept_chains, chains - kept_chains}, [&](double done) {
          return report(static_cast<double>(kept_chains) + done);
        }));

  Result result = analyse(plan, all, kept, largest_gain(problem.schedule));
  result.samples = std::move(samples);
  result.device = backend.info();
  result.seconds = stopwatch.seconds();
  return result;
}

}  // namespace shoal
