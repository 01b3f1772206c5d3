// What chains do, against closed forms.
#include <algorithm>
#include <numeric>

#include "data/synthetic.hpp"
#include "engine/agreement.hpp"
#include "stats/clock_table.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

// F = x^2 / 2.
Settings parabola(const StepSettings& step, std::vector<double> times) {
  return {.preparation = kAsItStands,
          .model = "linear",
          .step = step,
          .batch = kAllRows,
          .chains = 200'000,
          .times = std::move(times)};
}

TEST(Chain, NoiseScalesWithTheRootOfTheStep) {
  const auto variance = [](float noise_factor) {
    Plan plan = make_plan(parabola({.eta = 0.1, .beta = 4, .lambda = 0, .init_std = 1}, {150}),
                          table_of("1,0"));
    plan.problem.step.sigma *= noise_factor;
    plan.problem.step.eta *= noise_factor;
    return run_on_cpu(plan).curves["grad_sq"][0];
  };
  EXPECT_TRUE(within_error(variance(1), 0.263158));
  EXPECT_FALSE(within_error(variance(1.05F), 0.263158));
}

TEST(Chain, DoublingEveryRowLeavesTheFullBatchChainsAsTheyWere) {
  const std::string rows = "1,2,0.5\n-1,0.5,1\n0.3,-1,-2\n";
  const Settings settings = parabola({.eta = 0.1, .beta = 4, .prior_std = 1}, {20});
  const Result once = run_on_cpu(make_plan(settings, table_of(rows)));
  const Result twice = run_on_cpu(make_plan(settings, table_of(rows + rows)));
  for (std::size_t i = 0; i < once.samples.size(); ++i) {
    ASSERT_NEAR(once.samples[i], twice.samples[i], 1e-5);
  }
  EXPECT_NEAR(once.curves["kl_sgld"][0].mean, twice.curves["kl_sgld"][0].mean, 1e-5);
}

// In float32, 1 - 4.4e-8 is 1 - 6e-8, with which a chain would shrink a third too fast.
TEST(Chain, DecaysAtTheRateThatTheBoundAssumesEvenWhereOneMinusGammaRounds) {
  constexpr double kGamma = 4.4e-8;
  constexpr double kSteps = 1e6;
  constexpr std::size_t kChains = 64;
  Settings settings =
      parabola({.eta = 1, .sigma = 1e-4, .lambda = kGamma, .init_std = 9}, {0, kSteps});
  settings.chains = kChains;
  settings.clock = ClockKind::kDiscrete;
  const auto x = run_on_cpu(make_plan(settings, table_of("0,0"))).samples;
  const auto surprise = [&](double gamma) {
    const double kept = std::pow(1 - gamma, kSteps);
    return mean_of(kChains, [&](std::size_t i) {
      return (x[kChains + i] - kept * x[i]) * std::copysign(1.0, x[i]);
    });
  };
  EXPECT_TRUE(within_error(surprise(kGamma), 0));
  EXPECT_FALSE(within_error(surprise(0x1p-24), 0));
}

TEST(Chain, ATieGoesToTheFirstClass) {
  const Plan plan =
      make_plan({.preparation = kAsItStands, .step = {.init_std = 0}, .chains = 40, .times = {0}},
                table_of("1,no\n2,no\n3,no\n4,yes\n"));

  EXPECT_EQ(run_on_cpu(plan).curves["train_risk"][0].mean, 0.25);
}

TEST(Chain, SumsStayExactPastTwoToTheTwentyFour) {
  const Plan plan = make_plan(parabola({}, {0}), table_of("0,1"));
  const TimeTally tally = simulate(*cpu_backend(), plan.problem, {0, 20'000'001})[0];
  EXPECT_EQ(tally.chains, 20'000'001U);
  EXPECT_EQ(estimate(tally, Quantity::kTrainLoss).mean, 0.5);
}

TEST(Chain, IsTheSameChainWhateverRunsBesideIt) {
  for (const std::uint32_t dimension : {2U, 4U, 21U}) {
    const Problem problem = probe_problem({"logistic", dimension, 9});
    constexpr std::size_t kChains = 5000;
    std::vector<float> together(kChains * dimension * problem.times());
    simulate(*cpu_backend(3), problem, {0, kChains, together.data(), kChains * dimension});
    const auto worker = cpu_backend()->make_worker(problem, {});
    for (const std::size_t chain : {0, 1, 17, 4095, 4096, 4999}) {
      const Replay alone(*worker, problem, chain);
      for (std::size_t i = 0; i < alone.weights.size(); ++i) {
        const std::size_t time = i / dimension;
        ASSERT_EQ(alone.weights[i], together[(time * kChains + chain) * dimension + i % dimension]);
      }
    }
  }
}

// Few, crowded and repeated stops, against a walk that records after every step.
TEST(Chain, RecordsTheSameStatesHoweverCloseItsStopsLie) {
  constexpr std::size_t kChains = 37;
  constexpr std::uint32_t kSteps = 200;
  std::vector<double> every_step(kSteps + 1);
  std::iota(every_step.begin(), every_step.end(), 0);
  for (const cpu::Target* target : cpu::supported_targets()) {
    const auto backend = cpu::open_backend(*target, 1);
    const auto weights = [&](const Problem& problem, Tally& tally) {
      const std::size_t stride = kChains * problem.dimension;
      std::vector<float> samples(stride * problem.times());
      tally = simulate(*backend, problem, {0, kChains, samples.data(), stride});
      return samples;
    };
    for (const auto& [dimension, batch] :
         {std::pair{2U, 1U}, {2U, 2U}, {2U, 7U}, {2U, 9U}, {3U, 1U}, {4U, 8U}, {2U, kAllRows}}) {
      Problem problem = probe_problem({"linear", dimension, batch});
      problem.densities = std::make_shared<DensityTable>();
      Tally tally;
      problem.clock = make_clock(ClockKind::kDiscrete, every_step);
      const auto all = weights(problem, tally);
      problem.clock =
          make_clock(ClockKind::kPoisson, std::vector<double>{0, 0.5, 1, 4, 30, 31, 40, 90, 90.1});
      const auto some = weights(problem, tally);
      const auto setup = problem.host_setup();
      std::vector<std::uint64_t> steps(problem.times());
      for (std::size_t chain = 0; chain < kChains; ++chain) {
        setup.clock.run(Stream<OneLane>(setup.key, {chain}), [&](std::size_t time, auto stop) {
          ASSERT_LE(stop, kSteps);
          steps[time] += stop;
          for (std::size_t i = 0; i < dimension; ++i) {
            ASSERT_EQ(some[(time * kChains + chain) * dimension + i],
                      all[(stop * kChains + chain) * dimension + i])
                << target->name << ", batch " << batch << ", chain " << chain << ", time " << time;
          }
        });
      }
      for (std::size_t time = 0; time < steps.size(); ++time) {
        EXPECT_EQ(tally[time].steps, steps[time]);
      }
    }
  }
}

// A chain alone is tallied by TimeTally::of_chain, and a full pack across its lanes.
TEST(Chain, APacksTallyIsTheSumOfItsChains) {
  constexpr std::uint64_t kChains = 32;
  Problem problem = probe_problem({"logistic", 2, 1});
  problem.densities = std::make_shared<DensityTable>();
  problem.clock = make_clock(ClockKind::kPoisson, std::vector<double>{1, 25, 28, 70});
  for (const cpu::Target* target : cpu::supported_targets()) {
    const auto backend = cpu::open_backend(*target, 1);
    const auto worker = backend->make_worker(problem, {});
    Tally alone;
    for (std::uint64_t chain = 0; chain < kChains; ++chain) {
      merge(alone, Replay(*worker, problem, chain).tally);
    }
    const Tally packed = simulate(*backend, problem, {0, kChains});
    for (std::size_t time = 0; time < packed.size(); ++time) {
      EXPECT_EQ(packed[time].chains, kChains);
      EXPECT_EQ(packed[time].unmoved, alone[time].unmoved);
      for (std::size_t q = 0; q < kQuantities; ++q) {
        const double squares = alone[time].sum_of_squares[q];
        EXPECT_NEAR(packed[time].sum[q], alone[time].sum[q], 1e-12 * std::sqrt(squares));
        EXPECT_NEAR(packed[time].sum_of_squares[q], squares, 1e-12 * squares);
      }
    }
  }
}

}  // namespace
}  // namespace shoal::testing
