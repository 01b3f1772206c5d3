// For a bounded psi with E_prior exp(psi) = 1, the mean of exp((psi(Y) - Z) / w) is at most 1, and
// exactly 1 where every gain is 1. Clipping keeps the terms light-tailed.
#include <numbers>

#include "bounds/gaussian_kl.hpp"
#include "data/synthetic.hpp"
#include "engine/pilot.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

constexpr std::size_t kLedgerChains = 100'000;

// psi rewards the half-space that training moves toward, which has half the prior's mass.
Estimate identity_mean(const Problem& problem, std::string_view model, double ledger_share = 1) {
  const auto worker = cpu_backend()->make_worker(problem, {});
  const double weight = largest_gain(problem.schedule);
  return mean_of(kLedgerChains, [&](std::size_t chain) {
    const Replay replay(*worker, problem, chain);
    double sum = 0;
    for (std::size_t i = 0; i < problem.dimension; ++i) {
      // Softmax favours its odd weights; a one-unit network, a first layer of its last weight's
      // sign.
      const float odd = model == "softmax" && i % 2 == 0 ? -1 : 1;
      sum += odd * replay.weights[i];
    }
    if (model == "mlp") sum = (sum - replay.weights.back()) * replay.weights.back();
    const double psi = std::log(sum > 0 ? 1.8 : 0.2);
    return std::exp((psi - ledger_share * replay.last(Quantity::kKlPath)) / weight);
  });
}

struct Case {
  std::uint32_t dimension;
  std::string model;
  std::uint64_t batch;
  double init_std;
  std::uint64_t ledger_batches = 1;
};

class LedgerTest : public ::testing::TestWithParam<Case> {
 protected:
  // The prior is N(0, I), and each step has |b| <= 1/4.
  static Plan plan() {
    const auto [dimension, model, batch, init_std, ledger_batches] = GetParam();
    const auto kind = model == "linear" ? TargetKind::kNumber : TargetKind::kSign;
    return make_plan({.preparation = kAsItStands,
                      .model = model,
                      .hidden = std::vector<std::uint64_t>(model == "mlp" ? 1 : 0, 1),
                      .step = {.eta = 1, .sigma = 0.4, .prior_std = 1, .init_std = init_std},
                      .batch = batch,
                      .clip = 0.1,
                      .ledger_batches = ledger_batches,
                      .times = {12},
                      .score_rows = 1},
                     gaussian_table(200, dimension, kind, 4));
  }
  static Problem problem() { return plan().problem; }
  static Estimate mean_term(const Problem& problem, double ledger_share = 1) {
    return identity_mean(problem, GetParam().model, ledger_share);
  }
};

INSTANTIATE_TEST_SUITE_P(Problems, LedgerTest,
                         ::testing::Values(Case{2, "logistic", 2, 1}, Case{3, "linear", 16, 1.1},
                                           Case{7, "logistic", 9, 0.95},
                                           Case{1, "logistic", 1, 1, 3}, Case{6, "linear", 2, 1, 5},
                                           Case{4, "softmax", 8, 1.05, 4}, Case{5, "mlp", 8, 0.97}),
                         [](const auto& one) { return std::to_string(one.param.dimension); });

TEST_P(LedgerTest, MeanIsOneWithUnitGains) { EXPECT_TRUE(within_error(mean_term(problem()), 1)); }

TEST_P(LedgerTest, MeanIsAtMostOneWithOtherGains) {
  Problem tuned = problem();
  const double gamma = NoisyStep::of(tuned.step).gamma;
  for (const LedgerSchedule& schedule :
       {tuned_by_pilot(*cpu_backend(), tuned, kLedgerChains, {}).schedule,
        LedgerSchedule{{nelson_weights(gamma, theorem_gain(gamma))}},
        LedgerSchedule{{nelson_weights(gamma, 4), nelson_weights(gamma, 1.2)}, 2}}) {
    tuned.schedule = schedule;
    ASSERT_GT(largest_gain(schedule), 1);
    const Estimate mean = mean_term(tuned);
    EXPECT_LE(mean.mean, 1 + kStandardErrors * mean.standard_error);
  }
}

TEST_P(LedgerTest, ALedgerSetToZeroBreaksTheIdentity) {
  const Estimate mean = mean_term(problem(), 0);
  EXPECT_GT(mean.mean, 1 + kStandardErrors * mean.standard_error);
}

struct Algorithm {
  const char* name;
  StepSettings step;
  std::uint32_t dimension = 2;
  std::string model = "logistic";
};

class OtherLedgers : public ::testing::TestWithParam<Algorithm> {
 protected:
  // Metropolis has beta (sup F - inf F) = 1.
  static Plan plan() {
    const auto& [name, step, dimension, model] = GetParam();
    Settings settings{.preparation = kAsItStands,
                      .model = model,
                      .hidden = std::vector<std::uint64_t>(model == "mlp" ? 1 : 0, 1),
                      .step = step,
                      .times = {12},
                      .score_rows = 1};
    if (algorithm_named(step.algorithm).kind == StepKind::kMetropolis) {
      settings.loss_bound = 1;
    } else {
      settings.batch = 8;
      settings.clip = 0.1;
    }
    const auto kind = model == "linear" ? TargetKind::kNumber : TargetKind::kSign;
    return make_plan(settings, gaussian_table(20, dimension, kind, 4));
  }
};

constexpr auto kLaplace = NoiseKind::kLaplace;

INSTANTIATE_TEST_SUITE_P(
    Algorithms, OtherLedgers,
    ::testing::ValuesIn(std::vector<Algorithm>{
        {"NoDecay", {.eta = 1, .sigma = 0.4, .lambda = 0, .init_std = 0.5}},
        {"PointStart", {.eta = 1, .sigma = 0.4, .lambda = 0.2, .init_std = 0}, 5},
        {"Laplace", {.eta = 1, .sigma = 0.4, .lambda = 0.1, .init_std = 1, .noise = kLaplace}},
        {"WideLaplace", {.eta = 1, .sigma = 0.4, .lambda = 0, .init_std = 0, .noise = kLaplace}, 6},
        {"Reflected", {.eta = 1, .sigma = 0.4, .box = 1}, 3},
        {"Mala", {.eta = 0.4, .beta = 1, .prior_std = 1, .init_std = 1.1, .algorithm = "mala"}},
        {"AnnealedMala", {.beta = 1, .prior_std = 1, .algorithm = "mala", .anneal = 8}, 5},
        {"MalaInABox", {.beta = 1, .algorithm = "mala", .box = 2}, 1, "linear"},
        {"MalaOnANetwork", {.beta = 1, .prior_std = 2, .algorithm = "mala"}, 2, "mlp"},
        {"Rwm", {.beta = 1, .prior_std = 1, .init_std = 0.9, .algorithm = "rwm"}, 3},
        {"AnnealedRwmInABox", {.beta = 1, .algorithm = "rwm", .box = 2, .anneal = 5}}}),
    [](const auto& one) { return one.param.name; });

TEST_P(OtherLedgers, KeepTheIdentityWhichALedgerOfZeroBreaks) {
  const Plan made = plan();
  Problem tuned = tuned_by_pilot(*cpu_backend(), made.problem, kLedgerChains, {});
  if (largest_gain(tuned.schedule) > 1) {
    const Estimate mean = identity_mean(tuned, made.model().name);
    EXPECT_LE(mean.mean, 1 + kStandardErrors * mean.standard_error);
    tuned.schedule = {};
  }
  EXPECT_TRUE(within_error(identity_mean(tuned, made.model().name), 1));
  const Estimate broken = identity_mean(tuned, made.model().name, 0);
  EXPECT_GT(broken.mean, 1 + kStandardErrors * broken.standard_error);
}

// A constant gradient makes every bound a closed form. Plain float32 sums would stall far below it.
TEST(LongLedger, KeepsItsDigitsOverTenMillionSteps) {
  constexpr double kSteps = 1e7;
  constexpr double kGamma = 1e-7;
  const Plan plan = make_plan({.preparation = kAsItStands,
                               .model = "linear",
                               .step = {.eta = 1, .sigma = 1e-3, .lambda = kGamma},
                               .batch = 1,
                               .clip = 1e-3,
                               .chains = 1,
                               .times = {kSteps},
                               .clock = ClockKind::kDiscrete},
                              table_of("1,1e9"));
  const Result result = run_on_cpu(plan);
  const double limit = (2 - kGamma) / 2 / kGamma;
  EXPECT_NEAR(result.curves["kl_uniform"][0].mean, limit, 1e-6 * limit);
  EXPECT_NEAR(result.curves["kl_sgld"][0].mean, limit * (1 - std::pow(1 - kGamma, kSteps)),
              1e-5 * limit);
  // Here the sharp bound is the true KL of a Gaussian whose mean has drifted, and no less.
  const double drifted = 1e-3 / kGamma * (1 - std::pow(1 - kGamma, kSteps));
  const double exact = std::pow(drifted / plan.step().prior_std, 2) / 2;
  EXPECT_GE(result.curves["kl_sharp"][0].mean, exact);
  EXPECT_LE(result.curves["kl_sharp"][0].mean, result.curves["kl_sgld"][0].mean);
}

}  // namespace
}  // namespace shoal::testing
