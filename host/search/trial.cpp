#include "search/trial.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "analysis/one_model_claims.hpp"
#include "bounds/certificate.hpp"
#include "engine/pilot.hpp"
#include "plan/plan.hpp"
#include "search/cost.hpp"
#include "search/priors.hpp"
#include "stats/estimate.hpp"

namespace shoal::search {
namespace {

// Apart from the certified chains, and from the pilots that tune them.
constexpr std::uint64_t kFirstTrialChain = kFirstPilotChain + (std::uint64_t{1} << 52U);
constexpr std::uint64_t kTrialPoints = 13;
constexpr std::uint32_t kMostScoredRows = 4096;
constexpr double kFewestSteps = 60;
constexpr double kLargestGamma = 0.2;

// The tuning pilots and the measuring, as a number of steps and as a share of all steps.
double overhead_steps(const Trial& trial) { return trial.anneals() ? 450 : 30; }
double overhead_share(const Trial& trial) { return trial.anneals() ? 0.4 : 0.6; }

double cost_of_a_step(const Trial& trial) {
  return std::max(step_cost(trial.problem()) * static_cast<double>(trial.pilot_chains()),
                  trial.machine.least_trial_step());
}

// Where the classes weigh alike, it is as if each were as rare as the rarest.
double effective_draws(const Plan& family) {
  const Dataset& data = family.data;
  if (!family.settings.balanced) return data.draws.certified;
  std::vector<double> rows(data.classes.size(), 1);
  data.split.certified_rows().for_each([&](std::size_t row) { ++rows[data.class_of(row)]; });
  return std::min<double>(data.draws.certified,
                          std::ranges::min(rows) * static_cast<double>(rows.size()));
}

// Gamma is about eta / (beta prior_std^2).
double step_size(const Trial& trial) {
  return rounded(std::min(trial.eta, kLargestGamma * trial.beta * std::pow(trial.prior_std, 2)));
}

}  // namespace

Settings Trial::settings() const {
  Settings chosen = family->settings;
  chosen.step = {.beta = rounded(beta), .prior_std = prior_std, .algorithm = algorithm};
  if (bounded_loss) chosen.loss_bound = 1;
  chosen.time = static_cast<double>(steps);
  if (anneals()) {
    chosen.step.anneal = steps;
    chosen.score_rows = kAllRows;
  } else {
    chosen.step.eta = step_size(*this);
    // Batch noise counts in the ledger, so large batches pay.
    chosen.batch =
        std::clamp<std::uint64_t>(std::bit_floor(family->data.split.certified / 8), 32, 2048);
  }
  return chosen;
}

Problem Trial::problem() const {
  Settings chosen = settings();
  chosen.points = kTrialPoints;
  Problem trial = family->problem;
  trial.clock = make_clock(ClockKind::kPoisson, reported_times(chosen));
  trial.batch = static_cast<std::uint32_t>(batch_rows(chosen));
  trial.score_rows = anneals() ? kAllRows : kMostScoredRows;
  trial.loss_bound = static_cast<float>(chosen.loss_bound.value_or(0));
  set_algorithm(trial, chosen, family->data.draws.certified);
  return trial;
}

double Trial::useful_steps() const {
  // What a ramp adds to the true KL falls as one over its length, and grows with the weights.
  if (anneals()) return std::clamp(400.0 * family->problem.dimension, 5e3, 1e5);
  constexpr double kRelaxationTimes = 20;
  return std::clamp(kRelaxationTimes * beta * prior_std * prior_std / step_size(*this), 100.0, 1e5);
}

std::uint64_t Trial::pilot_chains() const {
  constexpr double kMostFreeChains = 128;
  const double free = std::min(machine.least_trial_step() / step_cost(problem()), kMostFreeChains);
  return std::max<std::uint64_t>({pack_chains(family->problem), anneals() ? 4U : 2U,
                                  std::bit_floor(static_cast<std::uint64_t>(free))});
}

// A faster machine's gain goes as much into more chains as into longer ones.
std::uint64_t Trial::fewest_final_chains() const {
  // One model gains more from a slow ramp than from a wide choice.
  const std::uint64_t fewest = family->settings.one_model ? 2 : 8;
  return std::max<std::uint64_t>(2 * pack_chains(family->problem), fewest) *
         static_cast<std::uint64_t>(std::sqrt(machine.host_price()));
}

double Trial::least_cost() const {
  return (kFewestSteps + overhead_steps(*this)) * cost_of_a_step(*this);
}

void Trial::fit_steps_to(double cost) {
  const double affordable = cost / cost_of_a_step(*this);
  const double fitting =
      std::min(affordable - overhead_steps(*this), affordable / (1 + overhead_share(*this)));
  steps = static_cast<std::uint64_t>(rounded(std::clamp(fitting, kFewestSteps, useful_steps())));
}

void Trial::run(const Engine& engine, const Progress& progress) {
  const Settings chosen = settings();
  const Problem tuned = tuned_by_pilot(engine, problem(), pilot_chains(), progress);
  const Tally tally = simulate(engine, tuned, {kFirstTrialChain, pilot_chains()}, progress);
  DeltaShares delta = spend_delta(headline_delta(chosen, family->model()), kDefaultPoints, 1);
  const auto chains = static_cast<double>(fewest_final_chains());
  if (chosen.one_model) delta.chains /= chains;
  certificate = best_share = 1;
  for (std::size_t time = 0; time < tally.size() && tally[time].diverged == 0; ++time) {
    // kl_sharp has the ledger's mean and less of its noise.
    const Quantity ledger = anneals() ? Quantity::kKlPath : Quantity::kStatistic;
    const double bound =
        shoal::certificate({.draws = effective_draws(*family),
                            .chains = chosen.one_model ? 1 : chains,
                            .mean_risk = estimate(tally[time], Quantity::kTrainRisk).mean,
                            .mean_ledger = estimate(tally[time], ledger).mean,
                            .ledger_weight = largest_gain(tuned.schedule)},
                           delta);
    if (bound >= certificate) continue;
    certificate = bound;
    best_share = static_cast<double>(time) / (kTrialPoints - 1);
  }
}

Trial first_trial(const Plan& family, Machine machine, double score_width,
                  const std::string& algorithm, bool bounded_loss) {
  const double draws = effective_draws(family);
  Trial trial{
      .family = &family,
      .machine = machine,
      .prior_std = rounded(score_width /
                           (family.problem.external() == nullptr ? typical_row_length(family) : 1)),
      .algorithm = algorithm,
      .bounded_loss = bounded_loss,
      .eta = stable_eta(family)};
  // A ramp passes through every lower temperature, so it ends well past the usual best. SGLD's KL
  // settles near (beta prior_std |g|)^2 / 2, which should be a small share of the draws.
  trial.beta =
      trial.anneals() ? draws * (bounded_loss ? 4 : 1.5) : 0.7 * std::sqrt(draws) / trial.prior_std;
  return trial;
}

}  // namespace shoal::search
