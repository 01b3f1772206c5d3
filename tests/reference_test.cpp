// The program against the exact values in reference/.
#include <fstream>

#include "bounds/kl_inverse.hpp"
#include "program.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

std::string reference_folder() { return environment("SHOAL_REFERENCE", SHOAL_REFERENCE); }

nlohmann::json reference() {
  return nlohmann::json::parse(std::ifstream(reference_folder() + "/values.json"));
}

TEST(Reference, KlInverseMeetsItsValuesFromAbove) {
  const auto cases = reference().at("kl_inverse");
  ASSERT_EQ(cases.size(), 9U);
  for (const auto& exact : cases) {
    const double p = exact["p"];
    EXPECT_GE(kl_inverse(exact["q"], exact["c"]), p);
    EXPECT_LE(kl_inverse(exact["q"], exact["c"]), p * (1 + 1e-14));
  }
}

using Annealing = ProgramTest;

TEST_F(Annealing, ASlowRampComesWithinATenthOfTheGibbsLawsKl) {
  write("linear.csv", read(reference_folder() + "/linear.csv"));
  run_ok(
      "--data linear.csv --model linear --no-bias --scale none --prior-fraction 0 --test-fraction "
      "0 "
      "--algorithm mala --beta 5 --prior-std 0.64 --anneal 1000 --times 1200 --chains 20000 "
      "--device " +
      environment("SHOAL_DEVICE", "cpu"));
  const double ledger = curves().at("kl_path").at(0);
  EXPECT_GT(ledger + kStandardErrors * curves().at("kl_path_se").at(0), 0.7672);
  EXPECT_LT(ledger, 1.1 * 0.7672);
}

TEST_F(Annealing, TakesTheExamplesLedgerFromOverAHundredToUnderTwelve) {
  const std::string options =
      "--algorithm mala --prior-std 0.5 --beta 100 --time 1500 --chains 400 --device " +
      environment("SHOAL_DEVICE", "cpu");
  run_ok(options);
  // At a constant temperature it is beta times the fall of the loss.
  const auto loss = curves().at("train_loss");
  EXPECT_NEAR(curves().at("kl_path").back(), 100 * (loss.front() - loss.back()), 2);
  EXPECT_GT(curves().at("kl_path").back(), 100);
  run_ok(options + " --anneal 1500");
  EXPECT_LT(curves().at("kl_path").back(), 12);
  EXPECT_LT(result()["best"]["certificate"], 0.15);
}

class ReferenceTest : public ProgramTest, public ::testing::WithParamInterface<int> {
 protected:
  static constexpr std::size_t kChains = 400'000;

  static void expect_moments(const float* x, const nlohmann::json& exact) {
    for (std::size_t i = 0; i < 2; ++i) {
      const auto centred = [&](std::size_t chain, std::size_t j) {
        return x[2 * chain + j] - exact["mean"][j].get<double>();
      };
      EXPECT_TRUE(within_error(mean_of(kChains, [&](std::size_t c) { return centred(c, i); }), 0));
      for (std::size_t j = 0; j <= i; ++j) {
        const auto product = [&](std::size_t c) { return centred(c, i) * centred(c, j); };
        EXPECT_TRUE(within_error(mean_of(kChains, product), exact["cov"][i][j]));
      }
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Linear, ReferenceTest, ::testing::Range(0, 4));

TEST_P(ReferenceTest, CurvesAndSamplesMeetTheExactValues) {
  const auto problem = reference().at("linear").at(GetParam());
  write("linear.csv", read(reference_folder() + "/linear.csv"));
  ASSERT_NO_FATAL_FAILURE(run_ok(problem["options"].get<std::string>() +
                                 " --chains 400000 --keep 400000 --device " +
                                 environment("SHOAL_DEVICE", "cpu")));
  const auto columns = curves();
  const auto weights = samples("(6, 400000, 2)");
  ASSERT_EQ(weights.size(), 6 * kChains * 2);
  for (std::size_t time = 0; time < 6; ++time) {
    const auto& exact = problem["curves"].at(time);
    SCOPED_TRACE(problem["name"].dump() + " at t = " + exact["t"].dump());
    const auto got = [&](const std::string& name) {
      return Estimate{columns.at(name).at(time), columns.at(name + "_se").at(time)};
    };
    EXPECT_EQ(columns.at("t").at(time), exact["t"]);
    for (const char* name : {"grad_sq", "train_loss", "kl_sgld"}) {
      EXPECT_TRUE(within_error(got(name), exact[name])) << name;
    }
    const double sharp = exact["kl_sharp"];
    EXPECT_NEAR(got("kl_sharp").mean, sharp, 0.03 * sharp);
    // The ledger differs from kl_sharp's recursion by terms of mean zero.
    EXPECT_TRUE(within_error(
        {got("kl_path").mean, got("kl_path").standard_error + got("kl_sharp").standard_error},
        got("kl_sharp").mean));
    EXPECT_GE(got("kl_sharp").mean * (1 + 1e-6),
              exact.value("kl_exact", exact["kl_gaussian"].get<double>()));
    EXPECT_NEAR(got("gap_bound").mean, std::sqrt((got("kl_sharp").mean + std::log(60)) / 24),
                1e-12);
    expect_moments(&weights[time * kChains * 2], exact);
  }
}

TEST_P(ReferenceTest, EstimatesOfTheKlMeetTheExactValues) {
  const auto problem = reference().at("linear").at(GetParam());
  write("linear.csv", read(reference_folder() + "/linear.csv"));
  ASSERT_NO_FATAL_FAILURE(run_ok(problem["options"].get<std::string>() + " --chains 1e6 --device " +
                                 environment("SHOAL_DEVICE", "cpu")));
  const auto columns = curves();
  for (std::size_t time = 0; time < 6; ++time) {
    const auto& exact = problem["curves"].at(time);
    SCOPED_TRACE(problem["name"].dump() + " at t = " + exact["t"].dump());
    const auto got = [&](const std::string& name) {
      return Estimate{columns.at(name).at(time), columns.at(name + "_se").at(time)};
    };
    EXPECT_TRUE(within_error(got("kl_gaussian"), exact["kl_gaussian"]));
    if (!exact.contains("kl_exact")) continue;
    const double kl = exact["kl_exact"];
    EXPECT_NEAR(got("kl_exact").mean, kl, 1e-4);
    EXPECT_NEAR(got("kl_knn").mean, kl, 0.03);
    EXPECT_NEAR(got("kl_binned").mean, 0.995 * kl,
                0.005 * kl + kStandardErrors * got("kl_binned").standard_error);
    const Estimate lower = got("kl_mixture_lower");
    const Estimate upper = got("kl_mixture_upper");
    EXPECT_LT(lower.mean - kStandardErrors * lower.standard_error, kl);
    EXPECT_GT(upper.mean + kStandardErrors * upper.standard_error, kl);
    EXPECT_LT(upper.mean - lower.mean, 0.05);
  }
}

}  // namespace
}  // namespace shoal::testing
