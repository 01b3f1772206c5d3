#include "engine/warm_start.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "plan/model_plan.hpp"
#include "shoal/errors.hpp"
#include "shoal/random/normal.hpp"

namespace shoal {
namespace {

// The centre is their mean, which takes the place of a falling step size.
constexpr std::uint64_t kSnapshots = 16;

// He's start for a network with hidden layers, which zeros would leave stuck; small random weights
// for the double well, and for a user's model, which may be such a network; and zeros for the
// convex models.
std::vector<float> first_weights(const Plan& plan) {
  const Problem& problem = plan.problem;
  const bool random = !plan.model().convex;
  std::vector<float> weights(problem.dimension, random ? static_cast<float>(kDefaultPriorStd) : 0);
  for (const Layer& layer : problem.layers) {
    std::fill_n(weights.begin() + layer.first_weight, layer.inputs * layer.outputs,
                problem.layers.size() > 1 ? std::sqrt(2.0F / static_cast<float>(layer.inputs)) : 0);
  }
  for (std::uint32_t i = 0; i < problem.dimension; ++i) {
    weights[i] *= addressed_normal(problem.seed, Purpose::kWarmStart, 0, i);
  }
  return weights;
}

std::vector<double> snapshot_steps(std::uint64_t steps) {
  std::vector<double> times;
  for (std::uint64_t i = 1; i <= kSnapshots; ++i) {
    const std::uint64_t step = steps - (kSnapshots - i) * steps / (2 * kSnapshots);
    if (times.empty() || times.back() < static_cast<double>(step)) {
      times.push_back(static_cast<double>(step));
    }
  }
  return times;
}

}  // namespace

Step warm_step(const WarmStart& warm) {
  return {.algorithm = &algorithm_named("sgd"), .eta = warm.eta};
}

std::vector<float> train_centre(Engine engine, const Plan& plan, const WarmStart& warm,
                                const Progress& progress, const Backend* cpu) {
  Problem problem = plan.problem;
  problem.split = {.certified = plan.data.split.prior};  // no other row exists for this chain
  problem.strata.clear();
  problem.reparameterization = std::make_shared<ReparameterizationTable>();
  problem.reparameterization = centred_on(problem, first_weights(plan));
  problem.step = warm_step(warm);
  problem.initial = {};
  problem.loss_bound = 0;  // so that a search may vary it, and keep the prior
  problem.clock = make_clock(ClockKind::kDiscrete, snapshot_steps(warm.steps));
  problem.batch = static_cast<std::uint32_t>(warm.batch);
  problem.score_rows = 1;
  if (cpu != nullptr && !engine.backend->uses_lock_step(problem, 1)) engine.backend = cpu;

  const std::size_t dimension = problem.dimension;
  std::vector<float> snapshots(problem.times() * dimension);
  const Tally tally =
      simulate(engine, problem, {kWarmStartChain, 1, snapshots.data(), dimension}, progress);
  if (tally.back().diverged > 0) {
    throw InputError(
        fmt::format("the warm start diverged at step {}", tally.back().first_diverged_step),
        "Lower --warm-eta, scale the features, or use --clip");
  }
  std::vector<float> centre(dimension);
  for (std::size_t i = 0; i < snapshots.size(); ++i) {
    centre[i % dimension] += snapshots[i] / static_cast<float>(problem.times());
  }
  problem.reparameterization->to_weights(centre, dimension);
  return centre;
}

}  // namespace shoal
