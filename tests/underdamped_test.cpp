// Chains with momentum, and the samplers' diagnostics, against least squares' Gaussian laws.
#include <gmock/gmock.h>

#include "analysis/least_squares.hpp"
#include "data/synthetic.hpp"
#include "stats/annealing.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

struct GaussianGibbs {
  double kl = 0;
  double log_evidence = 0;
};

GaussianGibbs gaussian_gibbs(const Plan& plan) {
  const LeastSquares model = least_squares_of(plan.problem);
  const double beta = plan.step().beta;
  const double variance = std::pow(plan.step().prior_std, 2);
  GaussianGibbs law;
  for (const double residual : model.residuals) {
    law.log_evidence -=
        beta * residual * residual / 2 / static_cast<double>(model.residuals.size());
  }
  for (std::size_t i = 0; i < model.pull.size(); ++i) {
    const double narrowing = 1 + beta * variance * model.hessian.values[i];
    const double mean = beta * model.pull[i] * variance / narrowing;
    law.kl += (1 / narrowing - 1 + std::log(narrowing) + mean * mean / variance) / 2;
    law.log_evidence += (beta * model.pull[i] * mean - std::log(narrowing)) / 2;
  }
  return law;
}

Settings ramp_on_least_squares(std::uint64_t steps, const char* algorithm = "underdamped") {
  return {
      .synthetic = SyntheticLaw::kLinear,
      .preparation = {.prior_fraction = 0, .test_fraction = 0, .standardize = false, .rows = 60},
      .step = {.beta = 200, .prior_std = 0.7, .algorithm = algorithm, .anneal = steps},
      .chains = 1024,
      .points = 3,
      .clock = ClockKind::kDiscrete};
}

bool has_finding(const Result& result, std::string_view kind) {
  return std::ranges::count(result.findings, kind, &Finding::kind) > 0;
}

TEST(Underdamped, ASlowRampsLedgerIsWithinATenthOfTheExactKlAtAnyScaleOfTheFeatures) {
  for (const double divisor : {0.1, 1.0, 10.0}) {
    Settings settings = ramp_on_least_squares(1500);
    settings.preparation.divisor = divisor;
    const Plan plan = make_plan(settings);
    const Result result = run_on_cpu(plan);
    const GaussianGibbs exact = gaussian_gibbs(plan);
    EXPECT_NEAR(result.curves["kl_path"][2].mean, exact.kl, 0.1 * exact.kl) << divisor;
    EXPECT_TRUE(within_error(result.curves["log_evidence"][2], exact.log_evidence)) << divisor;
    for (const char* kind : {"heat", "fast_ramp", "unmixed"}) {
      EXPECT_FALSE(has_finding(result, kind)) << kind << divisor;
    }
  }
}

TEST(Underdamped, ChoosesItsOwnRampAndABetaThatNoCertifiedRowShapes) {
  RawTable table = gaussian_table(200, 2, TargetKind::kSign, 1);
  for (std::uint32_t row = 0; row < 200; ++row)
    table.groups.push_back(row < 100 ? row : 100 + (row - 100) / 5);
  const Plan plan = make_plan({.step = {.algorithm = "underdamped"}}, table);
  EXPECT_EQ(plan.step().beta, plan.data.draws.certified);
  EXPECT_LT(plan.data.draws.certified, plan.data.split.certified);
  EXPECT_EQ(plan.step().anneal, plan.times.back());
  EXPECT_EQ(plan.problem.batch, kAllRows);
  EXPECT_EQ(make_plan({.step = {.algorithm = "underdamped"}, .time = 70}, table).step().anneal,
            70U);
}

TEST(Underdamped, ThePilotSlowsDownForTheNoiseOfBatches) {
  Settings settings = ramp_on_least_squares(400);
  settings.chains = 256;
  const float full = run_on_cpu(make_plan(settings)).step_sizes.entries.back();
  settings.batch = 8;
  const Result result = run_on_cpu(make_plan(settings));
  EXPECT_LT(result.step_sizes.entries.back(), full / 2);
  EXPECT_LT(result.curves["step_heat"][2].mean, result.curves["kl_path"][2].mean / 2);
  EXPECT_LT(result.curves["train_loss"][2].mean, result.curves["train_loss"][0].mean / 4);
}

TEST(SamplerDiagnostics, TheEvidenceHoldsOnThePoissonClockAndForMala) {
  for (const char* algorithm : {"underdamped", "mala"}) {
    Settings settings = ramp_on_least_squares(1000, algorithm);
    settings.clock = ClockKind::kPoisson;
    const Plan plan = make_plan(settings);
    EXPECT_TRUE(
        within_error(run_on_cpu(plan).curves["log_evidence"][2], gaussian_gibbs(plan).log_evidence))
        << algorithm;
  }
}

// The mean work, less the exact free energy, is what the ramp really wasted.
TEST(SamplerDiagnostics, TheWasteIsWhatTheWorkExceedsTheEvidenceBy) {
  const Plan plan = make_plan(ramp_on_least_squares(300));
  const Curves curves = run_on_cpu(plan).curves;
  const double wasted = curves["kl_path"][2].mean +
                        plan.step().beta * curves["train_loss"][2].mean +
                        gaussian_gibbs(plan).log_evidence;
  EXPECT_GT(wasted, 1);
  EXPECT_NEAR(curves["ramp_waste"][2].mean / wasted, 1, 0.35);
}

TEST(SamplerDiagnostics, EachFaultGetsItsFinding) {
  const auto run_with = [](const StepSettings& step) {
    return run_on_cpu(make_plan({.step = step, .chains = 1024, .points = 2}));
  };
  const Result hot =
      run_with({.eta = 0.3, .prior_std = 0.5, .algorithm = "underdamped", .anneal = 200});
  EXPECT_TRUE(has_finding(hot, "heat"));
  const Result cool = run_with({.prior_std = 0.5, .algorithm = "underdamped", .anneal = 200});
  EXPECT_NEAR(hot.curves["step_heat"][1].mean /
                  (hot.curves["kl_path"][1].mean - cool.curves["kl_path"][1].mean),
              1, 0.25);
  EXPECT_TRUE(has_finding(
      run_with({.prior_std = 0.5, .algorithm = "underdamped", .anneal = 200, .pace = 4}), "heat"));
  const Result hasty = run_with({.beta = 100, .prior_std = 0.5, .algorithm = "mala", .anneal = 10});
  EXPECT_TRUE(has_finding(hasty, "fast_ramp"));
  const Result slow =
      run_with({.eta = 0.005, .prior_std = 0.5, .algorithm = "underdamped", .anneal = 60});
  EXPECT_TRUE(has_finding(slow, "unmixed"));
  EXPECT_FALSE(has_finding(slow, "heat"));
}

TEST(SamplerDiagnostics, WhatCannotBeKnownIsWithheld) {
  Settings settings = ramp_on_least_squares(20);
  settings.chains = 1;
  Curves curves = run_on_cpu(make_plan(settings)).curves;
  EXPECT_TRUE(curves.column("log_evidence").is_given());
  EXPECT_THAT(curves.column("ramp_waste").note, ::testing::HasSubstr("needs 4 kept chains"));
  EXPECT_THAT(curves.column("nested_rhat").note, ::testing::HasSubstr("needs 64 chains"));
  settings.clip = 0.1;
  curves = run_on_cpu(make_plan(settings)).curves;
  EXPECT_THAT(curves.column("step_heat").note, ::testing::HasSubstr("clipped"));
}

TEST(SamplerDiagnostics, StatisticsMeetTheirWorkedCases) {
  // Group means 2 and 6, and a variance of 2 within each.
  EXPECT_DOUBLE_EQ(nested_rhat(std::vector{1.0, 3.0, 5.0, 7.0}, 2), std::sqrt(1 + 8.0 / 2));
  const Estimate far_apart = log_evidence(std::vector{5000.0, 3000.0});
  EXPECT_DOUBLE_EQ(far_apart.mean, -3000 - std::log(2));
  EXPECT_DOUBLE_EQ(far_apart.standard_error, 1000);
  EXPECT_DOUBLE_EQ(dissipation(std::vector{5000.0, 3000.0}).mean, 1e6);
  // One stuck chain adds its share to the mean work, and not its square.
  std::vector<double> one_stuck(20);
  one_stuck[0] = 100;
  EXPECT_DOUBLE_EQ(dissipation(one_stuck).mean, 5 + std::log(0.95));
}

}  // namespace
}  // namespace shoal::testing
