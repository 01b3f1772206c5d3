#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "bounds/certificate.hpp"
#include "bounds/gaussian_kl.hpp"
#include "bounds/kl_inverse.hpp"

namespace shoal {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr Evidence kWorkedCase{.draws = 398,
                               .chains = 1000,
                               .sampled_rows = 8,
                               .mean_risk = 0.06,
                               .mean_ledger = 10,
                               .ledger_weight = 2};
constexpr DeltaShares kWorkedDelta{0.035, 0.005 / 20, 0.005 / 20, 0.005 / 20};

TEST(KlInverse, GivesOneWhereNothingIsKnown) {
  EXPECT_EQ(kl_inverse(0.3, kInfinity), 1);
  EXPECT_EQ(kl_inverse(0, kInfinity), 1);
  EXPECT_EQ(kl_inverse(0.3, NAN), 1);
  EXPECT_EQ(kl_inverse(NAN, 0.1), 1);
}

TEST(KlInverse, CountsANegativeBudgetAsZero) { EXPECT_EQ(kl_inverse(0.3, -1), 0.3); }

TEST(KlInverse, NeverFallsBelowTheClosedFormAtZero) {
  for (int exponent = -60; exponent < 5; ++exponent) {
    const double c = std::ldexp(1.3, exponent);
    const long double exact = -std::expm1(-static_cast<long double>(c));
    EXPECT_GE(kl_inverse(0, c), exact);
    EXPECT_LE(kl_inverse(0, c), exact * (1 + 1e-15L));
  }
}

TEST(Certificate, MeetsTheWorkedCase) {
  const double bound = certificate(kWorkedCase, kWorkedDelta);
  EXPECT_NEAR(bound, 0.170827, 1e-6);
  EXPECT_NEAR(certificate_law(bound, 1000, kWorkedDelta), 0.222788, 1e-6);
}

TEST(Certificate, IsOneForALedgerThatIsNotFinite) {
  for (const double ledger : {kInfinity, -kInfinity, std::nan("")}) {
    Evidence evidence = kWorkedCase;
    evidence.mean_ledger = ledger;
    EXPECT_EQ(certificate(evidence, kWorkedDelta), 1);
  }
}

TEST(Certificate, SpendsAllOfDeltaAndNoMore) {
  const DeltaShares shares = spend_delta(0.05, 21, 3);
  EXPECT_NEAR(3 * (shares.prior + 21 * (2 * shares.chains + 2 * shares.rows + shares.law)), 0.05,
              1e-15);
  EXPECT_NEAR(shares.prior, 0.035 / 3, 1e-15);
}

TEST(GaussianKl, TheoremsGainGivesItsRecursion) {
  const LedgerWeights weights = nelson_weights(0.05, theorem_gain(0.05));
  EXPECT_NEAR(weights.gain, 1.95, 1e-7);
  EXPECT_NEAR(weights.decay, 0.05, 1e-7);
}

TEST(GaussianKl, RoundedWeightsStillSatisfyNelsonsInequality) {
  for (const double gamma : {1e-9, 1e-4, 0.05, 0.9}) {
    for (const double gain : {1.0, 1.0001, 1.7, 16.0}) {
      const LedgerWeights weights = nelson_weights(gamma, gain);
      const long double a = weights.gain;
      const long double rho2 = std::pow(1.0L - gamma, 2);
      EXPECT_GE(1.0L - weights.decay, a * rho2 / (rho2 + (a - 1))) << gamma << " " << gain;
      EXPECT_GE(weights.decay, 0);
    }
  }
}

TEST(GaussianKl, BestGainReachesTheClosedForm) {
  const double rho = 0.9;
  const double step_kl = 0.4;
  for (const double kl : {0.0, 0.5, 3.0, 40.0}) {
    const LedgerWeights weights = nelson_weights(1 - rho, best_gain(1 - rho, kl, step_kl));
    const double closed =
        (1 - rho * rho) * kl <= rho * rho * step_kl
            ? kl + step_kl
            : std::pow(rho * std::sqrt(kl) + std::sqrt((1 - rho * rho) * step_kl), 2);
    EXPECT_NEAR(weights.gain * step_kl + (1 - weights.decay) * kl, closed, 1e-6 * closed);
  }
  EXPECT_EQ(best_gain(0.1, 5, 0), 16);
  EXPECT_EQ(best_gain(0.1, 0, 0), 1);
}

}  // namespace
}  // namespace shoal
