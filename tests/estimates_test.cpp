// The estimates of the true KL, where it is known.
#include <gmock/gmock.h>

#include <numbers>

#include "support.hpp"

namespace shoal::testing {
namespace {

using ::testing::HasSubstr;

// One row of zeros, so that the gradient is zero and the chains keep the prior's law.
Result without_gradient(std::size_t parameters, Settings settings) {
  std::string row;
  for (std::size_t i = 0; i < parameters; ++i) row += "0,";
  settings.preparation = kAsItStands;
  settings.model = "linear";
  settings.batch = kAllRows;
  if (settings.times.empty()) settings.times = {3};
  return run_on_cpu(make_plan(settings, table_of(row + "0\n")));
}

// The loss is (x - 1)^2 / 2.
Result on_a_parabola(Settings settings) {
  settings.preparation = kAsItStands;
  settings.model = "linear";
  settings.batch = kAllRows;
  return run_on_cpu(make_plan(settings, table_of("1,1\n")));
}

// Over many seeds, the errors in units of their own standard errors have mean 0, and a mean square
// that is at most 1 and not far below.
template <class Run>
void expect_honest_error_bar(const char* name, double exact, const Run& run) {
  constexpr std::size_t kSeeds = 60;
  std::vector<double> errors;
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    const Estimate got = run(seed).curves[name].back();
    errors.push_back((got.mean - exact) / got.standard_error);
  }
  EXPECT_TRUE(within_error(mean_of(kSeeds, [&](std::size_t i) { return errors[i]; }), 0)) << name;
  const double squares = mean_of(kSeeds, [&](std::size_t i) { return errors[i] * errors[i]; }).mean;
  EXPECT_LT(squares, 1 + kStandardErrors * std::sqrt(2.0 / kSeeds)) << name;
  EXPECT_GT(squares, 0.25) << name;
}

TEST(KlGaussian, IsZeroWithNoGradientAtAHundredParameters) {
  const Estimate got = without_gradient(100, {.chains = 10'000}).curves["kl_gaussian"][0];
  EXPECT_TRUE(within_error(got, 0));
  EXPECT_LT(got.standard_error, 0.01);  // and its plug-in value would be 0.26
}

TEST(KlGaussian, HasAnHonestErrorBarInItsFullAndDiagonalForms) {
  const double each = (0.25 - 1 - std::log(0.25)) / 2;
  for (const auto& [parameters, chains] : {std::pair{6, 100}, {200, 16}, {200, 100}}) {
    for (const double start : {1.0, 0.5}) {
      SCOPED_TRACE(::testing::Message() << parameters << " " << chains << " " << start);
      expect_honest_error_bar("kl_gaussian", start == 1 ? 0 : parameters * each, [&](auto seed) {
        return without_gradient(parameters, {.step = {.prior_std = 1, .init_std = start},
                                             .chains = chains,
                                             .times = {0},
                                             .seed = seed});
      });
    }
  }
}

TEST(KlKnn, HasAnHonestErrorBar) {
  expect_honest_error_bar("kl_knn", 3 * (0.25 - 1 - std::log(0.25)) / 2, [](auto seed) {
    return without_gradient(3, {.step = {.prior_std = 1, .init_std = 0.5},
                                .chains = 5000,
                                .times = {0},
                                .seed = seed,
                                .keep = 300});
  });
}

TEST(KlBinned, HasAnHonestErrorBarAtThePrior) {
  expect_honest_error_bar("kl_binned", 0, [](auto seed) {
    return without_gradient(1, {.chains = 1000, .seed = seed, .keep = 0});
  });
}

// The KL between two Poisson mixtures of normal laws on a line, by the trapezoidal rule.
double by_quadrature(double t, double eta, double gamma, double sigma, double start, double prior) {
  constexpr double kStep = 1e-3;
  const auto normal = [](double x, double variance) {
    return variance == 0
               ? 0
               : std::exp(-x * x / (2 * variance)) / std::sqrt(2 * std::numbers::pi * variance);
  };
  double kl = 0;
  for (int point = -6000; point <= 6000; ++point) {
    double p = 0;
    double q = 0;
    double weight = std::exp(-t);
    double mean = 0;
    double variance = start * start;
    double prior_variance = prior * prior;
    for (int k = 0; k < 40; weight *= t / ++k) {
      p += weight * normal(point * kStep - mean, variance);
      q += weight * normal(point * kStep, prior_variance);
      mean = (1 - gamma - eta) * mean + eta;
      variance = std::pow(1 - gamma - eta, 2) * variance + sigma * sigma;
      prior_variance = std::pow(1 - gamma, 2) * prior_variance + sigma * sigma;
    }
    if (p > 0) kl += kStep * p * std::log(p / q);
  }
  return kl;
}

// Far from Gaussian: the chains that have taken no step, one, or two lie apart.
TEST(Estimates, SeeALawWithSeveralModes) {
  const Result result =
      on_a_parabola({.step = {.eta = 0.5, .sigma = 0.08, .lambda = 0.02, .init_std = 0.05},
                     .chains = 400'000,
                     .times = {1.5}});
  const double exact = by_quadrature(1.5, 0.5, 0.01, 0.08, 0.05, 0.08 / std::sqrt(0.01 * 1.99));
  const auto got = [&](const char* name) { return result.curves[name][0]; };
  EXPECT_NEAR(got("kl_exact").mean, exact, 1e-4);
  EXPECT_LT(got("kl_gaussian").mean, exact - 0.3);
  EXPECT_THAT(got("kl_binned").mean,
              ::testing::AllOf(::testing::Gt(exact - 0.03), ::testing::Lt(exact)));
  for (const char* name : {"kl_knn", "kl_mixture_lower", "kl_mixture_upper"}) {
    EXPECT_TRUE(within_error(got(name), exact)) << name;
    EXPECT_LT(got(name).standard_error, 0.03) << name;
  }
  EXPECT_LT(got("kl_mixture_lower").mean, got("kl_mixture_upper").mean);
}

TEST(Estimates, MeasureAgainstAMovingPrior) {
  for (const double start : {0.3, 0.0}) {
    const Result result =
        on_a_parabola({.step = {.eta = 0.2, .sigma = 0.2, .lambda = 0, .init_std = start},
                       .chains = 400'000,
                       .times = {1, 4}});
    const double exact = by_quadrature(4, 0.2, 0, 0.2, start, start);
    EXPECT_NEAR(result.curves["kl_exact"][1].mean, exact, 1e-4);
    EXPECT_NEAR(result.curves["kl_binned"][1].mean, exact - 0.003, 0.008);
    EXPECT_THAT(result.curves.column("kl_gaussian").note, HasSubstr("moving prior"));
    if (start > 0) {
      EXPECT_TRUE(within_error(result.curves["kl_knn"][1], exact));
    } else {
      EXPECT_THAT(result.curves.column("kl_knn").note,
                  ::testing::ContainsRegex("t = 1, 36.[789] % .* not moved.* infinite"));
    }
  }
}

TEST(Estimates, OfGradientDescentOnTheDiscreteClockHaveAClosedForm) {
  const Result result =
      on_a_parabola({.step = {.eta = 0.2, .lambda = 0.5, .prior_std = 1, .algorithm = "sgd"},
                     .chains = 20'000,
                     .times = {3, 200},
                     .clock = ClockKind::kDiscrete});
  const double variance = std::pow(0.7, 6);
  const double exact =
      (variance - 1 - std::log(variance) + std::pow(0.2 * (1 + 0.7 + 0.49), 2)) / 2;
  EXPECT_NEAR(result.curves["kl_exact"][0].mean, exact, 1e-7);
  EXPECT_TRUE(within_error(result.curves["kl_gaussian"][0], exact));
  // By then all chains are at one float32.
  EXPECT_TRUE(std::isnan(result.curves["kl_gaussian"][1].mean));
  EXPECT_THAT(result.curves.column("kl_knn").why_partly_empty, HasSubstr("no spread"));
}

TEST(KlExact, IsEmptyWhereGradientDescentHasNarrowedPastADouble) {
  const Result result =
      on_a_parabola({.step = {.eta = 0.5, .lambda = 0.01, .prior_std = 1, .algorithm = "sgd"},
                     .chains = 100,
                     .times = {3, 60}});
  EXPECT_GT(result.curves["kl_exact"][0].mean, 1);
  EXPECT_TRUE(std::isnan(result.curves["kl_exact"][1].mean));
}

TEST(Estimates, InABoxTheHistogramMeetsTheGibbsLawsKl) {
  const Result result = on_a_parabola(
      {.step = {.beta = 2, .algorithm = "rwm", .box = 1}, .chains = 100'000, .times = {80}});
  // The law is exp(-u^2) on u in [0, 2].
  const double mass = std::sqrt(std::numbers::pi) / 2 * std::erf(2);
  const double exact = std::log(2 / mass) - (0.5 - std::exp(-4) / mass);
  EXPECT_TRUE(within_error(result.curves["kl_binned"][0], exact));
  EXPECT_EQ(result.slack.value_or(Slack{}).estimate_name, "kl_binned");
}

TEST(Estimates, SayWhyTheyAreEmpty) {
  const auto note = [](const Settings& settings, const char* name) {
    Settings few = settings;
    few.chains = settings.chains.value_or(300);
    few.times = {2};
    const Column column = run_on_cpu(make_plan(few)).curves.column(name);
    return column.is_given() ? "given" : column.note;
  };
  EXPECT_EQ(note({.hidden = {8}, .chains = 8}, "kl_gaussian"), "given");
  EXPECT_THAT(note({.chains = 7}, "kl_gaussian"), HasSubstr("8 chains"));
  EXPECT_THAT(note({.step = {.box = 1}}, "kl_gaussian"), HasSubstr("not Gaussian"));
  EXPECT_THAT(note({}, "kl_binned"), HasSubstr("990 chains"));
  EXPECT_THAT(note({.step = {.init_std = 1, .noise = NoiseKind::kLaplace}}, "kl_binned"),
              HasSubstr("Laplace"));
  EXPECT_THAT(note({}, "kl_knn"), HasSubstr("8 parameters"));
  EXPECT_THAT(note({}, "kl_mixture_upper"), HasSubstr("4 parameters"));
  EXPECT_THAT(note({}, "kl_exact"), HasSubstr("not least squares"));
  EXPECT_THAT(note({.synthetic = SyntheticLaw::kLinear}, "kl_exact"), HasSubstr("--batch full"));
}

}  // namespace
}  // namespace shoal::testing
