#include "workflows/run_plan.hpp"

#include <utility>

#include "analysis/analysis.hpp"
#include "analysis/findings.hpp"
#include "analysis/one_model_claims.hpp"
#include "base/stopwatch.hpp"
#include "cpu/memory.hpp"
#include "engine/agreement.hpp"
#include "engine/parallel.hpp"
#include "engine/pilot.hpp"
#include "engine/pool.hpp"
#include "engine/warm_start.hpp"
#include "plan/model_plan.hpp"
#include "shoal/backend/memory.hpp"

namespace shoal {

void require_room(const Plan& plan, const Device& device) {
  const Problem& problem = plan.problem;
  const auto samples = static_cast<double>(sizeof(float) * clocks_of(plan.settings).size() *
                                           plan.kept_chains * problem.times() * problem.dimension);
  const auto one_record =
      static_cast<double>(Records::bytes_per_chain(problem.times(), problem.dimension));
  // The total, the part being merged, the arrays made from them, and their file.
  const auto densities = static_cast<double>(5 * plan.densities.tally_bytes());
  // A journal holds the samples again, and once more while it renews them.
  const double copies = device.journal == nullptr ? 1 : 3;
  require_memory(copies * samples + one_record + densities, cpu::free_memory(), "memory");
  static_cast<void>(device.backend->workers(problem));
}

Result run(const Plan& plan, const Device& device, const Progress& progress) {
  const Stopwatch stopwatch;
  const Engine engine(*device.backend, device.journal);
  const auto report = [&](double done) { return !progress || progress(done); };
  const auto preparing = [&](double /*done*/) { return report(0); };
  if (device.reference) {
    const std::vector<const Backend*> gpus = members_of(*device.backend);
    for_each_in_parallel(gpus.size(), plan.settings.device, preparing, [&](std::size_t index) {
      require_agreement(*gpus[index], *device.reference, plan);
    });
  }

  Problem problem = plan.problem;
  if (plan.warm) {
    problem.reparameterization = centred_on(
        problem, train_centre(engine, plan, *plan.warm, preparing, device.reference.get()));
  }
  if (plan.settings.balanced && !plan.settings.hold_out) {
    problem = with_balanced_classes(problem, plan.data);
  }
  problem = tuned_by_pilot(engine, problem, plan.chains, preparing);
  for (float& size : problem.step_sizes.entries) {
    size *= static_cast<float>(plan.settings.step.pace.value_or(1));
  }

  const std::vector<ClockKind> kinds = clocks_of(plan.settings);
  std::vector<Observations> clocks;
  for (const ClockKind kind : kinds) {
    const auto before = static_cast<double>(clocks.size() * plan.chains);
    clocks.push_back(observe(engine, plan, problem, kind, [&](double done) {
      return report((before + done) / static_cast<double>(kinds.size()));
    }));
  }

  Result result = analyse(plan, problem, clocks);
  result.step_sizes = problem.step_sizes;
  result.friction = problem.step.friction;
  result.estimates_from_four_batches = problem.step.estimates_from_four;
  result.samples = std::move(clocks.front().samples);
  result.densities = std::move(clocks.front().densities);
  if (plan.settings.model_card && result.at_best("certificate") < 1) {
    result.card = model_card(plan, result, problem.reparameterization->centre);
  }
  result.findings = findings_of(
      plan, result, [&](double /*done*/) { return report(static_cast<double>(plan.chains)); });
  for (const std::string& text : device.warnings) result.findings.push_back({"device", text});
  result.device = device.backend->info();
  result.seconds = stopwatch.seconds();
  return result;
}

}  // namespace shoal
