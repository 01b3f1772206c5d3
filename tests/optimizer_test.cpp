// Momentum, Adam and endpoint noise, against their recursions in double precision.
#include <gmock/gmock.h>

#include "oracle.hpp"

namespace shoal::testing {
namespace {

using ::testing::HasSubstr;

// The one row is (1) with the target 2, so the gradient is x - 2.
Plan on_one_row(const StepSettings& step, std::uint64_t ledger_batches = 1) {
  return make_plan({.preparation = kAsItStands,
                    .model = "linear",
                    .step = step,
                    .batch = 1,
                    .ledger_batches = ledger_batches,
                    .chains = 20'000,
                    .times = {0, 9},
                    .clock = ClockKind::kDiscrete},
                   table_of("x,y\n1,2\n"));
}

TEST(Optimizers, FollowTheirRecursionsWithAndWithoutNoise) {
  constexpr double kEta = 0.2;
  for (const auto& [algorithm, batches] : {std::pair{"sgd", 1}, {"sgld", 1}, {"sgld", 3}}) {
    for (const Optimizer optimizer : {Optimizer::kMomentum, Optimizer::kAdam}) {
      const Plan plan = on_one_row({.eta = kEta,
                                    .sigma = 0.3,
                                    .lambda = 0.5,
                                    .algorithm = algorithm,
                                    .optimizer = optimizer,
                                    .momentum = 0.7},
                                   batches);
      const Replay chain(*cpu_backend()->make_worker(plan.problem, {}), plan.problem, 5);
      const PhiloxKey key = PhiloxKey::from_seed(0);
      const double sigma = plan.step().noise() ? 0.3 : 0;
      double x = chain.weights[0];
      double mean = 0;
      double square = 0;
      double ledger = 0;
      for (std::uint32_t k = 1; k <= 9; ++k) {
        mean = 0.7 * mean + 0.3 * (x - 2);
        square = 0.999 * square + 0.001 * (x - 2) * (x - 2);
        const double adam =
            mean / (1 - std::pow(0.7, k)) / (std::sqrt(square / (1 - std::pow(0.999, k))) + 1e-8);
        const double move = -kEta * (optimizer == Optimizer::kAdam ? adam : mean);
        const auto words = Stream<OneLane>(key, {5}).words(Purpose::kNoise, k - 1, 0);
        const double xi = normal_pair(words[0], words[1])[0];
        x = 0.9 * x + move + sigma * xi;
        if (sigma > 0) ledger += move / sigma * (move / sigma / 2 + xi);
      }
      EXPECT_NEAR(chain.weights[1], x, 2e-4) << algorithm << batches;
      EXPECT_NEAR(chain.last(Quantity::kKlPath), ledger, 2e-3) << algorithm << batches;
    }
  }
}

TEST(Optimizers, EachBoundThatNoLongerHoldsIsWithheldWithItsReason) {
  Settings settings{.step = {.optimizer = Optimizer::kMomentum}, .chains = 64, .times = {0, 20}};
  Curves curves = run_on_cpu(make_plan(settings)).curves;
  for (const char* name : {"certificate", "kl_sharp", "kl_sgld", "kl_uniform"}) {
    EXPECT_TRUE(curves.column(name).is_given()) << name;
  }
  for (const char* name : {"kl_temperature", "kl_untrained", "kl_wasserstein", "order_mou"}) {
    EXPECT_FALSE(curves.column(name).is_given()) << name;
    EXPECT_THAT(curves.column(name).note, HasSubstr("optimizer")) << name;
  }
  settings.step.optimizer = Optimizer::kAdam;
  EXPECT_THAT(run_on_cpu(make_plan(settings)).curves.column("kl_uniform").note, HasSubstr("Adam"));
  settings.step.algorithm = "sgd";
  EXPECT_THAT(run_on_cpu(make_plan(settings)).curves.column("certificate").note,
              HasSubstr("--endpoint-noise"));
  settings.step = {.algorithm = "sgd", .endpoint_noise = 0.1};
  curves = run_on_cpu(make_plan(settings)).curves;
  EXPECT_TRUE(curves.column("certificate").is_given());
  EXPECT_THAT(curves.column("kl_sgd").note, HasSubstr("--endpoint-noise"));
}

// From a point, gradient descent stays one, so the noise alone makes the law and Z's mean is its
// KL.
TEST(EndpointNoise, GivesTheExactKlOfAShiftedGaussian) {
  const Curves curves =
      run_on_cpu(
          on_one_row(
              {.eta = 0.1, .lambda = 0, .init_std = 0, .algorithm = "sgd", .endpoint_noise = 0.5}))
          .curves;
  const double end = 2 * (1 - std::pow(0.9, 9));
  EXPECT_TRUE(within_error(curves["kl_path"][1], end * end / 0.25 / 2));
  EXPECT_TRUE(within_error(curves["kl_gaussian"][1], end * end / 0.25 / 2));
  EXPECT_TRUE(within_error(curves["weight_sq"][1], end * end + 0.25));
  EXPECT_EQ(curves["kl_path"][0].mean, 0);
}

TEST(EndpointNoise, TheModelThatIsKeptIsTheOneThatWasScored) {
  for (const char* model : {"logistic", "softmax"}) {
    const Plan plan = make_plan({.model = model,
                                 .step = {.lambda = 0, .algorithm = "sgd", .endpoint_noise = 1},
                                 .chains = 1,
                                 .times = {30}});
    const Result result = run_on_cpu(plan);
    const std::vector<double> kept(result.samples.begin(), result.samples.end());
    EXPECT_NEAR(result.at_best("train_risk"),
                Oracle{&plan}.risk(plan.data.split.certified_rows(), kept), 1e-6);
    EXPECT_GT(result.at_best("weight_sq"), 0.5 * plan.problem.dimension);
  }
}

}  // namespace
}  // namespace shoal::testing
