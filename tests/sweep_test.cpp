// `shoal sweep`, as a user runs it.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

#include "program.hpp"

namespace shoal::testing {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Sweep : public ProgramTest {
 protected:
  // `text` goes on from the options at the top of the file.
  [[nodiscard]] Finished sweep(const std::string& text, const std::string& options = "") const {
    write("s.toml", "chains = 64\npoints = 3\nno-densities = true\n" + text);
    return shoal("sweep s.toml --quiet --out out " + options);
  }

  [[nodiscard]] json index() const { return json::parse(read("out/sweep.json")); }
  [[nodiscard]] json result_of(const std::string& run) const {
    return json::parse(read("out/" + run + "/result.json"));
  }

  void write_table(const std::string& name) const {
    std::string table = "x,\"a,b\",=y\n";
    for (int row = 0; row < 200; ++row) {
      table += fmt::format("{},{},{}\n", row % 17 + 9 * (row % 2), row + 0.5, row % 2);
    }
    write(name, table);
  }

  void expect_repeated(const std::string& run) const {
    const std::string command = result_of(run)["command"];
    ASSERT_THAT(command, StartsWith("shoal run "));
    const Finished again = shoal(command.substr(6) + " --quiet --out again");
    ASSERT_EQ(again.status, 0) << again.err;
    for (const char* file : {"/curves.csv", "/samples.npy"}) {
      EXPECT_TRUE(read(std::string("again") + file) == read("out/" + run + file)) << run << file;
    }
  }
};

// Every share that the run's certificates spend.
double delta_spent(const json& result) {
  const json& delta = result["delta"];
  double each_time = 0;
  for (const json& share : delta["each_time"]) each_time += share.get<double>();
  return delta["prior"].get<double>() + delta["times"].get<double>() * each_time;
}

TEST_F(Sweep, TheRunsTogetherSpendOneDeltaAndTheLeastIsNamed) {
  const Finished done =
      sweep("delta = 0.1\ncandidates = 7\n[grid]\nprior_std = [0.12, 0.24]\nbeta = [20, 80, 40]\n",
            "--candidates 5");
  ASSERT_EQ(done.status, 0) << done.err;
  const json top = index();
  ASSERT_EQ(top["runs"].size(), 6U);
  double spent = 0;
  double least = 1;
  for (const json& run : top["runs"]) {
    const json own = result_of(run["run"]);
    EXPECT_EQ(own["settings"]["candidates"], 30);
    EXPECT_EQ(run["certificate"], own["best"]["certificate"]);
    EXPECT_EQ(run["beta_over_n"],
              own["settings"]["beta"].get<double>() / own["data"]["certified_rows"].get<double>());
    spent += delta_spent(own);
    least = std::min(least, run["certificate"].get<double>());
  }
  EXPECT_NEAR(spent, 0.1 / 5, 1e-12);
  EXPECT_EQ(top["best"]["certificate"], least);
  EXPECT_EQ(top["runs"][1]["grid"], (json{{"prior_std", "0.12"}, {"beta", "80"}}));
  EXPECT_THAT(read("out/sweep.csv"), HasSubstr(fmt::format(",{},", least)));
  EXPECT_THAT(done.out, AllOf(HasSubstr("that of " + top["best"]["run"].get<std::string>()),
                              HasSubstr("With 90 % confidence"), Not(HasSubstr("problems"))));
}

TEST_F(Sweep, ComparesTheRunsAtTheLastTimeThatTheyShare) {
  const Finished done = sweep("eta = 0.005\n[grid]\nbeta = [4000, 80]\ntime = [100, 200]\n");
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(done.out, HasSubstr("all at t = 100"));
  const json runs = index()["runs"];
  EXPECT_EQ(runs[0]["t"], 0) << "the best time, which says nothing of training";
  for (const json& run : runs) {
    CurvesFile own = curves("out/" + run["run"].get<std::string>() + "/curves.csv");
    const std::size_t at = own["t"][1] == 100 ? 1 : 2;
    EXPECT_EQ(run["common_t"], 100);
    for (const std::string name : {"train_risk", "test_risk", "test_risk_se", "certificate"}) {
      EXPECT_EQ(run["common_" + name], own[name][at]) << name;
    }
    EXPECT_EQ(run["common_kl"], own[run["leading_kl"]][at]);
    EXPECT_THAT(done.out, HasSubstr(fmt::format("{:.4f}  {:.4f}", own["train_risk"][at],
                                                own["test_risk"][at])));
  }

  EXPECT_THAT(sweep("[grid]\ntime = [10, 13]\n").out, HasSubstr("share no time after the start"));
  EXPECT_TRUE(index()["runs"][0]["common_t"].is_null());
}

TEST_F(Sweep, EachRunIsThatOfItsOwnCommand) {
  ASSERT_EQ(sweep("[grid]\nhidden = [[2], [3, 2]]\nrows = [200, 300]\n").status, 0);
  EXPECT_EQ(result_of("run-004")["settings"]["hidden"], (json{3, 2}));
  for (const char* run : {"run-001", "run-004"}) expect_repeated(run);
  ASSERT_EQ(sweep("synthetic = 'halfspace'\n[grid]\nseed = [1, 2]\n").status, 0);
  expect_repeated("run-002");
  EXPECT_EQ(index()["problems"], 2);
}

TEST_F(Sweep, ColumnsThatVaryAreReadAgainAndTheirNamesStayText) {
  write_table("t.csv");
  const Finished done = sweep("data = 't.csv'\n[grid]\nignore = [['a,b']]\ntarget = ['=y', 'x']\n");
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(read("out/sweep.csv"),
              AllOf(StartsWith("run,ignore,target,problem,"), HasSubstr("\nrun-001,\"a,b\",'=y,1,"),
                    HasSubstr("\nrun-002,\"a,b\",x,2,")));
  EXPECT_THAT(done.out, HasSubstr("2 different problems"));
  expect_repeated("run-002");
  EXPECT_EQ(shoal("predict out/run-001 --data t.csv").status, 0);
}

TEST_F(Sweep, StandardInputServesEveryRun) {
  write_table("t.csv");
  const Finished done = sweep("[grid]\nbeta = [20, 40]\n", "--data - <t.csv");
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_EQ(result_of("run-002")["dimension"], 3);
}

TEST_F(Sweep, RefusesBeforeAnyRun) {
  struct Case {
    std::string text, options, message;
  };
  const std::string ten = " = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]\n";
  const std::vector<Case> cases{
      {"", "", "s.toml has no grid"},
      {"[grid]\ndelta = [0.1, 0.2]", "", "line 5: \"delta\" cannot vary"},
      {"[grid]\ncandidates = [1, 2]", "", "cannot vary"},
      {"[grid]\nbeta = 3", "", "no list of values"},
      {"[grid]\nbeta = []", "", "no list of values"},
      {"[grid]\nbetta = [3]", "", "The nearest is beta"},
      {"[grid]\nbeta = [3, 3.0]", "", "the same value twice"},
      {"[grid]\nprior-std = [1]\nprior_std = [2]", "", "given twice"},
      {"[grid]\nhidden = [2, 3]", "", "a list of lists"},
      {"[grid]\nchains = [2, 3]", "", "also set by s.toml, line 1"},
      {"[grid]\nbeta = [2, 3]", "--beta 4", "also set by --beta"},
      {"[grid]\nbeta = [2, 3]", "--sigma 0.01", "sets it another way"},
      {"[grid]\nbeta = [2, 3]", "--candidates 18446744073709551615", "too large"},
      {"[grid]\nbeta = [20, 'x']", "", "run-002 (beta = \"x\"): "},
      {"[grid]\nbeta = [20, 40]\neta = [0.01, -1]", "", "run-002 (beta = 20, eta = -1): "},
      {"[grid]\ntarget = ['diagnosis', 'nil']", "", "run-002 (target = \"nil\"): "},
      {"[grid]\ntarget = [1, 2]", "--data - </dev/null", "read only once"},
      {"[grid]\nbeta" + ten + "seed" + ten + "batch" + ten, "", "the grid has 1000 runs"}};
  for (const auto& [text, options, message] : cases) {
    const Finished done = sweep(text, options);
    EXPECT_EQ(done.status, 2) << text;
    EXPECT_THAT(done.err, HasSubstr(message));
    EXPECT_FALSE(exists("out")) << text;
  }
  EXPECT_THAT(shoal("run s.toml").err, HasSubstr("`shoal sweep`"));
}

TEST_F(Sweep, ReplacesAnEarlierSweepAndNothingElse) {
  write("out/run-009/curves.csv", "mine");
  EXPECT_THAT(sweep("[grid]\nbeta = [20]").err, HasSubstr("run-009 is not from an earlier sweep"));
  EXPECT_EQ(read("out/run-009/curves.csv"), "mine");
  ASSERT_EQ(finish(start("--version", "rm -r out;")).status, 0);

  ASSERT_EQ(sweep("[grid]\nbeta = [20, 40, 80]").status, 0);
  write("out/run-003/notes.txt", "mine");
  ASSERT_EQ(sweep("[grid]\nbeta = [30]").status, 0);
  EXPECT_FALSE(exists("out/run-002"));
  EXPECT_FALSE(exists("out/run-003/result.json"));
  EXPECT_EQ(read("out/run-003/notes.txt"), "mine");
}

TEST_F(Sweep, MarksARunThatDiverged) {
  const Finished done =
      sweep("synthetic = 'linear'\nlambda = 0.001\ntime = 400\n[grid]\neta = [4, 0.05]");
  EXPECT_EQ(done.status, 3);
  EXPECT_THAT(done.out, HasSubstr("  diverged\nrun-002"));
  EXPECT_THAT(done.err, AllOf(HasSubstr("run-001 (eta = 4): "), Not(HasSubstr("run-002"))));
  EXPECT_GT(index()["runs"][0]["diverged"], 0);
  EXPECT_EQ(index()["complete"], true);
}

TEST_F(Sweep, InterruptKeepsTheFinishedRunsAtTheWholeGridsPrice) {
  write("s.toml", "points = 3\n[grid]\nchains = [64, 1e12]\n");
  const pid_t process = start("sweep s.toml --quiet --threads 1 --out out");
  for (int tries = 0; tries < 3000 && !exists("out/run-001/result.json"); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  kill(process, SIGINT);
  const Finished done = finish(process);
  EXPECT_EQ(done.status, 130);
  EXPECT_THAT(done.err, HasSubstr("after 1 of 2 runs"));
  EXPECT_EQ(index()["complete"], false);
  EXPECT_EQ(result_of("run-001")["settings"]["candidates"], 2);
  EXPECT_TRUE(exists("out/report.html"));
  EXPECT_FALSE(exists("out/run-002"));
}

}  // namespace
}  // namespace shoal::testing
