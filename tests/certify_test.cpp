// `shoal certify`, as a user meets it.
#include <fmt/core.h>
#include <gmock/gmock.h>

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

TEST_F(Certify, BeatsTheDemoByFarAndItsConfigurationRepeatsIt) {
  const Finished finished =
      certify("--data '" SHOAL_EXAMPLES "/data/wdbc.csv' --test-fraction 0 --budget 2");
  EXPECT_LT(result()["best"]["certificate"], 0.105);
  EXPECT_EQ(result()["settings"]["candidates"], 7);
  EXPECT_THAT(finished.out,
              AllOf(HasSubstr("plain hold-out"), HasSubstr(read("out/run.toml")),
                    HasSubstr("candidates = 7"), Not(HasSubstr("No certificate beats"))));
  const auto plain = result()["search"]["hold_out"];
  EXPECT_EQ(plain["prior_rows"].get<int>() + plain["held_out_rows"].get<int>(), 569);
  EXPECT_GT(plain["bound"], plain["risk"]);
  EXPECT_EQ(result()["search"]["guess"]["label"], "benign");

  ASSERT_EQ(shoal("run out/run.toml --threads 1 --out again").status, 0);
  EXPECT_EQ(read("again/curves.csv"), read("out/curves.csv"));
  EXPECT_EQ(shoal("predict out --data '" SHOAL_EXAMPLES "/data/wdbc.csv'").status, 0);
}

TEST_F(Certify, WithShuffledLabelsNothingBeatsChanceAndItSaysSo) {
  EXPECT_THAT(certify("--label-noise 0.5 --budget 1").out,
              HasSubstr("No certificate beats always guessing the commonest class"));
  EXPECT_GT(result()["best"]["certificate"], 0.5);
}

TEST_F(Certify, PicksTheModelFromTheTarget) {
  (void)certify("--data '" SHOAL_EXAMPLES "/data/digits.csv' --budget 1");
  EXPECT_EQ(result()["settings"]["model"], "softmax");
  EXPECT_LT(result()["best"]["certificate"], 0.15);

  EXPECT_THAT(certify("--synthetic linear --budget 0.5").out, HasSubstr("weights are all zero"));
  EXPECT_EQ(result()["settings"]["model"], "linear");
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
  for (const auto& [options, message] : {std::pair{"--beta 3", "--beta"},
                                         {"in.toml", "line 1"},
                                         {"--budget 0", "--budget"},
                                         {"--scale 1e-6", "--scale"},
                                         {"--algorithm sgd", "mala or sgld"}}) {
    const Finished refused = shoal(std::string("certify --out out ") + options);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr(message));
    EXPECT_FALSE(exists("out"));
  }
}

}  // namespace
}  // namespace shoal::testing
