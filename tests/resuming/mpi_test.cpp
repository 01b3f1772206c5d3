// Real ranks under Open MPI's mpirun, on this machine.
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "stopped.hpp"

namespace shoal::testing {
namespace {

class Ranks : public Stopped {
 protected:
  void SetUp() override {
    Stopped::SetUp();
    if (std::string(SHOAL_MPIRUN).empty()) GTEST_SKIP() << "this build has no Open MPI";
    // Each rank notes its process, so that a test can signal it.
    write("rank.sh", "echo $$ >pid$OMPI_COMM_WORLD_RANK; exec \"$@\"");
  }

  [[nodiscard]] std::string program() const override {
    return under_mpirun_ ? SHOAL_MPIRUN : SHOAL_PROGRAM;
  }

  // One command for each rank.
  pid_t launch(const std::vector<std::string>& commands,
               const std::string& rank_program = SHOAL_PROGRAM) {
    std::string arguments =
        "--allow-run-as-root --oversubscribe --bind-to none --mca btl self,vader";
    for (const std::string& command : commands) {
      arguments += fmt::format("{} -n 1 sh rank.sh '{}' {}",
                               &command == commands.data() ? "" : " :", rank_program, command);
    }
    under_mpirun_ = true;
    const pid_t process = start(arguments, "export TMPDIR=$PWD;");
    under_mpirun_ = false;
    return process;
  }

  pid_t launch(std::size_t ranks, const std::string& command) {
    return launch(std::vector(ranks, command));
  }

  [[nodiscard]] pid_t process_of(int rank) const {
    return std::stoi(read(fmt::format("pid{}", rank)));
  }

  // Lets two ranks work for a while, and sends one of them a signal.
  Finished stop_rank(int rank, int signal, const std::string& command) {
    const pid_t job = launch(2, command + kOften + " --threads 1 --out out");
    EXPECT_TRUE(wait_for_checkpoints(job, 3));
    wait_at_random();
    kill(process_of(rank), signal);
    return finish(job);
  }

  void expect_success(pid_t job) const {
    const Finished done = finish(job);
    ASSERT_EQ(done.status, 0) << done.err;
  }

 private:
  bool under_mpirun_ = false;
};

TEST_F(Ranks, TwoThreeAndUnequalOnesGiveTheBytesOfOneProcess) {
  run_unbroken(kManyChains);
  const std::string command = std::string(kManyChains) + " --quiet --out out";
  expect_success(launch(2, command));
  expect_as_unbroken();
  expect_success(launch({command + " --threads 1", command + " --threads 3", command}));
  expect_as_unbroken();
  EXPECT_TRUE(read("out/densities.npz") == read("whole/densities.npz"));
  EXPECT_THAT(result()["device_name"].dump(), AllOf(HasSubstr("2 x (CPU"), HasSubstr("3 threads")));
  const std::string said = read(".stdout");
  EXPECT_EQ(said.find("Wrote"), said.rfind("Wrote"));
}

TEST_F(Ranks, EveryKindOfProblemCrossesWhole) {
  write("s.toml", "chains = 3000\ntime = 40\n[grid]\nseed = [1, 2]\n");
  for (const auto& [command, run] : std::vector<std::pair<std::string, std::string>>{
           {"run --model mlp --prior-by-fan-in --warm-start --ledger-batches 2 --chains 100 --time "
            "30",
            ""},
           {"run --algorithm mala --anneal 50 --box 2 --loss-bound 2 --chains 300", ""},
           {"run --noise laplace --sigma 0.02 --init-std 0.1 --lambda 0 --clip 1 --chains 4000 "
            "--time 40",
            ""},
           {"run --algorithm underdamped --anneal 50 --components 9 --one-model --chains 200", ""},
           {"run --algorithm sgd --optimizer adam --endpoint-noise 0.1 --chains 3000 --time 40",
            ""},
           {"certify --budget 0.5", ""},
           {"sweep s.toml", "/run-002"}}) {
    SCOPED_TRACE(command);
    for (const char* folder : {"whole", "out"}) std::filesystem::remove_all(path_of(folder));
    run_unbroken(command + " --device cpu");
    expect_success(launch(2, command + " --device cpu --quiet --out out"));
    expect_as_unbroken(run);
  }
}

TEST_F(Ranks, AUsersModelRunsOnAllOfThem) {
  const std::string command =
      "run '" SHOAL_EXAMPLES
      "/poisson/visits.toml' --device cpu --chains 200 --time 100 --quiet --out ";
  expect_success(start("", "exec '" SHOAL_POISSON "' " + command + "whole >.stdout;"));
  expect_success(launch({command + "out", command + "out"}, SHOAL_POISSON));
  expect_as_unbroken();
}

TEST_F(Ranks, AKilledOneEndsTheJobWhichAnotherNumberOfRanksFinishes) {
  const std::string command = "run --device cpu --chains 2.5e5 --keep 500 --points 6";
  run_unbroken(command);
  EXPECT_NE(stop_rank(1, SIGKILL, command).status, 0);
  ASSERT_TRUE(exists("out/checkpoint.shoal"));
  EXPECT_NE(stop_rank(0, SIGKILL, "resume out").status, 0);
  ASSERT_TRUE(exists("out/checkpoint.shoal"));
  expect_success(launch(3, "resume out"));
  EXPECT_THAT(read(".stdout"), HasSubstr("Resuming"));
  expect_as_unbroken();
}

TEST_F(Ranks, ASignalToAnyOneSavesTheLongChainsOfAll) {
  const std::string command = "run --device cpu --chains 32 --time 1e6 --points 6 --no-densities";
  run_unbroken(command);
  const pid_t job = launch(2, command + " --threads 1 --out out");
  // The second line of progress comes after a second.
  EXPECT_TRUE(wait_until(job, [&] { return std::ranges::count(read(".stderr"), '%') >= 2; }));
  kill(process_of(1), SIGTERM);
  const Finished stopped = finish(job);
  EXPECT_EQ(stopped.status, 130);
  EXPECT_THAT(stopped.err, HasSubstr("`shoal resume out`"));
  expect_success(launch(3, "resume out"));
  expect_as_unbroken();
}

TEST_F(Ranks, BadInputIsSaidOnceAndOtherCommandsAreRefused) {
  const Finished bad = finish(launch(3, "run --chains 0"));
  EXPECT_EQ(bad.status, 2);
  EXPECT_NE(bad.err.find("--chains is 0"), std::string::npos);
  EXPECT_EQ(bad.err.find("--chains is 0"), bad.err.rfind("--chains is 0"));
  const Finished mixed = finish(launch({"run --seed 1", "run --seed 2"}));
  EXPECT_EQ(mixed.status, 2);
  EXPECT_THAT(mixed.err,
              AllOf(HasSubstr("rank 1 was given another command"), HasSubstr("SHOAL_MPI=off")));
}

class Launcher : public Stopped {};

TEST_F(Launcher, AProgramWithoutTheModuleRefusesToBeARankAndRunsAlone) {
  std::filesystem::copy_file(SHOAL_PROGRAM, path_of("alone"));
  const auto as_rank = [&](const std::string& environment) {
    return finish(start(
        "", "exec env PMI_SIZE=2 " + environment + " ./alone run --chains 9 >.stdout 2>.stderr;"));
  };
  EXPECT_THAT(as_rank("").err, HasSubstr("one of 2 ranks, and shoal was built without MPI"));
  EXPECT_EQ(as_rank("SHOAL_MPI=off").status, 0);
}

// The copy has no module beside it, so it fails exactly when it takes itself for a rank.
TEST_F(Launcher, OnlyATaskThatSlurmConnectedIsARank) {
  std::filesystem::copy_file(SHOAL_PROGRAM, path_of("alone"));
  const auto as_task = [&](const std::string& environment, const std::string& command) {
    write("task.sh", "export SLURM_STEP_NUM_TASKS=4 SLURM_TASK_PID=$$ " + environment + "\n" +
                         command + " --version\nexit $?");
    return finish(start("", "exec setsid --wait sh task.sh >.stdout 2>.stderr;"));
  };
  const Finished first = as_task("SLURM_PROCID=0", "./alone");
  EXPECT_EQ(first.status, 0);
  EXPECT_EQ(first.err, "");
  const Finished second = as_task("SLURM_PROCID=1", "./alone");
  EXPECT_EQ(second.status, 0);
  EXPECT_THAT(second.err, HasSubstr("srun did not connect its 4 tasks"));
  EXPECT_EQ(as_task("SLURM_PROCID=1 SHOAL_MPI=off", "./alone").err, "");

  for (const std::string connected : {"PMIX_RANK=0", "PMI_SIZE=4"}) {
    SCOPED_TRACE(connected);
    EXPECT_THAT(as_task(connected, "./alone").err, HasSubstr("one of 4 ranks"));
    // Under --pty: typed into the shell, as the task itself, and under a launcher typed there.
    const std::string terminal = connected + " SLURM_PTY_PORT=1";
    EXPECT_EQ(as_task(terminal, "./alone").status, 0);
    EXPECT_EQ(as_task(terminal, "exec ./alone").status, 4);
    EXPECT_EQ(as_task(terminal, "OMPI_COMM_WORLD_SIZE=2 ./alone").status, 4);
  }
}

}  // namespace
}  // namespace shoal::testing
