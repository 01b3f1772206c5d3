// `shoal certify`, as a user meets it.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "program.hpp"

namespace shoal::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Certify : public ProgramTest {
 protected:
  [[nodiscard]] Finished certify(const std::string& options) const {
    Finished finished = shoal("certify --device cpu --out out " + options);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished;
  }
};

const std::string kWdbc = "--data '" SHOAL_EXAMPLES "/data/wdbc.csv' ";

TEST_F(Certify, TakesTheHoldOutAndItsConfigurationRepeatsIt) {
  const Finished finished = certify(kWdbc + "--test-fraction 0");
  const auto saved = result();
  EXPECT_LT(saved["best"]["certificate"], 0.07);
  EXPECT_EQ(saved["best"]["method"], "hold-out");
  EXPECT_EQ(saved["search"]["hold_out"]["bound"], saved["best"]["certificate"]);
  EXPECT_GT(saved["search"]["ledger"]["forecast"], saved["best"]["certificate"]);
  EXPECT_LT(saved["search"]["modelled_seconds"], 4) << "a small table needs little of the budget";
  EXPECT_THAT(finished.out, AllOf(HasSubstr("the lower, and so the certificate; trained on"),
                                  HasSubstr("a forecast"), HasSubstr(read("out/run.toml")),
                                  Not(HasSubstr("No certificate beats"))));
  EXPECT_EQ(saved["search"]["guess"]["label"], "benign");

  ASSERT_EQ(shoal("run out/run.toml --threads 1 --out again").status, 0);
  EXPECT_EQ(read("again/curves.csv"), read("out/curves.csv"));
  EXPECT_TRUE(read("again/samples.npy") == read("out/samples.npy"));
  // Another split would count rows on which the search chose.
  EXPECT_THAT(shoal("run out/run.toml --seed 1").err, HasSubstr("on other prior rows"));
  // Options of chains put them around the model, as their prior's centre.
  ASSERT_EQ(shoal("run out/run.toml --beta 500 --chains 4 --time 5 --out out").status, 0);
  EXPECT_EQ(result()["best"]["method"], "ledger");
  EXPECT_EQ(result()["settings"]["warm_start"], true);
}

TEST_F(Certify, TakesTheLedgerWhereFewPriorRowsLeaveAHoldOutNothingToLearnFrom) {
  const Finished finished = certify(kWdbc + "--prior-fraction 0.01 --test-fraction 0 --budget 4");
  const auto saved = result();
  EXPECT_EQ(saved["best"]["method"], "ledger");
  EXPECT_LT(saved["best"]["certificate"], saved["search"]["hold_out"]["bound"]);
  EXPECT_EQ(saved["settings"]["delta_share"], 0.02);
  EXPECT_THAT(finished.out, HasSubstr("the lower, and so the certificate, with the search paid"));
}

TEST_F(Certify, FromScratchItCertifiesOneModelAndItsClasses) {
  const Finished finished = certify(kWdbc + "--no-warm-start --test-fraction 0 --budget 2");
  const auto saved = result();
  EXPECT_LT(saved["best"]["certificate"], 0.15);
  EXPECT_EQ(saved["settings"]["candidates"], saved["search"]["priors"]);
  EXPECT_EQ(saved["settings"]["keep"], 1);
  EXPECT_GT(saved["best"]["class_certificates"]["malignant"], saved["best"]["certificate"]);
  EXPECT_LT(saved["best"]["class_certificates"]["malignant"], 0.4);
  EXPECT_THAT(finished.out, AllOf(HasSubstr("one fixed model"), HasSubstr("plain hold-out")));
  const auto plain = saved["search"]["hold_out"];
  EXPECT_EQ(plain["prior_rows"].get<int>() + plain["held_out_rows"].get<int>(), 569);
  EXPECT_GT(plain["bound"], plain["risk"]);
  ASSERT_EQ(shoal("run out/run.toml --threads 1 --out again").status, 0);
  EXPECT_EQ(read("again/curves.csv"), read("out/curves.csv"));
}

TEST_F(Certify, AllChainsCertifiesTheirMean) {
  (void)certify(kWdbc + "--all-chains --test-fraction 0 --budget 2");
  EXPECT_LT(result()["best"]["certificate"], 0.105);
  EXPECT_EQ(result()["settings"]["candidates"], 7);
  EXPECT_GT(result()["settings"]["keep"], 1);
  EXPECT_FALSE(result()["best"].contains("class_certificates"));
}

TEST_F(Certify, TakesANetworkWhereNoLineWillDo) {
  std::string csv = "a,b,y\n";
  for (int row = 1; row <= 600; ++row) {
    const double a = std::sin(row * 1.7);
    const double b = std::sin(row * 0.61 + 1);
    csv += fmt::format("{},{},{}\n", a, b, a * b > 0 ? "same" : "other");
  }
  write("cross.csv", csv);
  (void)certify("--data cross.csv --group none --method hold-out --budget 3");
  EXPECT_EQ(result()["settings"]["model"], "mlp");
  EXPECT_LT(result()["best"]["certificate"], 0.12);
  (void)certify("--data cross.csv --method hold-out --model logistic --bins 0 --budget 1");
  EXPECT_EQ(result()["dimension"], 3);
  EXPECT_GT(result()["best"]["certificate"], 0.3);
}

TEST_F(Certify, WithShuffledLabelsNothingBeatsChanceAndItSaysSo) {
  EXPECT_THAT(certify("--label-noise 0.5 --budget 1").out,
              HasSubstr("No certificate beats always guessing the commonest class"));
  EXPECT_GT(result()["best"]["certificate"], 0.5);
}

TEST_F(Certify, PicksTheModelFromTheTarget) {
  (void)certify("--data '" SHOAL_EXAMPLES "/data/digits.csv' --budget 1");
  EXPECT_EQ(result()["data"]["classes"].size(), 10U);
  EXPECT_LT(result()["best"]["certificate"], 0.15);

  EXPECT_THAT(certify("--synthetic linear --budget 0.5").out, HasSubstr("weights are all zero"));
  EXPECT_TRUE(result()["data"]["classes"].empty());
  EXPECT_LT(result()["best"]["certificate"], result()["search"]["guess"]["risk"]);
  EXPECT_GT(result()["best"]["certificate"], result()["best"]["true_risk"]);

  (void)certify("--hidden 8 --budget 0.5");
  EXPECT_EQ(result()["settings"]["model"], "mlp");
  EXPECT_LT(result()["best"]["certificate"], 0.25);
}

TEST_F(Certify, WritesOddNamesSoThatTheyReadBack) {
  std::string csv = "\"a,b\",x,\"y\"\"\\\"\n";
  for (int row = 0; row < 60; ++row)
    csv += fmt::format("{},{},{}\n", row, row % 7, row % 7 > 2 ? "007" : "it's");
  write("odd \"table\".csv", csv);
  write("in.toml",
        "data = 'odd \"table\".csv'\nignore = ['a,b']\ntarget = 'y\"\\'\npositive = '007'\nbudget "
        "= 0.05\n");
  (void)certify("in.toml");
  ASSERT_EQ(shoal("run out/run.toml --out again").status, 0);
  EXPECT_EQ(read("again/curves.csv"), read("out/curves.csv"));
}

TEST_F(Certify, RefusesWhatItChoosesItself) {
  write("in.toml", "beta = 3\n");
  for (const auto& [options, message] :
       {std::pair{"--beta 3", "--beta"},
        {"in.toml", "line 1"},
        {"--budget 0", "--budget"},
        {"--scale 1e-6 --method ledger", "--scale"},
        {"--algorithm sgd", "mala or sgld"},
        {"--method hold-out --no-warm-start", "--no-warm-start does not go"},
        {"--model logistic --tolerance 1", "--tolerance does not apply"},
        {"--synthetic linear --balanced", "--balanced does not apply"}}) {
    const Finished refused = shoal(std::string("certify --out out ") + options);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr(message));
    EXPECT_FALSE(exists("out"));
  }
}

}  // namespace
}  // namespace shoal::testing
