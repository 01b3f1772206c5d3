// The entropy flow against exact values, and against its own theorems.
#include "flow_test.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace shoal::testing {
namespace {

double normal(double x, double mean, double variance) {
  return std::exp(-std::pow(x - mean, 2) / (2 * variance)) /
         std::sqrt(2 * std::numbers::pi * variance);
}

double normal_kl(double mean, double variance, double other_mean, double other_variance) {
  const double ratio = variance / other_variance;
  return (ratio - 1 - std::log(ratio) + std::pow(mean - other_mean, 2) / other_variance) / 2;
}

template <class Term>
double integral(const Term& term) {
  double sum = 0;
  for (int i = -800; i < 800; ++i) sum += 0.01 * term((i + 0.5) / 100);
  return sum;
}

// x' = slope x + shift + N(0, noise), from N(0, start), on a Poisson clock.
struct AffineChain {
  double slope, shift, noise, start;

  template <class Term>
  [[nodiscard]] double over_steps(double t, const Term& term) const {
    double sum = 0;
    double weight = std::exp(-t);
    double mean = 0;
    double variance = start;
    for (int k = 0; k < 80; weight *= t / ++k) {
      sum += weight * term(mean, variance);
      mean = slope * mean + shift;
      variance = slope * slope * variance + noise;
    }
    return sum;
  }
  // Without a point start's unmoved mass, which adds nothing to the KL of a prior that shares it.
  [[nodiscard]] double density(double t, double x) const {
    return over_steps(t, [&](double m, double v) { return v > 0 ? normal(x, m, v) : 0; });
  }
};

using Flow = FlowTest;

TEST_F(Flow, MeetsTheReferencesExactKl) {
  const auto problems = nlohmann::json::parse(read(reference_folder() + "/values.json"))["linear"];
  for (const int number : {0, 2}) {
    const auto& problem = problems.at(number);
    const auto kl = flow(problem["options"]).at("kl");
    ASSERT_EQ(kl.size(), 6U);
    for (std::size_t time = 0; time < kl.size(); ++time) {
      EXPECT_NEAR(kl[time], problem["curves"][time]["kl_exact"], 1e-6) << problem["name"];
    }
  }
}

TEST_F(Flow, AMiniBatchMeetsTheReferencesMoments) {
  const auto problem =
      nlohmann::json::parse(read(reference_folder() + "/values.json"))["linear"][1];
  ASSERT_EQ(flow(problem["options"]).at("t").size(), 6U);
  const auto arrays = densities();
  const std::vector<double>& along = arrays.at("w0").values;
  const std::vector<double>& across = arrays.at("w1").values;
  const double cell = (along[1] - along[0]) * (across[1] - across[0]);
  const double* density = arrays.at("posterior").values.data();
  for (const auto& exact : problem["curves"]) {
    const std::array<double, 2> mean = exact["mean"];
    std::array<double, 5> sums{};
    for (const double w0 : along) {
      for (const double w1 : across) {
        const double x = w0 - mean[0];
        const double y = w1 - mean[1];
        const std::array terms{x, y, x * x, x * y, y * y};
        for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += *density * cell * terms[i];
        ++density;
      }
    }
    const auto& cov = exact["cov"];
    const std::array<double, 5> wanted{0, 0, cov[0][0], cov[0][1], cov[1][1]};
    for (std::size_t i = 0; i < sums.size(); ++i) EXPECT_NEAR(sums[i], wanted[i], 1e-6);
  }
}

TEST_F(Flow, ExpansionLessBregmanIsTheSlopeOfTheKl) {
  const std::string noisy = "--lambda 0.5 --sigma 0.2 ";
  for (const std::string& options :
       {plane() + noisy + "--batch full", rows() + noisy + "--batch 3 --init-std 0.2",
        rows() + "--lambda 0 --sigma 0.2 --init-std 0 --batch 1",
        rows() + noisy + "--noise laplace --init-std 0.3 --batch full",
        rows() + noisy + "--potential 0,-1,0,1 --batch full", rows() + "--box 1 --sigma 0.2",
        line() + "--algorithm sgd --lambda 0.5 --prior-std 0.7 --batch full"}) {
    SCOPED_TRACE(options);
    const auto got = flow(options + " --times 0.499,0.5,0.501,3.999,4,4.001");
    for (const std::size_t time : {1, 4}) {
      const double slope = (got.at("kl").at(time + 1) - got.at("kl").at(time - 1)) / 0.002;
      const double expansion = got.at("expansion")[time];
      const double bregman = got.at("bregman")[time];
      const double allowed = 1e-5 * std::max(std::abs(expansion), bregman);
      EXPECT_GT(bregman, 1e-4);
      EXPECT_NEAR(expansion - bregman, slope, allowed);
      EXPECT_NEAR(got.at("kl_rate")[time], slope, allowed);
    }
  }
}

TEST_F(Flow, AMovingPriorMeetsTheKlOfTwoKnownMixtures) {
  for (const double start : {0.0, 0.5}) {
    const auto got =
        flow(line() + "--lambda 0 --sigma 0.2 --batch full --times 0,1,10 --init-std " +
             std::to_string(start));
    const AffineChain posterior{0.95, 0.05, 0.04, start * start};
    const AffineChain prior{1, 0, 0.04, start * start};
    EXPECT_EQ(got.at("kl").at(0), 0);
    for (const std::size_t time : {1, 2}) {
      const double t = got.at("t").at(time);
      const double kl = integral([&](double x) {
        return posterior.density(t, x) * std::log(posterior.density(t, x) / prior.density(t, x));
      });
      EXPECT_NEAR(got.at("kl")[time], kl, 1e-7);
      EXPECT_NEAR(densities().at("unmoved").values.at(time), start == 0 ? std::exp(-t) : 0, 1e-12);
    }
    EXPECT_TRUE(std::isnan(got.at("kl_theorem7")[2]));
  }
}

TEST_F(Flow, TheTermsOfASettledNormalLawMeetTheirFormulas) {
  const auto got = flow(line() + "--lambda 0.5 --sigma 0.2 --batch full --times 300,301");
  const double prior = 0.04 / (1 - 0.95 * 0.95);
  const double variance = 0.04 / (1 - 0.81);
  const double kl = normal_kl(0.5, variance, 0, prior);
  // The law after a step of the prior, and its mean of ln v.
  const double next_mean = 0.95 * 0.5;
  const double next_variance = 0.95 * 0.95 * variance + 0.04;
  const double bregman = kl - normal_kl(next_mean, next_variance, 0, prior) +
                         normal_kl(next_mean, next_variance, 0.5, variance);
  EXPECT_NEAR(got.at("bregman").at(0), bregman, 1e-7);
  EXPECT_NEAR(got.at("lsi_ratio")[0], bregman / kl, 1e-6);
  EXPECT_NEAR(got.at("lsi_constant")[0], 0.05, 1e-12);
  EXPECT_NEAR(got.at("kl_theorem7")[0], bregman / 0.05, 1e-5);
  EXPECT_NEAR(got.at("negative_term")[1] - got.at("negative_term")[0],
              normal_kl(0.5, variance, next_mean, next_variance), 1e-7);
  EXPECT_NEAR(got.at("c2")[0], 0.5 / variance, 1e-4);
}

TEST_F(Flow, TheBoundsIntegrateTheirTermsWhicheverTimesAreReported) {
  const std::string options = line() + "--lambda 0.5 --sigma 0.2 --init-std 0.4 --batch full ";
  const auto dense = flow(options + "--time 8 --points 201");
  const auto sparse = flow(options + "--times 8");
  const AffineChain chain{0.9, 0.05, 0.04, 0.16};
  const double start_kl = normal_kl(0, 0.16, 0, 0.04 / (1 - 0.95 * 0.95));
  double theorem7 = std::exp(-0.4) * start_kl;
  double without_negative_term = start_kl;
  for (std::size_t i = 0; i <= 200; ++i) {
    const double t = dense.at("t").at(i);
    const double simpson = 0.04 / 3 * (i % 200 == 0 ? 1 : (i % 2 == 1 ? 4 : 2));
    theorem7 += simpson * std::exp(-0.05 * (8 - t)) * dense.at("expansion")[i];
    without_negative_term += simpson * chain.over_steps(t, [](double mean, double variance) {
      return 0.01 * (std::pow(mean - 1, 2) + variance) / 4 / (2 * 0.04);
    });
    EXPECT_GE(dense.at("lsi_ratio")[i], 0.05);
    EXPECT_GE(dense.at("kl_theorem7")[i], dense.at("kl")[i]);
    EXPECT_GE(dense.at("kl_corollary11")[i], dense.at("kl")[i]);
  }
  EXPECT_NEAR(sparse.at("kl_theorem7").at(0), theorem7, 1e-5);
  EXPECT_NEAR(sparse.at("kl_corollary11")[0] + sparse.at("negative_term")[0], without_negative_term,
              1e-6);
}

TEST_F(Flow, LaplaceNoiseHasTheStepKlOfItsFormula) {
  const auto got = flow(
      line() + "--noise laplace --lambda 0 --sigma 0.1 --init-std 0 --batch full --times 1e-4");
  EXPECT_NEAR(got.at("kl_corollary11").at(0) / 1e-4, 0.5 + std::exp(-0.5) - 1, 1e-4);
  EXPECT_NEAR(got.at("kl")[0] / 1e-4, 0.5 + std::exp(-0.5) - 1, 1e-3);
}

TEST_F(Flow, AQuadraticPotentialIsTheGaussianPrior) {
  const std::string options = plane() + "--lambda 0.5 --sigma 0.2 --batch full --times 1,5 ";
  const auto gaussian = flow(options);
  // V = x^2 / (2 prior_std^2), for the time -prior_std^2 ln(1 - gamma).
  const auto diffusive = flow(options + "--potential 0,1.21875 --diffusion-time 0.021043403");
  for (const char* name : {"kl", "expansion", "bregman", "lsi_constant", "kl_corollary11"}) {
    EXPECT_NEAR(diffusive.at(name).at(1), gaussian.at(name).at(1), 1e-3 * gaussian.at(name)[1])
        << name;
  }
}

TEST_F(Flow, APriorWithTwoWellsGetsAConstantThatItsRatioRespects) {
  const auto got = flow(line() + "--lambda 0.5 --sigma 0.2 --batch full --times 0,3,10 " +
                        "--potential 0,-1,0,1 --diffusion-time 0.05");
  const auto potential = [](double x) { return std::pow(x, 4) - x * x; };
  const double log_integral = std::log(integral([&](double x) { return std::exp(-potential(x)); }));
  const AffineChain chain{0.9, 0.05, 0.04, 0.04 / (1 - 0.95 * 0.95)};
  // V - k x^2 / 2 rises (1 + k / 2)^2 / 4 above its convex hull, and the best k is 2.
  const double rate = 2 * std::exp(-1.0) * 0.05;
  for (std::size_t time = 0; time < 3; ++time) {
    const double kl = integral([&](double x) {
      const double density = chain.density(got.at("t").at(time), x);
      return density * (std::log(density) + potential(x) + log_integral);
    });
    EXPECT_NEAR(got.at("kl")[time], kl, 1e-6);
    EXPECT_LE(got.at("lsi_constant")[time], rate / (1 + rate) * (1 + 1e-6));
    EXPECT_GT(got.at("lsi_constant")[time], 0.98 * rate / (1 + rate));
    EXPECT_GT(got.at("lsi_ratio")[time], got.at("lsi_constant")[time]);
  }
  EXPECT_EQ(flow_json()["proposition13"]["verdict"], "fails");
}

constexpr const char* kPlainSgd = "--algorithm sgd --lambda 0.5 --init-std 1 --batch full ";

TEST_F(Flow, Theorem14sAssumptionHoldsForANarrowPriorAndFailsForAWideOne) {
  const std::string narrow = line() + kPlainSgd + "--times 0,2 --prior-std 0.70710678 ";
  const auto got = flow(narrow);
  EXPECT_NEAR(got.at("kl").at(1), 0.0375, 1e-4);
  EXPECT_EQ(got.at("theorem14_holds")[1], 1);
  const auto found = flow_json()["theorem14"];
  EXPECT_EQ(found["verdict"], "holds");
  EXPECT_NEAR(found["hessian_min"], 0.31, 0.01);
  EXPECT_NEAR(found["hessian_max"], 1.22, 0.01);
  const AffineChain chain{0.9, 0.05, 0, 1};
  EXPECT_NEAR(found["slope_at_zero"],
              std::log(chain.density(2, 1e-4) / chain.density(2, -1e-4)) / 2e-4, 1e-4);

  const auto holds = [&](const std::string& constants, const char* column) {
    return flow(narrow + "--grid-points 300 " + constants).at(column).at(1);
  };
  EXPECT_EQ(holds("--sgd-constants 1.25,0.2", "theorem14_holds"), 1);
  EXPECT_EQ(holds("--sgd-constants 1.1,0.2", "theorem14_holds"), 0);
  EXPECT_EQ(holds("--sgd-constants 1.25,0.19", "theorem14_holds"), 0);
  EXPECT_EQ(holds("--wasserstein-constants 1.25,0.2", "proposition13_holds"), 1);
  EXPECT_EQ(holds("--wasserstein-constants 0.5,0.2", "proposition13_holds"), 0);

  const auto wide = flow(line() + kPlainSgd + "--times 0,2 --prior-std 0.9486833");
  EXPECT_EQ(wide.at("theorem14_holds"), (std::vector{1.0, 0.0}));
  EXPECT_EQ(flow_json()["theorem14"]["verdict"], "fails");
  EXPECT_NEAR(flow_json()["theorem14"]["hessian_min"], 0.31 - 2 + 1 / 0.9, 0.01);
}

// The same step in each of two weights. ln v is then most curved downward along the diagonal.
TEST_F(Flow, PlainSgdInAPlaneMeetsItsKnownMixture) {
  write("line.csv", "1,0,1\n0,1,1\n");
  const auto got = flow(line() + kPlainSgd + "--times 2 --prior-std 0.5 --grid-points 100");
  const AffineChain chain{0.9, 0.05, 0, 1};
  const auto log_ratio = [&](double x, double y) {
    const double density =
        chain.over_steps(2, [&](double m, double v) { return normal(x, m, v) * normal(y, m, v); });
    return std::log(density / (normal(x, 0, 0.25) * normal(y, 0, 0.25)));
  };
  double kl = 0;
  double least = INFINITY;
  for (int i = -40; i <= 40; ++i) {
    for (int j = -40; j <= 40; ++j) {
      const double at = log_ratio(i * 0.15, j * 0.15);
      kl += 0.0225 * at * std::exp(at) * normal(i * 0.15, 0, 0.25) * normal(j * 0.15, 0, 0.25);
    }
    const auto across = [&](double d) { return log_ratio(i * 0.05 + d, i * 0.05 - d); };
    least = std::min(least, (across(0.01) - 2 * across(0) + across(-0.01)) / 2e-4);
  }
  EXPECT_NEAR(got.at("kl").at(0), kl, 1e-4);
  EXPECT_NEAR(got.at("hessian_min")[0], least, 0.01);
}

}  // namespace
}  // namespace shoal::testing
