// Noisy and plain SGD, the moving prior and the Euler steps of Langevin dynamics, against closed
// forms.
#include <algorithm>
#include <numbers>

#include "custom_models.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

// The gradient is -1 whatever the weight.
Result on_a_slope(const StepSettings& step, const std::vector<double>& times, ClockKind clock) {
  return run_on_cpu(make_plan({.preparation = kAsItStands,
                               .model = "linear",
                               .step = step,
                               .batch = kAllRows,
                               .clip = 1,
                               .chains = 100'000,
                               .times = times,
                               .clock = clock,
                               .keep = 100'000},
                              table_of("1,1e9")));
}

TEST(Laplace, NoiseHasItsLawAndEachStepCostsTheKlOfAShift) {
  for (const double shift : {1e-3, 0.12, 0.13, 3.0}) {
    const Result result = on_a_slope(
        {.eta = shift / 2, .sigma = 0.5, .lambda = 0, .init_std = 0, .noise = NoiseKind::kLaplace},
        {1, 7}, ClockKind::kDiscrete);
    const double exact = 7 * (shift + std::expm1(-shift));
    EXPECT_NEAR(result.curves["kl_noisy"][1].mean, exact, 3e-5 * exact);
    EXPECT_TRUE(within_error(result.curves["kl_path"][1], exact));
    EXPECT_FALSE(result.curves.column("kl_sharp").is_given());
    for (const double edge : {-4.0, -0.3, 0.0, 1.0}) {
      const auto below = [&](std::size_t i) {
        return 2 * result.samples[i] - shift < edge ? 1 : 0;
      };
      const double mass = edge < 0 ? std::exp(edge) / 2 : 1 - std::exp(-edge) / 2;
      EXPECT_TRUE(within_error(mean_of(100'000, below), mass));
    }
  }
}

// Chain and prior are Gaussians of one variance, and there the sharp recursion loses nothing once
// it may use a gain above 1.
TEST(MovingPrior, TheSharpBoundLiesBetweenTheExactKlAndThePlainSum) {
  for (const auto& [lambda, start] : {std::pair{0.0, 0.0}, {0, 2}, {1, 0}, {1, 0.3}, {1, 4}}) {
    SCOPED_TRACE(::testing::PrintToString(std::pair(lambda, start)));
    const Result result = on_a_slope({.eta = 0.1,
                                      .sigma = 0.5,
                                      .lambda = lambda,
                                      .init_std = start,
                                      .prior = PriorKind::kMoving},
                                     {0, 1, 5, 60}, ClockKind::kDiscrete);
    for (std::size_t time = 0; time < 4; ++time) {
      double mean = 0;
      double variance = start * start;
      for (int k = 0; k < result.curves.times[time]; ++k) {
        mean = (1 - 0.1 * lambda) * mean + 0.1;
        variance = std::pow(1 - 0.1 * lambda, 2) * variance + 0.25;
      }
      const double sum = result.curves.times[time] * 0.02;
      const double sharp = result.curves["kl_sharp"][time].mean;
      EXPECT_NEAR(result.curves["kl_noisy"][time].mean, sum, 1e-6 * sum);
      EXPECT_GE(sharp * (1 + 1e-6), time == 0 ? 0 : mean * mean / (2 * variance));
      EXPECT_LE(sharp, sum * (lambda > 0 && time == 3 ? 0.35 : 1 + 1e-6));
    }
  }
}

TEST(MovingPrior, PaysForItselfAtEachTime) {
  const Result result = on_a_slope({.lambda = 0, .init_std = 1}, {1, 2, 3, 4}, ClockKind::kPoisson);
  EXPECT_DOUBLE_EQ(result.delta.prior, 0.7 * 0.05 / 4);
  EXPECT_TRUE(within_error(result.curves["kl_noisy"][3], 4 * 0.05 * 80 / 4));
}

// The SGD case: eta = 0.1, lambda = 0.5 and g = (x - 1) / 2 from N(0, 1), so that after k steps the
// law is N((1 - 0.9^k) / 2, 0.81^k).
struct SgdCase {
  double prior_variance;

  template <class Term>
  static double over_steps(double t, const Term& term) {
    double sum = 0;
    double weight = std::exp(-t);
    for (int k = 0; k < 40; weight *= t / ++k) {
      sum += weight * term((1 - std::pow(0.9, k)) / 2, std::pow(0.81, k));
    }
    return sum;
  }
  static double normal(double x, double mean, double variance) {
    return std::exp(-std::pow(x - mean, 2) / (2 * variance)) /
           std::sqrt(2 * std::numbers::pi * variance);
  }
  static double density(double t, double x) {
    return over_steps(t, [&](double mean, double variance) { return normal(x, mean, variance); });
  }
  template <class Term>
  static double mean_at(double t, const Term& term) {
    double sum = 0;
    for (int i = -700; i < 700; ++i)
      sum += 0.01 * density(t, (i + 0.5) / 100) * term((i + 0.5) / 100);
    return sum;
  }
  [[nodiscard]] double log_ratio(double t, double x) const {
    return std::log(density(t, x) / normal(x, 0, prior_variance));
  }
  [[nodiscard]] std::pair<double, double> hessian_range() const {
    std::vector<double> values;
    for (int t = 0; t <= 20; ++t) {
      for (int x = -160; x <= 160; ++x) {
        const auto at = [&](int shift) { return log_ratio(t / 10.0, x / 20.0 + shift / 100.0); };
        values.push_back((at(1) - 2 * at(0) + at(-1)) * 1e4);
      }
    }
    return {std::ranges::min(values), std::ranges::max(values)};
  }
  // Theorem 7 at T = 2, by the midpoint rule.
  template <class Expansion>
  [[nodiscard]] double bound(const Expansion& expansion) const {
    double sum = std::exp(-0.1) * (1 / prior_variance - 1 + std::log(prior_variance)) / 2;
    for (int i = 0; i < 40; ++i)
      sum += 0.05 * std::exp(-0.05 * (2 - (i + 0.5) / 20)) * expansion((i + 0.5) / 20);
    return sum;
  }
};

Result run_sgd_case(StepSettings step, const Constants& constants) {
  step.eta = 0.1;
  step.lambda = 0.5;
  step.init_std = 1;
  const std::string root = "0.7071067811865476";
  return run_on_cpu(make_plan({.preparation = kAsItStands,
                               .model = "linear",
                               .step = step,
                               .batch = kAllRows,
                               .constants = constants,
                               .chains = 1'000'000,
                               .times = {0, 2}},
                              table_of(root + "," + root)));
}

TEST(PlainSgd, BothBoundsMeetTheirFormulasAndHoldWhereTheirAssumptionsDo) {
  const SgdCase exact{0.5};
  const auto [least, most] = exact.hessian_range();
  EXPECT_NEAR(least, 0.31, 0.02);
  EXPECT_NEAR(most, 1.22, 0.02);
  EXPECT_LT(SgdCase{0.9}.hessian_range().first, 0);
  const double kl = SgdCase::mean_at(2, [&](double x) { return exact.log_ratio(2, x); });
  EXPECT_NEAR(kl, 0.0375, 1e-4);
  const double h = most;
  const double c = std::abs(exact.log_ratio(2, 1e-4) - exact.log_ratio(2, -1e-4)) / 2e-4;

  const Result result =
      run_sgd_case({.prior_std = std::sqrt(0.5), .algorithm = "sgd"}, {.sgd = {h, c}});
  const double theorem = exact.bound([&](double t) {
    return 0.1 * SgdCase::mean_at(t, [&](double x) {
             const double g = std::abs(x - 1) / 2;
             return g * (h * std::abs(x) + c) + 0.1 * h * (g * g + 0.25 * x * x);
           });
  });
  const double noise = 0.5 * (1 - 0.95 * 0.95);
  const double proposition = exact.bound([&](double t) {
    const auto root = [&](double added, const auto& term) {
      return std::sqrt(added + SgdCase::mean_at(t, [&](double x) { return std::pow(term(x), 2); }));
    };
    return root(noise, [](double x) { return 0.05 * (x - 1); }) *
           (h / 2 * root(noise, [](double x) { return 0.95 * x; }) +
            h / 2 * root(0, [](double x) { return 0.9 * x + 0.05; }) + c);
  });
  EXPECT_TRUE(within_error(result.curves["kl_sgd"][1], theorem));
  EXPECT_TRUE(within_error(result.curves["kl_wasserstein"][1], proposition));
  EXPECT_GT(std::min(theorem, proposition), kl);
  for (const char* name : {"kl_sgd", "kl_wasserstein", "gap_bound"}) {
    EXPECT_EQ(result.curves.column(name).kind, ColumnKind::kConditional);
  }
  EXPECT_FALSE(result.curves.column("certificate").is_given());
}

// With c1 = 0 the expansion term is eta c2 times the root of E |g|^2.
TEST(Sgld, TheWassersteinBoundLeavesTheSharedNoiseOut) {
  const double noise = 0.5 * (1 - 0.95 * 0.95);
  const Result result = run_sgd_case({.sigma = std::sqrt(noise)}, {.wasserstein = {0, 3}});
  const double exact = SgdCase{0.5}.bound([&](double t) {
    return 0.3 * std::sqrt(SgdCase::over_steps(t, [&](double mean, double kept) {
             return (kept + noise * (1 - kept) / 0.19 + std::pow(mean - 1, 2)) / 4;
           }));
  });
  EXPECT_TRUE(within_error(result.curves["kl_wasserstein"][1], exact));
}

struct Corrugated : CustomLogistic {
  static float loss(Weights w, Features /*x*/, float /*y*/) {
    return (1 + std::sin(40 * w[0])) / 2;
  }
  static void add_gradient(Weights w, Features /*x*/, float /*y*/, Gradient sum) {
    sum[0] += 20 * std::cos(40 * w[0]);
  }
};

// A Gaussian of the chains' second moment is no farther from N(0, 1) than they are.
TEST(Langevin, EulerStepsBreakTheTemperatureBoundAndMetropolisKeepsIt) {
  const auto own = CustomModel::of<Corrugated>("corrugated", nullptr);
  for (const std::string algorithm : {"sgld", "mala"}) {
    const Result result = run_on_cpu(make_plan(
        {.preparation = kAsItStands,
         .custom = &own,
         .step = {.eta = 0.1, .beta = 1, .lambda = 1, .init_std = 1, .algorithm = algorithm},
         .batch = kAllRows,
         .chains = 40'000,
         .times = {100},
         .clock = ClockKind::kDiscrete},
        table_of("1,0")));
    const Estimate moment = result.curves["weight_sq"][0];
    const Estimate kl{(moment.mean - 1 - std::log(moment.mean)) / 2, moment.standard_error / 2};
    const Column& bound = result.curves.column("kl_temperature");
    EXPECT_LT(bound.values[0].mean, 0.5);
    if (algorithm == "sgld") {
      EXPECT_TRUE(within_error(kl, 4.07));
      EXPECT_EQ(bound.kind, ColumnKind::kConditional);
      EXPECT_GT(result.curves["kl_sharp"][0].mean, kl.mean);
    } else {
      EXPECT_LT(kl.mean, bound.values[0].mean);
      EXPECT_EQ(bound.kind, ColumnKind::kEstimated);
    }
  }
}

// F = x^2 / 2, so that the variance follows v' = (1 - gamma - eta)^2 v + sigma^2.
TEST(Langevin, TheTemperatureBoundsAndTheEarlierOnesMeetTheirFormulas) {
  Settings settings{.preparation = kAsItStands,
                    .model = "linear",
                    .step = {.eta = 0.1, .beta = 4, .lambda = 0.5, .init_std = 1},
                    .batch = kAllRows,
                    .chains = 200'000,
                    .times = {200},
                    .clock = ClockKind::kDiscrete};
  const Curves curves = run_on_cpu(make_plan(settings, table_of("1,0\n1,0"))).curves;
  const double start_kl = (2 - 1 - std::log(2)) / 2;
  const double variance = 0.05 / (1 - 0.85 * 0.85);
  EXPECT_TRUE(within_error(curves["kl_untrained"][0], start_kl + 2));
  EXPECT_TRUE(within_error(curves["kl_temperature"][0], start_kl + 2 * (1 - variance)));
  EXPECT_NEAR(curves["order_mou"][0].mean, std::sqrt(4.0 / 2 * variance / 0.5), 0.005);
  EXPECT_FALSE(curves.column("order_futami").is_given());

  settings.model = "logistic";
  settings.loss_bound = 0.5;
  settings.chains = 100;
  const Curves bounded = run_on_cpu(make_plan(settings, table_of("3,a\n1,b"))).curves;
  EXPECT_DOUBLE_EQ(bounded["order_harel"][0].mean, 1);
  EXPECT_DOUBLE_EQ(bounded["order_li"][0].mean, std::exp(8) * 2 / 2 * 2 * 3 / std::sqrt(0.5));
  EXPECT_DOUBLE_EQ(bounded["order_futami"][0].mean, std::exp(8) * bounded["order_mou"][0].mean);
}

// Small steps on a slope approach the density exp(beta x) on the box.
TEST(Langevin, ReflectedStepsStayInTheBoxAndApproachTheGibbsLaw) {
  const Result result =
      on_a_slope({.eta = 0.004, .beta = 2, .box = 1}, {0, 1500}, ClockKind::kPoisson);
  EXPECT_LE(std::ranges::max(result.samples), 1);
  EXPECT_GE(std::ranges::min(result.samples), -1);
  EXPECT_TRUE(within_error(result.curves["weight_sq"][0], 1.0 / 3));
  const Estimate mean =
      mean_of(100'000, [&](std::size_t i) { return result.samples[100'000 + i]; });
  EXPECT_TRUE(within_error(mean, 1 / std::tanh(2) - 0.5));
}

TEST(Box, FoldsAnyOvershootAndLeavesTheInsideAlone) {
  for (const auto& [x, folded] : {std::pair{0.3F, 0.3F},
                                  {-1.5F, -1.5F},
                                  {2.0F, 1.0F},
                                  {-4.0F, 1.0F},
                                  {5.0F, -1.0F},
                                  {-6.25F, -0.25F},
                                  {601.75F, 1.25F}}) {
    EXPECT_EQ(fold_into_box(x, 1.5F), folded) << x;
  }
  EXPECT_TRUE(std::isnan(fold_into_box(INFINITY, 1.5F)));
}

}  // namespace
}  // namespace shoal::testing
