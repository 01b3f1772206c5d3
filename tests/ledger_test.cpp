// For a bounded psi with E_prior exp(psi) = 1, the mean of exp((psi(Y) - Z) / w) is at most 1, and
// exactly 1 where every gain is 1. Clipping keeps the terms light-tailed.
#include <numbers>

#include "bounds/gaussian_kl.hpp"
#include "data/synthetic.hpp"
#include "run/pilot.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

constexpr std::size_t kChains = 100'000;

struct Case {
  std::uint32_t dimension;
  ModelKind model;
  std::uint64_t batch;
  double init_std;
  std::uint64_t ledger_batches = 1;
};

class LedgerTest : public ::testing::TestWithParam<Case> {
 protected:
  // The prior is N(0, I), and each step has |b| <= 1/4.
  static Problem problem() {
    const auto [dimension, model, batch, init_std, ledger_batches] = GetParam();
    const auto kind = model == ModelKind::kLinear ? TargetKind::kNumber : TargetKind::kSign;
    return make_plan({.preparation = kAsItStands,
                      .model = model,
                      .hidden = std::vector<std::uint64_t>(model == ModelKind::kMlp ? 1 : 0, 1),
                      .step = {.eta = 1, .sigma = 0.4, .prior_std = 1, .init_std = init_std},
                      .batch = batch,
                      .clip = 0.1,
                      .ledger_batches = ledger_batches,
                      .times = {12},
                      .score_rows = 1},
                     gaussian_table(200, dimension, kind, 4))
        .problem;
  }

  // psi rewards the half-space that training moves toward, which has half the prior's mass.
  static Estimate mean_term(const Problem& problem, double ledger_share = 1) {
    const auto worker = cpu_backend()->make_worker(problem, {});
    const double weight = largest_gain(problem.schedule);
    return mean_of(kChains, [&](std::size_t chain) {
      const Replay replay(*worker, problem, chain);
      double sum = 0;
      for (std::size_t i = 0; i < problem.dimension; ++i) {
        // Softmax favours its odd weights; a one-unit network, a first layer of its last weight's
        // sign.
        const float odd = GetParam().model == ModelKind::kSoftmax && i % 2 == 0 ? -1 : 1;
        sum += odd * replay.weights[i];
      }
      if (GetParam().model == ModelKind::kMlp)
        sum = (sum - replay.weights.back()) * replay.weights.back();
      const double psi = std::log(sum > 0 ? 1.8 : 0.2);
      return std::exp((psi - ledger_share * replay.last(Quantity::kKlPath)) / weight);
    });
  }
};

INSTANTIATE_TEST_SUITE_P(
    Problems, LedgerTest,
    ::testing::Values(Case{2, ModelKind::kLogistic, 2, 1}, Case{3, ModelKind::kLinear, 16, 1.1},
                      Case{7, ModelKind::kLogistic, 9, 0.95},
                      Case{1, ModelKind::kLogistic, 1, 1, 3}, Case{6, ModelKind::kLinear, 2, 1, 5},
                      Case{4, ModelKind::kSoftmax, 8, 1.05, 4}, Case{5, ModelKind::kMlp, 8, 0.97}),
    [](const auto& one) { return std::to_string(one.param.dimension); });

TEST_P(LedgerTest, MeanIsOneWithUnitGains) { EXPECT_TRUE(within_error(mean_term(problem()), 1)); }

TEST_P(LedgerTest, MeanIsAtMostOneWithOtherGains) {
  Problem tuned = problem();
  const double gamma = tuned.sgld().gamma;
  for (const ScheduleTable& schedule :
       {tuned_by_pilot(*cpu_backend(), tuned, kChains, {}).schedule,
        ScheduleTable{{nelson_weights(gamma, theorem_gain(gamma))}},
        ScheduleTable{{nelson_weights(gamma, 4), nelson_weights(gamma, 1.2)}, 2}}) {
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

// A constant gradient makes every bound a closed form. Plain float32 sums would stall far below it.
TEST(LongLedger, KeepsItsDigitsOverTenMillionSteps) {
  constexpr double kSteps = 1e7;
  constexpr double kGamma = 1e-7;
  const Plan plan = make_plan({.preparation = kAsItStands,
                               .model = ModelKind::kLinear,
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
  const double exact = std::pow(drifted / plan.step.prior_std, 2) / 2;
  EXPECT_GE(result.curves["kl_sharp"][0].mean, exact);
  EXPECT_LE(result.curves["kl_sharp"][0].mean, result.curves["kl_sgld"][0].mean);
}

}  // namespace
}  // namespace shoal::testing
