// No command loses a user's file or an input, nor an earlier result before the new one is saved.
#include <fmt/core.h>

#include "stopped.hpp"

namespace shoal::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::Key;

constexpr const char* kSmallRun = "run --chains 32 --points 3 --quiet";
constexpr const char* kSmallSearch =
    "certify --synthetic halfspace --features 2 --rows 100 --budget 0.1 --no-densities --quiet";
constexpr const char* kSmallSweep = "sweep s.toml --quiet";
constexpr const char* kSmallFlow =
    "flow --synthetic linear --features 1 --no-bias --batch full --time 2 --points 2 --quiet";

class Keeping : public Stopped {
 protected:
  using Files = std::map<std::string, std::string>;

  void SetUp() override {
    Stopped::SetUp();
    write("s.toml", "chains = 32\npoints = 3\n[grid]\nbeta = [20, 40]\n");
    std::string table = "x,y\n";
    for (int row = 0; row < 200; ++row) table += fmt::format("{},{}\n", row * 37 % 211, row % 2);
    write("t.csv", table);
  }

  // With their contents. A link counts as its target's name.
  [[nodiscard]] Files files_in(const std::string& folder) const {
    Files files;
    for (const auto& entry : fs::recursive_directory_iterator(path_of(folder))) {
      const std::string name = entry.path().lexically_relative(path_of(folder));
      if (entry.is_symlink()) {
        files[name] = fs::read_symlink(entry);
      } else if (entry.is_regular_file() && !name.starts_with(".std")) {
        files[name] = read(entry.path());
      }
    }
    return files;
  }

  void ok(const std::string& command, const std::string& options = "") const {
    const Finished done = shoal(command + " " + options);
    ASSERT_EQ(done.status, 0) << command << " " << options << "\n" << done.err;
  }

  void refused(const std::string& command, const std::string& options,
               const std::string& words) const {
    const Files before = files_in(".");
    const Finished done = shoal(command + " " + options);
    EXPECT_EQ(done.status, 2) << command << " " << options;
    EXPECT_THAT(done.err, HasSubstr(words)) << command << " " << options;
    EXPECT_TRUE(files_in(".") == before) << command << " " << options;
  }

  void edit(const std::string& name, const std::string& from, const std::string& to) const {
    std::string text = read(name);
    write(name, text.replace(text.find(from), from.size(), to));
  }

  // The first that the text has between backticks, without the program's name.
  static std::string printed_command(const std::string& text, const std::string& command) {
    const std::size_t first = text.find("`shoal " + command) + 7;
    return text.substr(first, text.find('`', first) - first);
  }
};

TEST_F(Keeping, AUsersFileOfAnyOutputsNameStays) {
  const std::vector<std::pair<const char*, std::vector<std::string>>> outputs{
      {kSmallRun,
       {"curves.csv", "samples.npy", "densities.npz", "result.json", "report.html", ".lock",
        "checkpoint.shoal"}},
      {kSmallSearch, {"run.toml", "samples.npy"}},
      {kSmallSweep, {"sweep.csv", "sweep.json", "report.html", ".new-sweep"}},
      {kSmallFlow, {"flow.csv", "flow.npz", "flow.json"}}};
  for (const auto& [command, names] : outputs) {
    for (const std::string& name : names) {
      write("out/" + name, "my own notes, which are longer than any header\n");
      refused(command, "--out out", "out/" + name);
      fs::remove_all(path_of("out"));
    }
  }
}

TEST_F(Keeping, FilesOfTheSameFormatAreNotTakenForShoals) {
  for (const auto& [name, content] :
       Files{{"samples.npy",
              "\x93NUMPY\1 v {'descr': '<f4', 'fortran_order': False, 'shape': (0,), } \n"},
             {"result.json", "{\n  \"format_version\": 1,\n  \"accuracy\": 0.9\n}\n"},
             {"report.html", "<!DOCTYPE html>\n<title>My report</title>"},
             {"curves.csv", "t,loss\n0,1\n"},
             {"run.toml", "format_version = 1\nchains = 5\n"}}) {
    write("out/" + name, content);
    refused(kSmallSearch, "--out out", "would overwrite out/" + name);
    fs::remove_all(path_of("out"));
  }
}

TEST_F(Keeping, AnInputThatShoalWroteStaysUnderAnyPathOrLink) {
  ok("run --data t.csv --chains 32 --points 40 --out p");
  fs::create_symlink("p/curves.csv", path_of("soft.csv"));
  fs::create_hard_link(path_of("p/curves.csv"), path_of("hard.csv"));
  fs::create_directory_symlink("p", path_of("q"));
  const std::string on_curves = std::string(kSmallRun) + " --target weight_sq --clip 1";
  write("c.toml", "data = 'p/curves.csv'\n");
  for (const char* options :
       {"--data p/curves.csv --out p", "--data soft.csv --out p", "--data hard.csv --out p",
        "--data p/curves.csv --out q", "--data q/curves.csv --out new/../p",
        "--data - --out p <p/curves.csv", "c.toml --out p",
        "--data p/curves.csv --test-data p/curves.csv --out p"}) {
    refused(on_curves, options, "curves.csv, which is an input");
  }
  ok(on_curves, "--data p/curves.csv --out elsewhere");
}

TEST_F(Keeping, AConfigurationIsAnInput) {
  write("run.toml", "chains = 32\nsynthetic = 'halfspace'\n");
  ok("run run.toml --out .");
  ok(kSmallRun, "--out .");
  EXPECT_EQ(read("run.toml"), "chains = 32\nsynthetic = 'halfspace'\n");
  write("run.toml", "budget = 0.1\n");
  refused("certify run.toml", "--out .", "run.toml, which is an input");
  write("grid/sweep.csv", read("s.toml"));
  refused("sweep grid/sweep.csv", "--out grid", "sweep.csv, which is an input");
}

TEST_F(Keeping, EachKindOfRunReplacesItsEarlierResult) {
  for (const char* options :
       {"--algorithm sgd --init-std 0.1", "--algorithm mala --no-densities", "--clock both",
        "--hidden 3 --keep 0", "--synthetic linear --times 4", "--data t.csv"}) {
    ok("run --chains 32 --out out", options);
  }
  for (const char* command : {kSmallRun, kSmallFlow, kSmallFlow}) ok(command, "--out out");
  ok("report out");
  ok("run --synthetic linear --features 1 --chains 32 --out linear");
  write("rows.csv", "0.5\n0.25\n");
  write("claimed.csv", "");  // as mktemp leaves it
  for (int turn = 0; turn < 2; ++turn) {
    ok("report out linear");
    ok("predict linear --data rows.csv --out claimed.csv");
  }
}

TEST_F(Keeping, PredictAndReportReplaceOnlyTheirOwnKindOfFile) {
  ok(kSmallRun, "--data t.csv --out out");
  ok(kSmallRun, "--data t.csv --out other");
  write("new.csv", "x\n3\n");
  write("comparison.html", "<!DOCTYPE html>mine");
  for (const char* command : {"predict out --data new.csv", "report out"}) {
    for (const char* file : {"t.csv", "absent/../t.csv", "s.toml", "other/curves.csv"}) {
      refused(command, std::string("--out ") + file, "would overwrite");
    }
  }
  refused("predict out --data new.csv", "--out out/report.html", "would overwrite");
  refused("report out other", "", "would overwrite comparison.html");
  refused("report out", "--out other/report.html", "is the report of the run");
  ok("predict out --data new.csv --out p.csv");
  ok("predict out --data new.csv --out p.csv");
  refused("predict out --data p.csv", "--out p.csv", "which is an input");
}

TEST_F(Keeping, ARunTakesAwayOnlyTheConfigurationThatASearchLeft) {
  fs::create_directory(path_of("it's --a"));
  fs::copy(path_of("t.csv"), path_of("it's --a/it's --b.csv"));
  const std::string search = R"(certify --data "it's --a/it's --b.csv" --budget 0.1 --out out)";
  ok(search);
  ok(search, "--seed 1");
  const Files searched = files_in("out");
  const auto restore = [&] {
    for (const auto& [name, content] : searched) write("out/" + name, content);
  };
  ok(kSmallRun, "--out out");
  EXPECT_FALSE(exists("out/run.toml"));

  restore();
  ok("run out/run.toml --chains 8 --out out");
  EXPECT_EQ(read("out/run.toml"), searched.at("run.toml"));

  for (const char* edited : {"seed = 2\n", "seed = 1  # the best\n", ""}) {
    restore();
    edit("out/run.toml", "seed = 1\n", edited);
    const std::string mine = read("out/run.toml");
    refused(search, "", "out/run.toml, which is not as shoal wrote it");
    ok(kSmallRun, "--out out");
    EXPECT_EQ(read("out/run.toml"), mine);
  }
}

TEST_F(Keeping, ASweepAndARunDoNotShareAFolder) {
  ok(kSmallSweep, "--out out");
  for (const char* command : {kSmallRun, kSmallSearch}) {
    refused(command, "--out out", "out holds a sweep");
    refused(command, "--out out/run-001", "belongs to the sweep");
  }
  refused(kSmallSweep, "--out out/run-001", "belongs to the sweep");
  refused("report out/run-001", "--out out/report.html", "is the report of the sweep");
  ok("report out/run-001 out/run-002 --out out/report.html");
  ok(kSmallRun, "--out one");
  refused(kSmallSweep, "--out one", "one/result.json is not from an earlier sweep");
}

TEST_F(Keeping, ASweepRemovesNoInputOrEditedFileWithAnEarlierSweep) {
  ok(kSmallSweep, "--points 40 --out out");
  write("one.toml", "chains = 32\ntarget = 'weight_sq'\n[grid]\ndata = ['out/run-002/curves.csv']");
  refused("sweep one.toml", "--out out", "run-002/curves.csv, which is an input");
  edit("out/run-002/run.toml", "beta = 40", "beta = 50");
  refused(kSmallSweep, "--out out", "run-002/run.toml, which is not as shoal wrote it");
  fs::remove(path_of("out/run-002/run.toml"));
  fs::copy(path_of("out/run-001"), path_of("out/run-007"));
  refused(kSmallSweep, "--out out", "run-007 is not from an earlier sweep");
}

TEST_F(Keeping, ASweepOntoAFullDiskLeavesTheEarlierOneWhole) {
  ok(kSmallSweep, "--out out");
  const Files earlier = files_in("out");
  // Only the second run's samples pass the greater limit.
  write("big.toml", "chains = 4096\ntime = 20\nno-densities = true\n[grid]\nkeep = [1, 4096]\n");
  for (const char* blocks : {"20", "2000"}) {
    const Finished failed =
        finish(start("sweep big.toml --quiet --out out", fmt::format("ulimit -f {};", blocks)));
    EXPECT_EQ(failed.status, 4) << failed.err;
    for (const auto& [name, content] : earlier) EXPECT_TRUE(read("out/" + name) == content) << name;
  }
  const std::string first = read("out/.new-sweep/run-001/result.json");  // which has its seconds
  ok("resume out");
  EXPECT_EQ(read("out/run-001/result.json"), first);
  EXPECT_FALSE(exists("out/.new-sweep"));
  run_unbroken("sweep big.toml");
  expect_as_unbroken("/run-002");
  for (const char* name : {"/sweep.csv", "/run-002/run.toml"}) {
    EXPECT_EQ(read(std::string("out") + name), read(std::string("whole") + name));
  }
}

TEST_F(Keeping, ASweepThatIsCutShortWhileItMovesInLosesNoRun) {
  write("big.toml", "chains = 4096\ntime = 20\nno-densities = true\n[grid]\nkeep = [1, 2, 4096]\n");
  ASSERT_EQ(finish(start("sweep big.toml --quiet --out out", "ulimit -f 2000;")).status, 4);
  const std::string second = read("out/run-002/result.json");
  write("out/.new-sweep/sweep.json", read("out/sweep.json"));
  fs::rename(path_of("out/run-002"), path_of("out/.new-sweep/run-002"));
  ok("resume out");
  EXPECT_EQ(read("out/run-002/result.json"), second);
  EXPECT_FALSE(exists("out/.new-sweep"));
}

TEST_F(Keeping, AFileThatComesInMidRunStaysAndCostsNoWork) {
  const pid_t process = start(std::string(kManyChains) + kOften + " --threads 1 --out out");
  ASSERT_TRUE(wait_for_checkpoints(process, 1));
  write("out/curves.csv", "mine");
  const Finished failed = finish(process);
  EXPECT_EQ(failed.status, 4);
  EXPECT_THAT(failed.err, HasSubstr("`shoal resume out`"));
  EXPECT_THAT(files_in("out"), ElementsAre(Key("checkpoint.shoal"), Key("curves.csv")));
  EXPECT_EQ(read("out/curves.csv"), "mine");
  fs::remove(path_of("out/curves.csv"));
  ok("resume out");
}

TEST_F(Keeping, OnlyShoalsHalfWrittenFilesAreClearedAway) {
  write("out/.curves.csv.12.partial", "half");
  write("out/.download.12.partial", "mine");
  ok(kSmallRun, "--out out");
  EXPECT_FALSE(exists("out/.curves.csv.12.partial"));
  EXPECT_TRUE(exists("out/.download.12.partial"));
}

TEST_F(Keeping, UnderNohupAHangupStopsNothing) {
  const pid_t process =
      start(std::string(kManyChains) + kOften + " --threads 1 --out out", "trap '' HUP;");
  ASSERT_TRUE(wait_for_checkpoints(process, 1));
  kill(process, SIGHUP);
  EXPECT_EQ(finish(process).status, 0);
}

TEST_F(Keeping, PrintedCommandsWorkWhenPasted) {
  for (const std::string out : {R"("it's \$HOME; *")", "-o"}) {
    const Finished searched = shoal(fmt::format("{} --out={}", kSmallSearch, out));
    ASSERT_EQ(searched.status, 0) << searched.err;
    ok(printed_command(searched.out, "run"), "--out again");

    const Finished failed = finish(
        start(fmt::format("{} --out={}", kSmallRun, out), "export TMPDIR=.; ulimit -f 100;"));
    ASSERT_EQ(failed.status, 4) << failed.err;
    const Finished resumed = shoal(printed_command(failed.err, "resume"));
    EXPECT_EQ(resumed.status, 0) << resumed.err;
    EXPECT_THAT(resumed.out, HasSubstr("Resuming from"));
  }
}

TEST_F(Keeping, AConfigurationThatSetsNothingRunsNothing) {
  for (const char* text : {"", "# data = 't.csv'\n\n", "format_version = 1\n"}) {
    write("empty.toml", text);
    for (const char* command : {"run", "certify", "sweep", "flow"}) {
      refused(command, "empty.toml", "empty.toml sets no option");
    }
  }
}

}  // namespace
}  // namespace shoal::testing
