// What a release wrote must open in every later version. tests/stored/README.md lists the files.
#include <fmt/core.h>

#include "../support.hpp"
#include "io/checkpoint_file.hpp"
#include "io/saved_curves.hpp"
#include "stopped.hpp"

namespace shoal::testing {
namespace {

constexpr const char* kVersion1 = SHOAL_REFERENCE "/../stored/version_1";

// The scratch folder is a copy of the stored one.
class Stored : public Stopped {
 protected:
  void SetUp() override {
    Stopped::SetUp();
    std::filesystem::copy(kVersion1, path_of(""), std::filesystem::copy_options::recursive);
  }

  void expect_done(const std::string& command) const {
    const Finished done = shoal(command);
    EXPECT_EQ(done.status, 0) << command << "\n" << done.err;
  }

  // Another compiler may round otherwise, and a later version may add columns.
  void expect_curves_of(const std::string& stored, const std::string& folder) const {
    const SavedCurves then = parse_curves(read(stored + "/curves.csv"), stored);
    const SavedCurves now = parse_curves(read(folder + "/curves.csv"), folder);
    ASSERT_EQ(now.times, then.times);
    for (const char* name : {"train_risk", "test_risk", "weight_sq", "kl_path", "certificate"}) {
      EXPECT_THAT(now.find(name)->values,
                  ::testing::Pointwise(::testing::DoubleNear(1e-3), then.find(name)->values))
          << folder << ", " << name;
    }
  }

  void expect_predictions_of(const std::string& name, const std::string& folder,
                             const std::string& rows) const {
    const Finished done = shoal(fmt::format("predict {} --data {} --seed 1", folder, rows));
    EXPECT_EQ(done.status, 0) << done.err;
    EXPECT_EQ(done.out, read(name + "_predictions.csv")) << folder;
  }

  // Work that is started again gives the same result, so only a damaged entry shows that it is
  // read.
  void expect_every_entry_to_be_read(const std::string& folder) const {
    const Checkpoint whole = read_checkpoint(path_of(folder));
    ASSERT_FALSE(whole.entries.empty());
    for (const auto& [key, bytes] : whole.entries) {
      Checkpoint damaged = whole;
      damaged.entries[key] = std::make_shared<const std::string>("x");
      write_checkpoint(damaged, path_of(folder));
      EXPECT_THAT(shoal("resume " + folder).err, HasSubstr("saved work ends too early")) << key;
    }
    write_checkpoint(whole, path_of(folder));
  }

  void resume_with_its_work(const std::string& folder) const {
    expect_every_entry_to_be_read(folder);
    expect_done("resume " + folder);
    EXPECT_FALSE(exists(folder + "/checkpoint.shoal"));
  }
};

TEST_F(Stored, ConfigurationsGiveTheirCurvesAgain) {
  expect_done("run run.toml --device cpu --simd portable --out again");
  expect_curves_of("run", "again");
  for (const char* folder : {"certify", "sweep/run-002"}) {
    expect_done(fmt::format("run {}/run.toml --out again", folder));
    expect_curves_of(folder, "again");
  }
}

TEST_F(Stored, FinishedFoldersAreDrawnAndCompared) {
  for (const std::string folder : {"run", "visits", "certify", "sweep/run-001"}) {
    expect_done("report " + folder);
    const auto stored = nlohmann::json::parse(read(folder + "/result.json"));
    EXPECT_THAT(read(folder + "/report.html"), HasSubstr(stored["best"]["certificate"].dump()));
  }
  expect_done("report run visits certify sweep/run-001 sweep/run-002");
  EXPECT_THAT(read("comparison.html"), HasSubstr("sweep/run-002"));
}

TEST_F(Stored, FinishedFoldersPredictAsTheyDid) {
  expect_predictions_of("run", "run", "new_points.csv");
  expect_predictions_of("certify", "certify", "new_points.csv");
  expect_predictions_of("sweep", "sweep/run-002", "new_points.csv");
  expect_predictions_of("visits", "visits", "new_visits.csv");
}

TEST_F(Stored, WhatItWroteMayBeReplaced) {
  for (const char* folder : {"run", "visits", "certify"}) {
    expect_done(fmt::format("run --chains 32 --out {}", folder));
  }
  EXPECT_FALSE(exists("certify/run.toml"));
  write("one.toml", "chains = 32\n[grid]\nbeta = [20]\n");
  expect_done("sweep one.toml --out sweep");
  EXPECT_FALSE(exists("sweep/run-002"));
  expect_done("flow --synthetic linear --features 1 --no-bias --batch full --time 2 --out flow");
  expect_done("predict sweep_interrupted/run-001 --data new_points.csv --out run_predictions.csv");
}

TEST_F(Stored, ARunResumes) {
  resume_with_its_work("run_interrupted");
  expect_curves_of("run", "run_interrupted");
}

TEST_F(Stored, ARunThatCountedVisitsResumesAndCountsPatients) {
  const Finished done = shoal("resume visits_interrupted");
  EXPECT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(done.err, HasSubstr("the chains start again"));
  expect_done(
      "run --data visits.csv --target outcome --chains 3000 --keep 16 --points 3 --no-densities "
      "--device cpu --simd portable --out out");
  EXPECT_EQ(result()["data"]["independent_draws"], 28);
  EXPECT_EQ(read("visits_interrupted/curves.csv"), read("out/curves.csv"));
}

// The release had no input for a missing number, so its work is that of --plain-inputs.
TEST_F(Stored, WorkOnATableWithMissingNumbersGoesOnWithItsOwnInputs) {
  std::string table = "a,b,y\n";
  for (int i = 0; i < 300; ++i) {
    table += fmt::format("{}.5,{},{}\n", i % 101, i % 3 == 0 ? "" : fmt::format("0.{}", i), i % 2);
  }
  write("holes.csv", table);
  // The slowest instruction set leaves time for two stops.
  const std::string command =
      std::string(kManyChains) + " --data holes.csv --simd portable --time 30";
  run_unbroken(command + " --plain-inputs");
  interrupt(command + " --plain-inputs");
  Checkpoint released = read_checkpoint(path_of("out"));
  released.call.erase("inputs");
  released.options.erase("plain-inputs");
  released.facts.erase("--plain-inputs");
  write_checkpoint(released, path_of("out"));
  interrupt(command);
  expect_done("resume out");
  expect_as_unbroken();
  expect_done(command + " --out out");
  EXPECT_EQ(result()["data"]["features"].back()["kind"], "missing");

  // A checkpoint without work takes today's inputs, and keeps them from then on.
  released.entries.clear();
  released.notes.clear();
  write_checkpoint(released, path_of("out"));
  interrupt("resume out");
  expect_done("resume out");
  EXPECT_EQ(result()["data"]["features"].back()["kind"], "missing");
}

TEST_F(Stored, ASearchResumes) {
  resume_with_its_work("certify_interrupted");
  expect_curves_of("certify", "certify_interrupted");
}

TEST_F(Stored, ASearchGoesOnWhenItsCommandIsGivenAgain) {
  EXPECT_EQ(read_checkpoint(path_of("certify_interrupted")).options.at("all-chains"), "true");
  expect_done(
      "certify --synthetic halfspace --features 3 --rows 200 --budget 0.1 --keep 8 --no-densities "
      "--device cpu --simd portable --out certify_interrupted");
  expect_curves_of("certify", "certify_interrupted");
}

TEST_F(Stored, ASweepResumesAndKeepsItsFinishedRun) {
  const std::string first = read("sweep_interrupted/run-001/result.json");
  resume_with_its_work("sweep_interrupted");
  EXPECT_EQ(read("sweep_interrupted/run-001/result.json"), first);
  expect_curves_of("sweep/run-002", "sweep_interrupted/run-002");
  const auto index = nlohmann::json::parse(read("sweep_interrupted/sweep.json"));
  EXPECT_EQ(index["runs"].size(), 2U);
  EXPECT_EQ(index["best"]["run"], nlohmann::json::parse(read("sweep/sweep.json"))["best"]["run"]);
}

TEST_F(Stored, ChainsInMidWalkKeepTheirWorkAndGiveTheRunsCurves) {
  const Plan plan = make_plan({.synthetic = SyntheticLaw::kLinear,
                               .features = 1,
                               .preparation = {.standardize = false, .rows = 64},
                               .batch = 1,
                               .chains = 34,
                               .times = {0, 5e5},
                               .keep = 0,
                               .densities = {.wanted = false}});
  Journal journal(std::chrono::hours(1), [](const Journal::Entries& /*entries*/) {});
  journal.reset(read_checkpoint(path_of("long_chains_interrupted")).entries);
  double first_report = 0;
  const auto note_the_first = [&](double done) {
    if (first_report == 0) first_report = done;
    return true;
  };
  const auto portable = [] { return cpu::open_backend(*cpu::supported_targets().back(), 1); };
  const Result resumed = run(plan, {.backend = portable(), .journal = &journal}, note_the_first);
  EXPECT_GE(first_report, 16) << "the saved work was not taken up";

  const Finished done = shoal("resume long_chains_interrupted --out out");
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_EQ(read("out/curves.csv"), to_csv(resumed.curves));
  const Result whole = run(plan, {.backend = portable()});
  EXPECT_EQ(resumed.chain_steps, whole.chain_steps);
  for (const char* name : {"train_risk", "kl_sgld", "weight_sq"}) {
    EXPECT_NEAR(resumed.curves[name][1].mean / whole.curves[name][1].mean, 1, 1e-3) << name;
  }
}

}  // namespace
}  // namespace shoal::testing
