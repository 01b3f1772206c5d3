// --ledger-batches. The ledger's identity for it is in ledger_test.cpp.
#include <numbers>

#include "support.hpp"

namespace shoal::testing {
namespace {

TEST(Mixture, LeavesTheChainsAsTheyWereAndTightensEveryBound) {
  Settings settings{.chains = 4000, .times = {150}};
  const Result plain = run_on_cpu(make_plan(settings));
  settings.ledger_batches = 8;
  const Result mixed = run_on_cpu(make_plan(settings));
  for (std::size_t i = 0; i < plain.samples.size(); ++i)
    ASSERT_NEAR(mixed.samples[i], plain.samples[i], 1e-5);
  EXPECT_TRUE(mixed.estimates_from_four_batches);
  for (const char* name : {"kl_sgld", "kl_sharp", "kl_path"}) {
    EXPECT_LT(mixed.curves[name][0].mean, 0.9 * plain.curves[name][0].mean) << name;
  }
  EXPECT_LT(mixed.curves["certificate"][0].mean, plain.curves["certificate"][0].mean);
}

// The gradient is -1 or +1 whatever the weight, so a step's b is +-size with even odds.
Result one_step(double size, std::uint64_t batches) {
  return run_on_cpu(make_plan({.preparation = kAsItStands,
                               .model = "linear",
                               .step = {.eta = size, .sigma = 1, .lambda = 0.1 / size},
                               .batch = 1,
                               .clip = 1,
                               .ledger_batches = batches,
                               .chains = 1'000'000,
                               .times = {1},
                               .clock = ClockKind::kDiscrete,
                               .keep = 0},
                              table_of("1,1e9\n1,-1e9")));
}

// The KL from the even mixture of N(+-size, 1) to N(0, 1).
double exact_step_kl(double size) {
  double kl = 0;
  for (int i = -10'000; i < 10'000; ++i) {
    const double x = i * 1e-3;
    const double ratio = std::exp(-size * size / 2) * std::cosh(size * x);
    kl += 1e-3 * std::exp(-x * x / 2) / std::sqrt(2 * std::numbers::pi) * ratio * std::log(ratio);
  }
  return kl;
}

TEST(Mixture, OneStepMeetsItsClosedForms) {
  constexpr double kSize = 0.4;
  const Result result = one_step(kSize, 4);
  // b1 - b2 and b3 - b4 are each +-2 size half the time, and otherwise 0.
  const double four_batches = (std::cosh(4 * kSize * kSize) - 1) / 4;
  EXPECT_TRUE(within_error(result.curves["kl_sharp"][0], four_batches));
  EXPECT_GT(four_batches, exact_step_kl(kSize));

  double above = kSize * kSize / 2;
  for (const std::uint64_t batches : {2, 16}) {
    const Estimate path = one_step(kSize, batches).curves["kl_path"][0];
    EXPECT_LT(path.mean + kStandardErrors * path.standard_error, above);
    EXPECT_GT(path.mean - kStandardErrors * path.standard_error, exact_step_kl(kSize));
    above = path.mean;
  }
}

TEST(Mixture, ThePilotDropsTheFourBatchFormWhereItExplodes) {
  const Result result = one_step(5, 4);
  EXPECT_FALSE(result.estimates_from_four_batches);
  EXPECT_NEAR(result.curves["kl_sharp"][0].mean, 12.5, 1e-4);
  EXPECT_EQ(result.diverged, 0U);
}

}  // namespace
}  // namespace shoal::testing
