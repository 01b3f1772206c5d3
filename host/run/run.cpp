#include "run/run.hpp"

#include <utility>

#include "cpu/memory.hpp"
#include "run/agreement.hpp"
#include "run/analysis.hpp"
#include "run/model_plan.hpp"
#include "run/pilot.hpp"
#include "run/stopwatch.hpp"
#include "run/warm_start.hpp"
#include "shoal/backend/memory.hpp"

namespace shoal {

void require_room(const Plan& plan, const Device& device) {
  const Problem& problem = plan.problem;
  const auto samples =
      static_cast<double>(sizeof(float) * plan.kept_chains * problem.times() * problem.dimension);
  const auto one_record =
      static_cast<double>(Records::bytes_per_chain(problem.times(), problem.dimension));
  require_memory(samples + one_record, cpu::free_memory(), "memory");
  static_cast<void>(device.backend->workers(problem));
}

Result run(const Plan& plan, const Device& device, const Progress& progress) {
  const Stopwatch stopwatch;
  const Backend& backend = *device.backend;
  if (device.reference) require_agreement(backend, *device.reference, plan);
  const auto report = [&](double done) { return !progress || progress(done); };
  const std::uint64_t chains = plan.chains;
  const std::uint64_t kept_chains = plan.kept_chains;

  Problem problem = plan.problem;
  const auto preparing = [&](double /*done*/) { return report(0); };
  if (plan.warm) {
    // One chain would leave a GPU idle.
    const Backend& cpu = device.reference ? *device.reference : backend;
    problem.frame = centred_frame(problem, train_centre(cpu, plan, *plan.warm, preparing));
  }
  problem = tuned_by_pilot(backend, problem, chains, preparing);

  const std::size_t time_stride = kept_chains * problem.dimension;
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
  const auto* mixture = std::get_if<MixtureSgld>(&problem.algorithm);
  result.estimates_from_four_batches = mixture != nullptr && mixture->estimates_from_four;
  problem.frame->to_weights(samples, problem.dimension);
  result.samples = std::move(samples);
  result.device = backend.info();
  result.seconds = stopwatch.seconds();
  return result;
}

}  // namespace shoal
