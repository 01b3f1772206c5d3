// Tables on which a careless claim would be false, as a user would run them. They are generated.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "program.hpp"

namespace shoal::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Claims : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    std::filesystem::copy(environment("SHOAL_REFERENCE", SHOAL_REFERENCE) + "/claims", path_of(""));
  }

  [[nodiscard]] Finished run_on(const std::string& options, int status = 0) const {
    return with_status("run --chains 500 --quiet --no-densities --out out --data " + options,
                       status);
  }
  [[nodiscard]] Finished certify_on(const std::string& options, int status = 0) const {
    return with_status("certify --budget 1 --quiet --no-densities --out out --data " + options,
                       status);
  }
  [[nodiscard]] Finished predict_on(const std::string& file, int status = 0) const {
    return with_status("predict out --seed 1 --out p.csv --data " + file, status);
  }

  [[nodiscard]] double certified() const { return result()["best"]["certificate"]; }
  [[nodiscard]] int draws() const { return result()["data"]["independent_draws"]; }
  [[nodiscard]] std::string inputs() const { return result()["data"]["features"].dump(); }

  // Empty if the run has none of that kind.
  [[nodiscard]] std::string finding(const std::string& kind) const {
    const auto saved = result();
    for (const auto& one : saved["findings"]) {
      if (one["kind"] == kind) return one["text"];
    }
    return "";
  }

  // The file's first rows and its last, each under the header.
  void split_file(const std::string& name, int early_rows) const {
    const std::string text = read(name);
    std::size_t cut = text.find('\n') + 1;
    const std::string header = text.substr(0, cut);
    for (int row = 0; row < early_rows; ++row) cut = text.find('\n', cut) + 1;
    write("early.csv", text.substr(0, cut));
    write("late.csv", header + text.substr(cut));
  }

 private:
  [[nodiscard]] Finished with_status(const std::string& command, int status) const {
    const Finished done = shoal(command);
    EXPECT_EQ(done.status, status) << command << "\n" << done.out << done.err;
    return done;
  }
};

TEST_F(Claims, PatientsAreSplitAndCountedAlsoIfTheirIdIsIgnored) {
  for (const std::string options : {"groups.csv", "groups.csv --ignore patient_id"}) {
    EXPECT_THAT(run_on(options).out,
                HasSubstr("averaged over unseen values of column \"patient_id\""));
    EXPECT_EQ(draws(), 8);
    EXPECT_GE(certified(), 0.5);
    EXPECT_THAT(inputs(), Not(HasSubstr("patient_id")));
    EXPECT_THAT(predict_on("groups-new.csv").out, HasSubstr("each counting once"));
  }
  EXPECT_THAT(certify_on("groups.csv").out, HasSubstr("12 independent groups"));
  EXPECT_GE(certified(), 0.5);
}

TEST_F(Claims, NewPatientsRefuteACertificateThatCountedRows) {
  EXPECT_THAT(run_on("groups.csv --group none").out, HasSubstr("on unseen rows"));
  EXPECT_LT(certified(), 0.45);
  EXPECT_THAT(predict_on("groups-new.csv", 5).out,
              AllOf(HasSubstr("rows here refute the certificate"), Not(HasSubstr("at most"))));
  EXPECT_TRUE(exists("p.csv"));
}

TEST_F(Claims, CopiesCountOnceWithOrWithoutAnId) {
  EXPECT_THAT(run_on("copies.csv").out, HasSubstr("averaged over unseen distinct rows"));
  const double without_id = certified();
  EXPECT_GE(without_id, 0.5);
  EXPECT_THAT(run_on("copies-with-id.csv").out, HasSubstr("averaged over unseen distinct rows"));
  EXPECT_EQ(certified(), without_id);
}

TEST_F(Claims, NearCopiesCountOnce) {
  EXPECT_THAT(certify_on("near-copies.csv").out, HasSubstr("600 rows are 30 independent draws"));
  EXPECT_GE(certified(), 0.5);
}

TEST_F(Claims, RowsThatRepeatByChanceAreNotGrouped) {
  EXPECT_EQ(certify_on("few-values.csv").err, "");
  EXPECT_EQ(draws(), result()["data"]["certified_rows"]);
  EXPECT_NEAR(certified(), 0.15, 0.03);
}

TEST_F(Claims, TheHeadlineGivesTheShareOfRowsWhereRepeatsRaiseIt) {
  std::string text = read("train.csv");
  for (int copy = 0; copy < 3000; ++copy) {
    text += fmt::format("{:.3f},{:.3f},red,{}\n", 49.005 + copy % 21 * 0.1,
                        copy % 21 * 0.01 - 0.105, copy % 2 == 0 ? "yes" : "no");
  }
  write("repeats.csv", text);
  const auto headline = HasSubstr(
      "Counted row by row, repeats included, the error rate on the training table is higher: 4");
  EXPECT_THAT(certify_on("repeats.csv").out, AllOf(HasSubstr("confidence"), headline));
  EXPECT_THAT(read("out/report.html"), headline);
  EXPECT_THAT(predict_on("train.csv").out, headline);
  EXPECT_THAT(run_on("copies.csv").out, Not(HasSubstr("row by row")));
}

TEST_F(Claims, TheLabelIsNotReadOffASortedId) {
  EXPECT_THAT(certify_on("sorted-id.csv").out, HasSubstr("The inputs leave out column \"id\""));
  EXPECT_GE(certified(), 0.5);
  EXPECT_THAT(predict_on("sorted-id-new.csv").out, Not(HasSubstr("refute")));
  EXPECT_THAT(run_on("sorted-id.csv --use id").out, HasSubstr("4 features"));
  EXPECT_THAT(predict_on("sorted-id-new.csv", 5).out, HasSubstr("refute"));
}

TEST_F(Claims, NoNameOrAddressIsWritten) {
  const Finished done = run_on("contacts.csv");
  EXPECT_THAT(finding("id"), AllOf(HasSubstr("\"name\""), HasSubstr("\"email\"")));
  for (const std::string& text :
       {done.out, done.err, read("out/result.json"), read("out/report.html")}) {
    EXPECT_THAT(text, Not(::testing::ContainsRegex("example\\.org|person [0-9]")));
  }
}

TEST_F(Claims, TheLatestRowsRefuteACertificateOfDriftingData) {
  const Finished done = run_on("drift.csv", 5);
  const auto headline = HasSubstr("does not hold for the latest rows");
  EXPECT_THAT(done.out, AllOf(headline, Not(HasSubstr("confidence"))));
  EXPECT_THAT(done.err, headline);
  EXPECT_THAT(read("out/report.html"), headline);
  EXPECT_EQ(result()["refuted"], true);
  EXPECT_THAT(predict_on("drift.csv").out, AllOf(headline, Not(HasSubstr("confidence"))));
  EXPECT_THAT(certify_on("drift.csv --ignore date", 5).out, headline);
}

TEST_F(Claims, TestRowsRefuteItWhetherOrderedOrFromAFile) {
  EXPECT_THAT(run_on("drift.csv --order-by date", 5).out, HasSubstr("The test rows refute"));
  split_file("drift.csv", 1200);
  EXPECT_THAT(run_on("early.csv --test-data late.csv", 5).out, HasSubstr("The test rows refute"));
  EXPECT_THAT(run_on("early.csv --order-by row").out, HasSubstr("no later row is covered"));
  EXPECT_EQ(result()["refuted"], false);
  EXPECT_THAT(predict_on("late.csv", 5).out, HasSubstr("Likely causes"));
}

TEST_F(Claims, WithoutADateErrorsThatClimbAreNoted) {
  std::string undated;
  std::istringstream lines(read("drift.csv"));
  for (std::string line; std::getline(lines, line);)
    undated += line.substr(line.find(',') + 1) + '\n';
  write("undated.csv", undated);
  EXPECT_THAT(run_on("undated.csv").out, HasSubstr("Errors climb along the file"));
  EXPECT_THAT(run_on("train.csv").out, Not(HasSubstr("climb")));
}

TEST_F(Claims, NewRowsRefuteARegressionToo) {
  std::string rising = "x,y\n";
  std::string falling = rising;
  for (int i = 0; i < 500; ++i) {
    rising += fmt::format("{0}.5,{0}.25\n", i * 37 % 501);
    falling += fmt::format("{}.5,{}.25\n", i, 500 - i);
  }
  write("rising.csv", rising);
  write("falling.csv", falling);
  EXPECT_THAT(run_on("rising.csv").out, HasSubstr("confidence"));
  EXPECT_THAT(predict_on("rising.csv").out, HasSubstr("mean risk is 0."));
  EXPECT_THAT(predict_on("falling.csv", 5).out, HasSubstr("refute"));
}

TEST_F(Claims, ARareClassIsNamedWithTheBlindGuess) {
  const Finished done = run_on("imbalance.csv");
  EXPECT_THAT(finding("no_better"), HasSubstr("Always answering \"0\" errs on 2.93 %"));
  EXPECT_THAT(finding("class_errors"), ::testing::ContainsRegex("\"0\" [0-4]\\..*\"1\" 9[0-9]\\."));
  for (const std::string& shown :
       {done.out, read("out/report.html"), predict_on("imbalance.csv").out}) {
    EXPECT_THAT(shown, AllOf(HasSubstr("errs on 2.93 %"), HasSubstr("within each class")));
  }
}

TEST_F(Claims, AColumnThatGivesTheTargetAwayIsNamed) {
  EXPECT_THAT(run_on("leak.csv").out, HasSubstr("can be read off column \"billed\"."));
  EXPECT_EQ(run_on("leak.csv --ignore billed").err, "");
  EXPECT_EQ(result()["findings"].size(), 1U);
}

TEST_F(Claims, ASamplerThatNeverMovesIsNamedWithItsRemedy) {
  const std::string mala = "train.csv --algorithm mala --beta 400 --prior-std 1 --time 20";
  EXPECT_THAT(run_on(mala + " --eta 5").out, HasSubstr("hardly move"));
  EXPECT_THAT(finding("stuck"), HasSubstr("Lower --eta"));
  EXPECT_THAT(run_on(mala).out, Not(HasSubstr("hardly move")));
}

TEST_F(Claims, UnknownLabelsAreNamedAndNotCountedAsErrors) {
  EXPECT_EQ(run_on("train.csv").err, "");
  EXPECT_THAT(
      predict_on("new-labels-01.csv").out,
      AllOf(HasSubstr("The labels \"0\", \"1\" are unknown"), Not(HasSubstr("labelled rows"))));
}

TEST_F(Claims, ASweepSaysWhichRunsAreRefuted) {
  write("sweep.toml",
        "data = 'drift.csv'\nchains = 200\nno_densities = true\n[grid]\nbeta = [80, 160]\n");
  const Finished done = shoal("sweep sweep.toml --out out");
  EXPECT_EQ(done.status, 5);
  EXPECT_THAT(done.out, AllOf(HasSubstr("refuted"), Not(HasSubstr("confidence"))));
  EXPECT_THAT(done.err, HasSubstr("does not hold for the latest rows"));
  EXPECT_EQ(nlohmann::json::parse(read("out/sweep.json"))["runs"][1]["refuted"], true);
}

}  // namespace
}  // namespace shoal::testing
