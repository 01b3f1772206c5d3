// `shoal resume`, with real processes and signals.
#include <fmt/core.h>

#include "stopped.hpp"

namespace shoal::testing {
namespace {

namespace fs = std::filesystem;

class Resume : public Stopped {
 protected:
  // No process lives much past its second checkpoint, so this ends only if their work adds up.
  void kill_until_done(const std::string& command) {
    constexpr int kMostKills = 500;
    int kills = 0;
    for (; kills < kMostKills; ++kills) {
      const pid_t process =
          start(fmt::format("{}{} --out out --threads {}", kills == 0 ? command : "resume out",
                            kOften, 1 + kills % 3));
      if (wait_for_checkpoints(process, 2)) wait_at_random();
      kill(process, SIGKILL);
      const Finished leg = finish(process);
      if (leg.status == 0) break;
      ASSERT_EQ(leg.status, -SIGKILL) << leg.err;
    }
    EXPECT_GE(kills, 1);
    EXPECT_LT(kills, kMostKills);
    fs::remove(path_of("out/.lock"));  // if a kill came just after the end
  }

  void write_table(const std::string& name, int changed_row = -1) const {
    std::string table = "x,y\n";
    for (int row = 0; row < 200; ++row)
      table += fmt::format("{},{}\n", row == changed_row ? 0.5 : row % 17, row % 3 == 0);
    write(name, table);
  }

  void expect_refusal(const std::string& command, const std::string& words, int status = 2) const {
    const std::string before = read("out/checkpoint.shoal");
    const Finished refused = shoal(command);
    EXPECT_EQ(refused.status, status) << command;
    EXPECT_THAT(refused.err, HasSubstr(words));
    EXPECT_TRUE(read("out/checkpoint.shoal") == before);
  }

  // That it takes up the checkpoint, for a run that would never end.
  void expect_to_go_on(const std::string& command, const std::string& before = "") const {
    const pid_t process = start(command + kOften, before);
    EXPECT_TRUE(wait_for_checkpoints(process, 1));
    kill(process, SIGTERM);
    const Finished stopped = finish(process);
    EXPECT_EQ(stopped.status, 130) << stopped.err;
  }
};

TEST_F(Resume, ManyChainsKilledAtRandomGiveTheSameBytes) {
  run_unbroken(kManyChains);
  kill_until_done(kManyChains);
  expect_as_unbroken();
  EXPECT_TRUE(read("out/densities.npz") == read("whole/densities.npz"));
}

TEST_F(Resume, AFewLongChainsKilledAtRandomGiveTheSameBytes) {
  run_unbroken(kLongChains);
  kill_until_done(kLongChains);
  expect_as_unbroken();
}

TEST_F(Resume, AWarmNetworkOnBothClocksKilledAtRandomGivesTheSameBytes) {
  const std::string command =
      "run --device cpu --model mlp --hidden 100 --warm-start --clock both --chains 64 --keep 20 "
      "--time 40 --score-rows 32";
  run_unbroken(command);
  kill_until_done(command);
  expect_as_unbroken();
}

TEST_F(Resume, ChainsWithMomentumKilledAtRandomGiveTheSameModel) {
  const std::string command =
      "run --device cpu --algorithm underdamped --hidden 8 --anneal 300 --chains 64 --one-model";
  run_unbroken(command);
  kill_until_done(command);
  expect_as_unbroken();
}

TEST_F(Resume, ASearchKilledAtRandomMakesTheSameChoice) {
  const std::string command = "certify --device cpu --budget 1.5 --keep 100";
  run_unbroken(command);
  kill_until_done(command);
  expect_as_unbroken();
  EXPECT_EQ(read("out/run.toml"), read("whole/run.toml"));
  EXPECT_EQ(result()["search"], nlohmann::json::parse(read("whole/result.json"))["search"]);
}

TEST_F(Resume, ASweepKilledAtRandomGivesTheSameTables) {
  write("s.toml",
        "device = 'cpu'\nchains = 3e4\nkeep = 100\npoints = 4\n[grid]\nbeta = [20, 40, 80]\n");
  run_unbroken("sweep s.toml");
  write("earlier.toml", "chains = 10\n[grid]\nseed = [1, 2, 3, 4]\n");
  for (const bool over_another : {false, true}) {
    if (over_another) {
      ASSERT_EQ(shoal("sweep earlier.toml --out out").status, 0);
    }
    kill_until_done("sweep s.toml");
    for (const char* run : {"/run-001", "/run-002", "/run-003"}) expect_as_unbroken(run);
    EXPECT_EQ(read("out/sweep.csv"), read("whole/sweep.csv"));
    EXPECT_EQ(read("out/sweep.json"), read("whole/sweep.json"));
    EXPECT_FALSE(exists("out/run-004"));
  }
}

TEST_F(Resume, ASweepTakesItsOwnFinishedRunsAndNoOthers) {
  write("s.toml", "device = 'cpu'\npoints = 3\n[grid]\nchains = [64, 65, 1e12]\n");
  write("other.toml", "points = 3\n[grid]\nchains = [10, 11, 12, 13]\n");
  ASSERT_EQ(shoal("sweep other.toml --out other").status, 0);
  const auto until_the_third_run = [&](const std::string& command) {
    fs::remove(path_of(".stdout"));
    const pid_t process = start(command);
    EXPECT_TRUE(
        wait_until(process, [&] { return read(".stdout").find("run-002") != std::string::npos; }));
    kill(process, SIGINT);
    EXPECT_EQ(finish(process).status, 130);
  };
  until_the_third_run("sweep s.toml --out out");
  const std::string table = read("out/sweep.csv");
  const std::string second = read("out/run-002/result.json");  // which has its seconds

  until_the_third_run("resume out --out other");
  EXPECT_EQ(read("other/sweep.csv"), table);
  EXPECT_EQ(read("other/run-002/result.json"), second);
  EXPECT_FALSE(exists("other/run-004"));

  fs::remove(path_of("out/run-001/result.json"));
  until_the_third_run("resume out");
  EXPECT_EQ(read("out/sweep.csv"), table);
  EXPECT_EQ(read("out/run-002/result.json"), second);
}

TEST_F(Resume, IntoAnotherFolderAgainGoesOnFromThere) {
  interrupt(kEndless);
  fs::rename(path_of("out"), path_of("first"));
  interrupt("resume first");
  EXPECT_THAT(read(".stdout"), HasSubstr("Resuming from first"));
  interrupt("resume first");
  EXPECT_THAT(read(".stdout"), HasSubstr("Resuming from out"));
}

TEST_F(Resume, ASignalSavesTheWorkWithoutWaitingForTheClock) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    for (const char* name : {"out", ".stderr"}) fs::remove_all(path_of(name));
    const pid_t process = start("run --device cpu --chains 16 --time 1e9 --no-densities --out out");
    EXPECT_TRUE(
        wait_until(process, [&] { return read(".stderr").find('%') != std::string::npos; }));
    const std::size_t at_first = read("out/checkpoint.shoal").size();
    kill(process, signal);
    EXPECT_EQ(finish(process).status, 130);
    EXPECT_THAT(read("out/checkpoint.shoal"), HasSubstr("cpu 1 ")) << "a snapshot";
    EXPECT_LT(at_first, 1000U);
  }
}

TEST_F(Resume, TheSameCommandGoesOnAndAFinishedRunIsLeftAlone) {
  run_unbroken(kManyChains);
  interrupt(kManyChains);
  EXPECT_THAT(shoal(std::string(kManyChains) + " --out out").out, HasSubstr("Resuming from out"));
  expect_as_unbroken();
  const Finished again = shoal("resume out");
  EXPECT_EQ(again.status, 0);
  EXPECT_THAT(again.out, HasSubstr("nothing to resume"));
  expect_refusal("resume nowhere", "has no checkpoint.shoal");
}

TEST_F(Resume, NamesTheSettingOrTheDataThatHasChanged) {
  write_table("t.csv");
  write("c.toml", "data = 't.csv'\nbeta = 40\n");
  interrupt("run c.toml --device cpu --chains 1e12 --keep 10");
  expect_refusal("resume out --chains 5", "--chains was 1000000000000 and is now 5");
  expect_refusal("resume out --seed 3", "--seed was not given and is now 3");
  expect_refusal("resume out --budget 3", "does not apply to `shoal run`");
  expect_refusal("run c.toml --chains 9 --keep 10 --out out", "is now 9");
  expect_refusal("certify --data t.csv --out out", "the command was run");
  write("c.toml", "data = 't.csv'\nbeta = 41\n");
  expect_refusal("resume out", "--beta was 40 and is now 41");
  write("c.toml", "# The same settings.\nbeta = 4e1\ndata = 't.csv'\n");
  write_table("t.csv", 150);
  expect_refusal("resume out", "--data t.csv has changed");
  write_table("t.csv");
  expect_to_go_on("resume out --chains 1000000000000");
}

TEST_F(Resume, GoesOnFromElsewhereWithoutItsConfigurationAndWithMovedData) {
  write_table("t.csv");
  write("c.toml", "data = 't.csv'\n");
  interrupt("run c.toml --device cpu --chains 1e12 --keep 10");
  fs::remove(path_of("c.toml"));
  fs::create_directory(path_of("elsewhere"));
  expect_to_go_on("resume ../out", "cd elsewhere;");
  fs::rename(path_of("t.csv"), path_of("elsewhere/moved.csv"));
  expect_refusal("resume out", "t.csv");
  expect_to_go_on("resume ../out --data moved.csv", "cd elsewhere;");
  expect_to_go_on("resume out");
}

TEST_F(Resume, AStreamMustGiveTheSameRows) {
  write_table("t.csv");
  write_table("other.csv", 150);
  interrupt("run --data - --test-fraction 0 --device cpu --chains 1e12 --keep 10 <t.csv");
  expect_refusal("resume out <other.csv", "the table that the stream gave has changed");
  expect_to_go_on("resume out <t.csv");
}

TEST_F(Resume, AnotherInstructionSetGoesOnWithAWarning) {
  interrupt(std::string(kManyChains) + " --simd portable");
  const Finished done = shoal("resume out --device cpu");
  ASSERT_EQ(done.status, 0) << done.err;
  if (result()["device_name"].dump().find("portable") != std::string::npos) GTEST_SKIP();
  EXPECT_THAT(done.err, HasSubstr("was begun with portable"));
  run_unbroken(kManyChains);
  const auto whole = nlohmann::json::parse(read("whole/result.json"));
  EXPECT_EQ(result()["chain_steps"], whole["chain_steps"]);
  EXPECT_NEAR(result()["best"]["certificate"], whole["best"]["certificate"], 1e-3);
}

TEST_F(Resume, ADamagedOrNewerCheckpointIsRefusedAndEarlierResultsStay) {
  run_ok("--chains 50");
  const std::string earlier = read("out/curves.csv");
  interrupt(kEndless);
  const std::string good = read("out/checkpoint.shoal");
  const auto with_byte = [&](std::size_t place, char byte) {
    return std::string(good).replace(place, 1, 1, byte);
  };
  for (const auto& [bytes, words] :
       {std::pair{with_byte(good.size() / 2, static_cast<char>(~good[good.size() / 2])),
                  "checksum"},
        {good.substr(0, good.size() - 100), "checksum"},
        {"", "ends too early"},
        {with_byte(0, 'x'), "does not begin"},
        {with_byte(8, 3), "has format version 3"}}) {
    write("out/checkpoint.shoal", bytes);
    expect_refusal("resume out", words);
    expect_refusal("run --chains 50 --out out", words);
  }
  EXPECT_EQ(read("out/curves.csv"), earlier);
}

TEST_F(Resume, ASecondRunAimedAtTheFolderIsRefused) {
  const pid_t first = start(std::string(kEndless) + " --out out");
  EXPECT_TRUE(wait_for_checkpoints(first, 1));
  expect_refusal("run --chains 50 --out out", fmt::format("another shoal, process {} on", first));
  expect_refusal("flow --model double-well --out out", "is writing to out");
  kill(first, SIGKILL);
  EXPECT_EQ(finish(first).status, -SIGKILL);
  run_ok("--chains 50");
}

TEST_F(Resume, AFolderThatFailsInMidRunCostsNoWork) {
  run_unbroken(kManyChains);
  fs::create_directory(path_of("refuge"));
  const pid_t process =
      start(std::string(kManyChains) + kOften + " --out out", "export TMPDIR=refuge;");
  ASSERT_TRUE(wait_for_checkpoints(process, 1));
  kill(process, SIGSTOP);
  fs::rename(path_of("out"), path_of("gone"));
  write("out", "a file, in which no folder can be made");
  kill(process, SIGCONT);
  const Finished failed = finish(process);
  EXPECT_EQ(failed.status, 4);
  EXPECT_THAT(failed.err, AllOf(HasSubstr("warning: cannot write"),
                                HasSubstr("`shoal resume refuge/shoal-rescued-")));
  EXPECT_THAT(failed.out, HasSubstr("confidence"));
  fs::remove(path_of("out"));
  EXPECT_EQ(shoal("resume refuge/* --out out").status, 0);
  expect_as_unbroken();
}

TEST_F(Resume, AFullDiskLeavesTheLastGoodCheckpoint) {
  run_unbroken(kManyChains);
  interrupt(kManyChains);
  const std::string good = read("out/checkpoint.shoal");
  const Finished failed = finish(start(std::string("resume out") + kOften, "ulimit -f 20;"));
  EXPECT_EQ(failed.status, 4);
  EXPECT_THAT(failed.err, AllOf(HasSubstr("free space"), HasSubstr("goes on from the last one")));
  EXPECT_TRUE(read("out/checkpoint.shoal") == good);
  EXPECT_EQ(shoal("resume out").status, 0);
  expect_as_unbroken();
}

TEST_F(Resume, AReadOnlyFolderIsRefusedBeforeAnyWork) {
  interrupt(kEndless);
  // Permissions do not hold root back, and /proc does.
  expect_refusal("resume out --out /proc/shoal", "cannot write /proc", 4);
  EXPECT_THAT(read(".stdout"), ::testing::IsEmpty());
}

class ResumeCustomModel : public Resume {
 protected:
  [[nodiscard]] std::string program() const override { return path_of("poisson"); }
};

TEST_F(ResumeCustomModel, NeedsTheVeryProgram) {
  fs::copy_file(SHOAL_POISSON, program());
  interrupt("run '" SHOAL_EXAMPLES "/poisson/visits.toml' --device cpu --chains 1e12 --keep 10");
  expect_to_go_on("resume out");
  write("poisson", read("poisson") + "rebuilt");
  expect_refusal("resume out", "the program has been rebuilt");
  fs::copy_file(SHOAL_PROGRAM, program(), fs::copy_options::overwrite_existing);
  expect_refusal("resume out", "from the program poisson");
}

}  // namespace
}  // namespace shoal::testing
