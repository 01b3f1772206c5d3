#include "engine/warm_start.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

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
  if (const ExternalModel* external = problem.external()) {
    const auto& own = external->description();
    if (!own.centre.empty()) return own.centre;
  }
  const bool random = !plan.model().convex;
  std::vector<float> weights(problem.dimension, random ? static_cast<float>(kDefaultPriorStd) : 0);
  if (problem.external() != nullptr) weights = problem.external()->description().prior_std;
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

// One of the warm start's chains, for which no other row exists.
Problem training_problem(const Plan& plan, const WarmStart& warm, std::vector<std::uint32_t> rows) {
  Problem problem = plan.problem;
  if (plan.settings.balanced) {
    const auto copies = plan.data.copies_to_balance(rows);
    rows.insert(rows.end(), copies.begin(), copies.end());
  }
  problem.split = {.certified = static_cast<std::uint32_t>(rows.size())};
  const bool lead_the_matrix = rows.back() + 1 == rows.size() && std::ranges::is_sorted(rows) &&
                               std::ranges::adjacent_find(rows) == rows.end();
  if (!lead_the_matrix) {
    problem.matrix = std::make_shared<const Matrix>(rows_of_matrix(*problem.matrix, rows));
  }
  problem.strata.clear();
  if (warm.chains > 1) {
    Settings of_one = plan.settings;
    of_one.warm.chains.reset();
    set_model(problem, plan.model(), of_one, plan.data);
  }
  problem.reparameterization = std::make_shared<ReparameterizationTable>();
  problem.initial = {};
  if ((warm.lambda == 0 && warm.chains == 1) || problem.external() != nullptr) {
    problem.reparameterization = centred_on(problem, first_weights(plan));
  } else if (!plan.model().convex) {
    // Weight decay pulls toward a centre, and all chains would share one, so these have none.
    constexpr double kUsualLength = 8;
    problem.initial.width =
        static_cast<float>(1 / std::hypot(typical_row_length(plan), kUsualLength));
  }
  problem.step = warm_step(warm);
  problem.loss_bound = 0;  // so that a search may vary it, and keep the prior
  problem.batch = static_cast<std::uint32_t>(warm.batch);
  problem.score_rows = 1;
  return problem;
}

// The network whose outputs are the mean of these narrow networks', each in units of its own.
std::vector<float> side_by_side(std::span<const float> members, const Problem& narrow,
                                const Problem& wide) {
  const std::size_t count = members.size() / narrow.dimension;
  std::vector<float> merged(wide.dimension);
  for (std::size_t index = 0; index < wide.layers.size(); ++index) {
    const Layer& from = narrow.layers[index];
    const Layer& to = wide.layers[index];
    const bool last = index + 1 == wide.layers.size();
    const std::size_t own_inputs = index == 0 ? 0 : narrow.layers[index - 1].outputs;
    const float share = last ? 1 / static_cast<float>(count) : 1;
    for (std::size_t member = 0; member < count; ++member) {
      const float* weight = &members[member * narrow.dimension + from.first_weight];
      for (std::size_t input = 0; input < from.inputs; ++input) {
        // The table's inputs and the bias are common to all.
        const std::size_t row = input + own_inputs * (input < own_inputs ? member : count - 1);
        float* next =
            &merged[to.first_weight + row * to.outputs + (last ? 0 : member * from.outputs)];
        for (std::size_t output = 0; output < from.outputs; ++output) *next++ += share * *weight++;
      }
    }
  }
  return merged;
}

}  // namespace

Step warm_step(const WarmStart& warm) {
  return {.algorithm = Algorithms::find("sgd", {}, false, warm.optimizer),
          .eta = warm.eta,
          .lambda = warm.lambda,
          .gamma = warm.lambda * warm.eta,
          .optimizer = warm.optimizer,
          .momentum = warm.optimizer == Optimizer::kPlain ? 0 : kDefaultMomentum};
}

std::vector<std::vector<float>> train_models(Engine engine, const Plan& plan, const WarmStart& warm,
                                             std::vector<std::uint32_t> rows,
                                             std::span<const std::uint64_t> lengths,
                                             const Progress& progress, const Backend* cpu) {
  Problem problem = training_problem(plan, warm, std::move(rows));
  std::set<double> wanted;
  for (const std::uint64_t steps : lengths) {
    for (const double step : snapshot_steps(steps)) wanted.insert(step);
  }
  const std::vector<double> times(wanted.begin(), wanted.end());
  problem.clock = make_clock(ClockKind::kDiscrete, times);
  if (cpu != nullptr && !engine.backend->uses_lock_step(problem, warm.chains)) engine.backend = cpu;

  const std::size_t each = warm.chains * problem.dimension;
  std::vector<float> snapshots(times.size() * each);
  const Tally tally =
      simulate(engine, problem, {kWarmStartChain, warm.chains, snapshots.data(), each}, progress);
  if (tally.back().diverged > 0) {
    throw InputError(
        fmt::format("the warm start diverged at step {}", tally.back().first_diverged_step),
        "Lower --warm-eta, scale the features, or use --clip");
  }
  std::vector<std::vector<float>> models;
  for (const std::uint64_t steps : lengths) {
    const std::vector<double> own = snapshot_steps(steps);
    std::vector<float> mean(each);
    for (const double step : own) {
      const float* weights = &snapshots[(std::ranges::find(times, step) - times.begin()) * each];
      for (std::size_t i = 0; i < each; ++i) mean[i] += weights[i] / static_cast<float>(own.size());
    }
    problem.reparameterization->to_weights(mean, problem.dimension);
    models.push_back(warm.chains > 1 ? side_by_side(mean, problem, plan.problem) : std::move(mean));
  }
  return models;
}

std::vector<float> train_centre(const Engine& engine, const Plan& plan, const WarmStart& warm,
                                const Progress& progress, const Backend* cpu) {
  if (!warm.trained.empty()) return warm.trained;
  std::vector<std::uint32_t> rows(plan.data.split.prior);
  std::iota(rows.begin(), rows.end(), 0U);
  if (plan.settings.hold_out) rows = plan.data.rows_standing_for(plan.data.draws.part(0));
  return train_models(engine, plan, warm, std::move(rows), {&warm.steps, 1}, progress, cpu).front();
}

}  // namespace shoal
