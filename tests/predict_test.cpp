// `shoal predict`, and a program built around a user's model.
#include <gmock/gmock.h>

#include <cmath>
#include <sstream>

#include "data/csv.hpp"
#include "program.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Rows = std::vector<std::vector<std::string>>;

Rows rows_of(const std::string& csv) {
  CsvReader reader(csv, "output");
  Rows rows;
  for (CsvRecord record; reader.next(record);) rows.push_back(record.cells);
  return rows;
}

class Predict : public ProgramTest {
 protected:
  void expect_refusal(const std::string& arguments, const char* cause) {
    const Finished run = shoal("predict " + arguments);
    EXPECT_EQ(run.status, 2) << arguments;
    EXPECT_THAT(run.err, HasSubstr(cause));
    EXPECT_EQ(run.out, "");
  }
};

class PredictDigits : public Predict, public ::testing::WithParamInterface<const char*> {};

INSTANTIATE_TEST_SUITE_P(
    Models, PredictDigits,
    ::testing::Values("--model softmax", "--positive 3,8 --warm-start",
                      "--hidden 9,7 --activation tanh --prior-by-fan-in --warm-start",
                      "--hidden 5 --positive 0 --no-bias"));

TEST_P(PredictDigits, OneKeptModelErrsExactlyAsTheRunMeasured) {
  const std::string data = "'" SHOAL_EXAMPLES "/data/digits.csv' ";
  run_ok("--data " + data + "--test-data " + data +
         "--scale 16 --center --chains 1 --times 30,40 --score-rows all " + GetParam());
  const Finished run = shoal("predict out --time 30 --data " + data);
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(rows_of(run.out).size(), 1798U);
  const double percent = std::stod(run.err.substr(run.err.find("`prediction` errs on ") + 21));
  EXPECT_NEAR(percent, 100 * curves().at("test_risk")[0], 0.0051);
}

TEST_F(Predict, DrawsAModelForEachRowAndSaysWhatIsCovered) {
  std::string table = "x,y\n";
  std::string same_row = "x\n";
  for (int i = 0; i < 4000; ++i) {
    table += std::to_string(i % 20) + (i % 20 < 10 ? ",\"=low, very\"\n" : ",high\n");
    same_row += "9.9\n";
  }
  write("t.csv", table);
  write("new.csv", same_row);
  run_ok("--data t.csv --chains 500 --keep 50");
  const Finished run = shoal("predict out --data new.csv --out p.csv --seed 1");
  const Rows rows = rows_of(read("p.csv"));
  ASSERT_EQ(rows.size(), 4001U);
  const double share = std::stod(rows[1][2]);
  EXPECT_LT(share, 0.95);
  const auto agrees = [&](std::size_t i) { return rows[i + 1][0] == rows[1][1] ? 1.0 : 0.0; };
  EXPECT_TRUE(within_error(mean_of(4000, agrees), share));
  EXPECT_THAT(read("p.csv"), HasSubstr("\n\"'=low, very\","));
  EXPECT_THAT(run.out, AllOf(HasSubstr("one of the 50 models"),
                             HasSubstr("certificate_kept covers"), HasSubstr("twice")));
  EXPECT_EQ(shoal("predict out --data new.csv --seed 1").out, read("p.csv"));
  EXPECT_NE(shoal("predict out --data new.csv").out, shoal("predict out --data new.csv").out);
  const double printed = std::stod(run.out.substr(run.out.find("at most ") + 8)) / 100;
  EXPECT_NEAR(printed, result()["best"]["certificate_kept"].get<double>() + 0.5e-4, 0.5e-4);
}

TEST_F(Predict, ARegressionComesBackInTheTargetsUnitsHoweverTheColumnsStand) {
  std::string table = "id,y,a,b\n";
  for (int i = 0; i < 300; ++i) {
    table += "r," + std::to_string(500 + 30 * (i % 7) - 10 * (i % 11)) + "," +
             std::to_string(i % 7) + "," + std::to_string(i % 11) + "\n";
  }
  write("t.csv", table);
  run_ok("--data t.csv --target y --ignore id --chains 200 --beta 1e6 --prior-std 1 --times 500");
  for (const char* text : {"b,a\n5,2\n", "y,a,b,more\n,2,5,x\n", "2,5\n", "r,0,2,5\n"}) {
    write("new.csv", text);
    const Finished run = shoal("predict out --data new.csv");
    ASSERT_EQ(rows_of(run.out).size(), 2U) << text << run.err;
    EXPECT_NEAR(std::stod(rows_of(run.out)[1][1]), 510, 0.1) << text;
  }
  write("new.csv", "510,2,5\n");
  expect_refusal("out --data new.csv", "or the features alone");
}

TEST_F(Predict, NumbersAsColumnNamesAreNeverTakenForARow) {
  std::string table = "400,410,kind\n";
  for (int i = 0; i < 10; ++i) table += "1,2,caf\u00E8\n2,1,caf\u00E9\n";
  write("t.csv", table);
  EXPECT_THAT(shoal("run --data t.csv").err, HasSubstr("may be a header"));
  run_ok("--data t.csv --target kind --scale none --chains 99 --beta 1000 --prior-std 1");
  write("new.csv", "410,400\n1,2\n");
  const Rows rows = rows_of(shoal("predict out --data new.csv --time 125").out);
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[1][1], "caf\u00E9");
}

TEST_F(Predict, RefusesWhatItCannotApply) {
  write("t.csv", "a,b,y\n1,2,no\n2,1,yes\n");
  const std::string options = "--data t.csv --scale none --chains 9";
  run_ok(options + " --keep 0");
  expect_refusal("out --data t.csv", "kept no models");
  run_ok(options);
  write("other.csv", "a,c\n1,2\n");
  write("wide.csv", "1,2,3,4\n");
  write("holed.csv", "a,b\n1,2\n,\n2,1\n");
  expect_refusal("out --data holed.csv", "line 3: the row is empty");
  expect_refusal("out", "--data FILE");
  expect_refusal("nowhere --data t.csv", "nowhere/result.json");
  expect_refusal("out --data other.csv", "0 columns named \"b\"");
  expect_refusal("out --data wide.csv", "has 4 columns");
  expect_refusal("out --data t.csv --time 7", "no models at t = 7");
  expect_refusal("out --data t.csv --out t.csv", "would overwrite");
  const auto whole = result();
  for (const auto& [key, value, cause] : {std::tuple{"format_version", 2, "a later one"},
                                          {"dimension", 4, "disagree"},
                                          {"data", 0, "not as a run leaves it"}}) {
    auto changed = whole;
    changed[key] = value;
    write("out/result.json", changed.dump());
    expect_refusal("out --data t.csv", cause);
  }
  write("out/result.json", whole.dump());
  write("out/samples.npy", read("out/samples.npy").substr(0, 200));
  expect_refusal("out --data t.csv", "samples.npy is not as a run leaves it");
}

class PoissonProgram : public ProgramTest {
 protected:
  [[nodiscard]] std::string program() const override { return SHOAL_POISSON; }
};

TEST_F(PoissonProgram, PassesItsGradientCheckFindsTheLawAndPredicts) {
  const std::string example = "'" SHOAL_EXAMPLES "/poisson/visits.toml' --chains 200 ";
  EXPECT_THAT(shoal("check-gradient " + example).out, HasSubstr("ok: 24 derivatives"));
  write("new.csv", "distance,age\n-1,1\n");
  for (const char* options : {"", "--warm-start --prior-fraction 0.5 --ledger-batches 4"}) {
    run_ok(example + options);
    EXPECT_EQ(result()["settings"]["model"], "poisson");
    EXPECT_LT(result()["best"]["certificate"], 0.3);
    EXPECT_GT(result()["best"]["certificate"], result()["best"]["test_risk"]);
  }
  const Finished run = shoal("predict out --data new.csv");
  // Five hundred rows pin the exponent to about 0.05.
  EXPECT_NEAR(std::log(std::stod(rows_of(run.out).at(1).at(1))), 1 + 0.6 + 0.4, 0.2);
}

}  // namespace
}  // namespace shoal::testing
