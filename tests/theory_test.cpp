// The public functions of shoal/theory.hpp.
#include "shoal/theory.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>

namespace shoal::theory {
namespace {

TEST(Theory, TheGaussianStepsConstantIsGamma) {
  const Diffusion step = gaussian_diffusion(0.05, 0.2);
  EXPECT_NEAR(1 / step.k, 0.41025641, 1e-8);
  EXPECT_NEAR(convex_modified_lsi_constant(step), 0.05, 1e-15);
  EXPECT_DOUBLE_EQ(modified_lsi_constant({2, 1.5}), 0.75);
}

TEST(Theory, PoissonizingAPowerGivesAnExponentialAtAnyTime) {
  std::vector<double> powers(20'000);
  for (std::size_t k = 0; k < powers.size(); ++k) powers[k] = std::pow(0.9999, k);
  for (const double t : {0.0, 0.3, 40.0, 1e4})
    EXPECT_NEAR(poissonize(powers, t), std::exp(-1e-4 * t), 1e-12);
  EXPECT_NEAR(poissonize(powers, 1e9), powers.back(), 1e-12);
}

TEST(Theory, Theorem7IntegratesAnyExpansionCurve) {
  const std::vector times{0.0, 0.5, 30.0, 1e5};
  const auto bounds =
      theorem7_kl(0.2, 3, [](double t) { return 1 + 50 * std::exp(-7 * t); }, times);
  for (std::size_t i = 0; i < times.size(); ++i) {
    const double kept = std::exp(-0.2 * times[i]);
    EXPECT_NEAR(bounds[i], 3 * kept + 5 * (1 - kept) + 50 * (kept - std::exp(-7 * times[i])) / 6.8,
                1e-8);
  }
}

TEST(Theory, Proposition20IsTheorem7OnThePoissonizedSteps) {
  const Diffusion step{2, 0.1};
  const std::vector step_kl{4.0, 0.5, 2.0, 1.0};
  const std::vector times{0.0, 1.0, 7.0, 300.0};
  const double kept = std::exp(-0.2);
  const auto integral = theorem7_kl(
      1 - kept, 0.7, [&](double t) { return (1 + kept) * poissonize(step_kl, t); }, times);
  const auto recursion = proposition20_kl(step, 0.7, step_kl, times);
  for (std::size_t i = 0; i < times.size(); ++i) EXPECT_NEAR(recursion[i], integral[i], 1e-8);
}

TEST(Theory, ArgumentsOutOfRangeAreRefused) {
  const std::vector falling{2.0, 1.0};
  EXPECT_THROW(gaussian_diffusion(1, 1), std::invalid_argument);
  EXPECT_THROW(modified_lsi_constant({NAN, 1}), std::invalid_argument);
  EXPECT_THROW(poissonize({}, 1), std::invalid_argument);
  EXPECT_THROW(poissonize(falling, -1), std::invalid_argument);
  EXPECT_THROW(theorem7_kl(1, 0, [](double) { return 1.0; }, falling), std::invalid_argument);
  EXPECT_THROW(proposition20_kl({1, 1}, 0, {}, falling), std::invalid_argument);
}

}  // namespace
}  // namespace shoal::theory
