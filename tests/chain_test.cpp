// What chains do, against closed forms and against plain double-precision code.
#include <algorithm>
#include <numeric>

#include "data/synthetic.hpp"
#include "run/agreement.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

// F = x^2 / 2.
Settings parabola(const StepSettings& step, std::vector<double> times) {
  return {.preparation = kAsItStands,
          .model = ModelKind::kLinear,
          .step = step,
          .batch = kAllRows,
          .chains = 200'000,
          .times = std::move(times)};
}

TEST(Chain, NoiseScalesWithTheRootOfTheStep) {
  const auto variance = [](float noise_factor) {
    Plan plan = make_plan(parabola({.eta = 0.1, .beta = 4, .lambda = 1e-7, .init_std = 1}, {150}),
                          table_of("1,0"));
    std::get<Sgld>(plan.problem.algorithm).sigma *= noise_factor;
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
  Plan plan = make_plan({.preparation = kAsItStands, .chains = 40, .times = {0}},
                        table_of("1,no\n2,no\n3,no\n4,yes\n"));
  std::get<Sgld>(plan.problem.algorithm).start_std = 0;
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
    const Problem problem = probe_problem({ModelKind::kLogistic, dimension, 9});
    constexpr std::size_t kChains = 5000;
    std::vector<float> together(kChains * dimension * problem.times());
    simulate(*cpu_backend(3), problem, {0, kChains, together.data(), kChains * dimension});
    const auto worker = cpu_backend()->make_worker(problem);
    for (const std::size_t chain : {0, 1, 17, 4095, 4096, 4999}) {
      const Replay alone(*worker, problem, chain);
      for (std::size_t i = 0; i < alone.weights.size(); ++i) {
        const std::size_t time = i / dimension;
        ASSERT_EQ(alone.weights[i], together[(time * kChains + chain) * dimension + i % dimension]);
      }
    }
  }
}

// The definitions of the measured columns, in double precision.
struct Oracle {
  const Problem& problem;
  ModelKind model;

  [[nodiscard]] double score(std::size_t row, const std::vector<double>& x) const {
    const float* features = &problem.matrix->features[row * row_stride(problem.dimension)];
    return std::inner_product(x.begin(), x.end(), features, 0.0);
  }
  [[nodiscard]] double loss(std::size_t row, const std::vector<double>& x) const {
    const double y = problem.matrix->targets[row];
    return model == ModelKind::kLinear ? std::pow(score(row, x) - y, 2) / 2
                                       : std::log1p(std::exp(-y * score(row, x)));
  }
  [[nodiscard]] double risk(RowRange rows, const std::vector<double>& x) const {
    return mean_of(rows.count,
                   [&](std::size_t i) {
                     const std::size_t row = rows.first + i;
                     if (model == ModelKind::kLinear) return std::min(loss(row, x), 0.7) / 0.7;
                     return static_cast<double>((score(row, x) > 0) !=
                                                (problem.matrix->targets[row] > 0));
                   })
        .mean;
  }
  [[nodiscard]] double training_loss(const std::vector<double>& x) const {
    const std::size_t rows = problem.split.training_rows().count;
    return mean_of(rows, [&](std::size_t row) { return loss(row, x); }).mean;
  }
  [[nodiscard]] std::vector<double> gradient(const std::vector<double>& x) const {
    std::vector<double> slopes;
    for (std::size_t i = 0; i < x.size(); ++i) {
      auto above = x;
      auto below = x;
      above[i] += 1e-5;
      below[i] -= 1e-5;
      slopes.push_back((training_loss(above) - training_loss(below)) / 2e-5);
    }
    return slopes;
  }
};

class AgainstOracle : public ::testing::TestWithParam<std::tuple<int, std::uint32_t>> {
 protected:
  static ModelKind model() { return static_cast<ModelKind>(std::get<0>(GetParam())); }
  static std::uint32_t dimension() { return std::get<1>(GetParam()); }

  static Plan plan(std::uint64_t batch, std::uint64_t score_rows) {
    const bool linear = model() == ModelKind::kLinear;
    Settings settings{.model = model(),
                      .step = {.eta = 0.1, .sigma = 0.01, .prior_std = 1},
                      .batch = batch,
                      .chains = 50'000,
                      .times = {0, 1},
                      .clock = ClockKind::kDiscrete,
                      .score_rows = score_rows};
    if (linear) settings.loss_cap = 0.7;
    const auto kind = linear ? TargetKind::kNumber : TargetKind::kSign;
    return make_plan(settings, gaussian_table(203, dimension() - 1, kind, 9));
  }
};

INSTANTIATE_TEST_SUITE_P(ModelsAndWidths, AgainstOracle,
                         ::testing::Combine(::testing::Range(0, 2),
                                            ::testing::Values(1, 2, 3, 5, 16, 17, 50)));

TEST_P(AgainstOracle, MeasuresAndStepsAsDefinedOnEveryTarget) {
  const Plan full = plan(kAllRows, kAllRows);
  const Oracle oracle{full.problem, model()};
  Problem idle = full.problem;  // the same noise, and no gradient
  std::get<Sgld>(idle.algorithm).drift = 0;
  for (const cpu::Target* target : cpu::supported_targets()) {
    SCOPED_TRACE(target->name);
    const auto backend = cpu::open_backend(*target, 1);
    const Replay chain(*backend->make_worker(full.problem), full.problem, 3);
    const Replay drifting(*backend->make_worker(idle), idle, 3);
    const std::vector<double> x(chain.weights.begin(), chain.weights.begin() + dimension());
    const auto g = oracle.gradient(x);
    const auto expect = [&](Quantity quantity, double exact) {
      EXPECT_NEAR(estimate(chain.tally[0], quantity).mean, exact, 1e-5 * exact);
    };
    expect(Quantity::kGradSq, std::inner_product(g.begin(), g.end(), g.begin(), 0.0));
    expect(Quantity::kTrainLoss, oracle.training_loss(x));
    expect(Quantity::kTrainRisk, oracle.risk(full.data.split.certified_rows(), x));
    expect(Quantity::kTestRisk, oracle.risk(full.data.split.test_rows(), x));
    for (std::size_t i = 0; i < dimension(); ++i) {
      EXPECT_NEAR(chain.weights[dimension() + i] - drifting.weights[dimension() + i], -0.1 * g[i],
                  2e-6);
    }
  }
}

TEST_P(AgainstOracle, SampledRowsHaveTheMeansOfAllRows) {
  const Result full = run_on_cpu(plan(kAllRows, kAllRows));
  const Result sampled = run_on_cpu(plan(11, 9));
  for (const char* name : {"train_loss", "train_risk", "test_risk", "gap"}) {
    EXPECT_TRUE(within_error(sampled.curves[name][0], full.curves[name][0].mean)) << name;
  }
  // The first step's start and noise are the same, so the weights differ by the batch's error.
  const std::size_t kept = full.samples.size() / 2 / dimension();
  const auto pull = [&](std::size_t chain) {
    double sum = 0;
    for (std::size_t i = chain * dimension(); i < (chain + 1) * dimension(); ++i) {
      const std::size_t after = kept * dimension() + i;
      sum += (sampled.samples[after] - full.samples[after]) * (full.samples[i] + 1);
    }
    return sum;
  };
  EXPECT_TRUE(within_error(mean_of(kept, pull), 0));
}

}  // namespace
}  // namespace shoal::testing
