// Both clocks in one run.
#include <numbers>

#include "support.hpp"

namespace shoal::testing {
namespace {

// Training pulls the weight toward 2, and the test row wants 0. The cap is out of reach.
Plan two_rows(ClockKind clock, std::uint64_t seed = 0, std::uint64_t chains = 20'000) {
  RawTable table = table_of("1,2\n1,0");
  table.test_rows = 1;
  return make_plan({.preparation = kAsItStands,
                    .model = "linear",
                    .loss_cap = 50,
                    .step = {.eta = 0.3, .sigma = 0.2, .lambda = 0.5},
                    .batch = kAllRows,
                    .chains = chains,
                    .times = {0, 2, 6, 30},
                    .clock = clock,
                    .seed = seed,
                    .keep = chains / 27},
                   table);
}

// The gap is (2 x - 2) / 50, and E x = (1 - 0.55^k) 4 / 3.
double exact_difference(double t) {
  return 2.0 / 50 * 4 / 3 * (std::exp(-0.45 * t) - std::pow(0.55, t));
}

TEST(BothClocks, GiveTheCurvesOfEachAloneAndShareDelta) {
  const Result both = run_on_cpu(two_rows(ClockKind::kBoth));
  const Result poisson = run_on_cpu(two_rows(ClockKind::kPoisson));
  const Result discrete = run_on_cpu(two_rows(ClockKind::kDiscrete));
  EXPECT_TRUE(both.samples == poisson.samples);
  for (const std::string name : {"gap", "kl_sgld", "kl_path", "kl_temperature"}) {
    EXPECT_NEAR(both.curves[name][2].mean, poisson.curves[name][2].mean, 1e-12);
    EXPECT_NEAR(both.curves[name + "_discrete"][2].mean, discrete.curves[name][2].mean, 1e-12);
  }
  EXPECT_DOUBLE_EQ(both.delta.chains, poisson.delta.chains / 2);
  EXPECT_EQ(both.chain_steps, poisson.chain_steps + discrete.chain_steps);
}

TEST(BothClocks, TheDifferenceHasItsExactMeanAndATrueStandardError) {
  constexpr int kRuns = 100;
  const Estimate squares = mean_of(kRuns, [](std::size_t seed) {
    const Estimate got =
        run_on_cpu(two_rows(ClockKind::kBoth, seed, 1000)).curves["gap_difference"][1];
    return std::pow((got.mean - exact_difference(2)) / got.standard_error, 2);
  });
  EXPECT_TRUE(within_error(squares, 63.0 / 61));  // the variance of Student's t
}

TEST(BothClocks, TheEnvelopeHasTheExactConstantsOfLeastSquares) {
  const Curves curves = run_on_cpu(two_rows(ClockKind::kBoth)).curves;
  const double limit = 0.04 / (1 - 0.55 * 0.55);
  const double start = 0.04 / (1 - 0.85 * 0.85);
  const double kl = (start / limit - 1 - std::log(start / limit) + 16.0 / 9 / limit) / 2;
  const double first_move = 0.15 * std::sqrt(start) + 0.2 + 0.3 * std::sqrt(start + 4);
  const double factor = std::min(std::sqrt(kl / 2), std::sqrt(2.0 / 50) * first_move / 0.45);
  EXPECT_EQ(curves.column("gap_envelope").kind, ColumnKind::kCertified);
  for (std::size_t time = 0; time < 4; ++time) {
    const double envelope = 4 * factor * std::exp(-0.45 * curves.times[time]);
    EXPECT_NEAR(curves["gap_envelope"][time].mean, envelope, 1e-9 * envelope);
    EXPECT_GT(envelope, exact_difference(curves.times[time]));
  }

  Plan untested = two_rows(ClockKind::kBoth);
  untested.problem.split.test = untested.data.split.test = 0;
  EXPECT_NEAR(run_on_cpu(untested).curves["gap_envelope"][0].mean, 4 * std::sqrt(kl / 2), 1e-9);
}

// A batch of one of the rows x = 1 and x = 3 multiplies a distance by 0.8 or by 0.
TEST(BothClocks, AMiniBatchContractsInRootMeanSquare) {
  RawTable table = table_of("1,1\n3,1\n1,0");
  table.test_rows = 1;
  Settings settings{.preparation = kAsItStands,
                    .model = "linear",
                    .step = {.eta = 0.1, .lambda = 1, .algorithm = "sgd"},
                    .batch = 1,
                    .chains = 64,
                    .times = {0, 1},
                    .clock = ClockKind::kBoth};
  const Estimates envelope = run_on_cpu(make_plan(settings, table)).curves["gap_envelope"];
  EXPECT_NEAR(1 + std::log(envelope[1].mean / envelope[0].mean), std::sqrt(0.32), 1e-9);
  settings.step.eta = 0.3;
  EXPECT_FALSE(run_on_cpu(make_plan(settings, table)).curves.column("gap_envelope").is_given());
}

TEST(BothClocks, GivenConstantsMakeAConditionalEnvelope) {
  for (const auto& [constants, factor] : {std::pair{Constants{.tv_mixing = {2, 0.75}}, 8.0},
                                          {Constants{.w1_mixing = {2, 0.75, 3}}, 24.0}}) {
    const Result result = run_on_cpu(
        make_plan({.constants = constants, .chains = 9, .times = {4}, .clock = ClockKind::kBoth}));
    EXPECT_DOUBLE_EQ(result.curves["gap_envelope"][0].mean, factor / std::numbers::e);
    EXPECT_EQ(result.curves.column("gap_envelope").kind, ColumnKind::kConditional);
  }
}

}  // namespace
}  // namespace shoal::testing
