// The `command` in result.json, run by a shell.
#include <gmock/gmock.h>

#include <string>

#include "program.hpp"

namespace shoal::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class RepeatCommand : public ProgramTest {
 protected:
  void write_table(const std::string& name) const {
    std::string table = "a,\"it's, $(odd)\",b c,label\n";
    for (int row = 0; row < 60; ++row) {
      for (const int period : {7, 5, 3}) table += std::to_string(row % period) + ',';
      table += std::to_string(row % 7 / 3 - 1) + '\n';
    }
    write(name, table);
  }

  [[nodiscard]] std::string command() const { return result()["command"]; }

  void expect_repeats() const {
    const std::string program = "shoal ";
    ASSERT_TRUE(command().starts_with(program));
    const Finished again = shoal(command().substr(program.size()) + " --out again");
    ASSERT_EQ(again.status, 0) << command() << "\n" << again.err;
    EXPECT_TRUE(read("again/curves.csv") == read("out/curves.csv")) << command();
    EXPECT_EQ(nlohmann::json::parse(read("again/result.json"))["command"], command());
  }
};

TEST_F(RepeatCommand, NamesTheDeviceAndNothingThatChangesNoResult) {
  run_ok("--seed 3 --chains 99 --beta 33.333333333333336");
  EXPECT_EQ(command(), "shoal run --beta 33.333333333333336 --chains 99 --seed 3 --device " +
                           result()["device"].get<std::string>());
  expect_repeats();
}

TEST_F(RepeatCommand, QuotesForTheShell) {
  write_table("my table's $HOME *.csv");
  run_ok(R"(--data "my table's \$HOME *.csv" --ignore 'b c' --positive=-1,1 --chains 99)");
  expect_repeats();
}

TEST_F(RepeatCommand, OutlivesTheConfigurationFile) {
  write_table("study/t.csv");
  write("study/run.toml",
        "data = 't.csv'\nhidden = [3, 2]\nbeta = 5\nno_bias = true\ncenter = false\n"
        "no-warm-start = false\ntimes = [0, 2.5]\nchains = 5000\n");
  run_ok("study/run.toml --sigma 0.02 --chains 40");
  ASSERT_EQ(result()["settings"]["warm_start"], true);
  write("study/run.toml", "chains = 1\n");
  EXPECT_THAT(command(), Not(HasSubstr("toml")));
  expect_repeats();
}

TEST_F(RepeatCommand, NamesTheFileWhereAListCannotBeTyped) {
  write_table("t.csv");
  write("run.toml", "data = 't.csv'\npositive = [1]\nignore = [\"it's, $(odd)\"]\n");
  run_ok("run.toml --chains 40");
  EXPECT_THAT(command(), HasSubstr("run run.toml --chains 40"));
  expect_repeats();
}

}  // namespace
}  // namespace shoal::testing
