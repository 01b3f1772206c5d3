// The lock-step engine on the CPU.
#include <gmock/gmock.h>

#include <algorithm>

#include "custom_models.hpp"
#include "data/synthetic.hpp"
#include "engines.hpp"
#include "pauses.hpp"
#include "shoal/lock_step/script.hpp"

namespace shoal::testing {
namespace {

std::string bits_of_block(const Backend& backend, const Problem& problem, std::uint64_t chains,
                          std::string_view snapshot = {}) {
  std::vector<float> samples(chains * problem.dimension * problem.times());
  NoCallback callback;
  const Tally tally =
      backend.make_worker(problem, {})
          ->run({3, chains, samples.data(), chains * problem.dimension, snapshot}, callback);
  return encode(tally, samples);
}

class LockStepSizes : public ::testing::TestWithParam<KernelChoice> {};

// The larger tables have several parts, of which the last is short.
INSTANTIATE_TEST_SUITE_P(
    Families, LockStepSizes,
    ::testing::Values(
        KernelChoice{"linear", 2}, KernelChoice{"double-well", 3},
        KernelChoice{.model = "logistic", .width = 13, .grouped = true},
        KernelChoice{.model = "logistic", .width = 33, .centred = true, .rows = 6001},
        KernelChoice{.model = "softmax", .width = 7, .rows = 1601},
        KernelChoice{.model = "mlp",
                     .width = 19,
                     .centred = true,
                     .classes = 5,
                     .hidden = {17, 9},
                     .bias = true,
                     .rows = 1601},
        KernelChoice{.model = "mlp", .width = 300, .classes = 2, .hidden = {31}, .grouped = true}));

TEST_P(LockStepSizes, EveryAlgorithmTakesTheStepsOfTheFusedEngineOnEveryInstructionSet) {
  std::vector<KernelChoice> choices = with_other_algorithms(GetParam());
  choices.push_back(GetParam());
  choices.push_back(GetParam());
  choices.back().batch = 9;
  choices.back().ledger_batches = 5;
  for (const cpu::Target* target : cpu::supported_targets()) {
    SCOPED_TRACE(target->name);
    for (const KernelChoice& choice : choices) {
      const Problem problem = in_lock_step(choice);
      // Whole groups, and one chain more.
      const bool groups = problem.family() == Family::kScore;
      expect_fused_result(*cpu::open_backend(*target, 2), problem, groups ? 33 : 2);
    }
  }
}

TEST(LockStep, AUsersModelTakesThemToo) {
  const auto own = CustomModel::of<Neuron>("neuron", nullptr);
  for (const std::uint64_t batch : {0, 1100}) {
    const Plan plan = make_plan({.loss_bound = 1, .custom = &own, .batch = batch, .times = {0, 3}},
                                gaussian_table(1700, 6, TargetKind::kNumber, 1));
    expect_fused_result(*cpu_backend(), plan.problem, 3);
  }
}

TEST(LockStep, ThreadsChangeNoBit) {
  for (const KernelChoice& choice :
       {KernelChoice{.model = "logistic", .width = 33, .algorithm = "mala", .rows = 15000},
        KernelChoice{
            .model = "mlp", .width = 9, .hidden = {5}, .algorithm = "underdamped", .rows = 4000},
        // Its parts take turns in fewer slots, and its passes are shared too.
        KernelChoice{.model = "mlp", .width = 600, .hidden = {600}, .rows = 2300}}) {
    Problem problem = in_lock_step(choice);
    problem.clock = make_clock(ClockKind::kDiscrete, std::vector{0.0, 1.0, 2.0});
    const std::uint64_t chains = problem.family() == Family::kScore ? 5 : 1;
    const std::string alone = bits_of_block(*cpu_backend(1), problem, chains);
    for (const unsigned threads : {2U, 3U}) {
      EXPECT_TRUE(bits_of_block(*cpu_backend(threads), problem, chains) == alone) << threads;
    }
  }
}

TEST(LockStep, PausesChangeNoBit) {
  for (const KernelChoice& choice :
       {KernelChoice{.model = "logistic", .width = 33, .algorithm = "mala", .rows = 3000},
        KernelChoice{.model = "softmax", .width = 9, .algorithm = "underdamped", .rows = 1600}}) {
    Problem problem = in_lock_step(choice);
    expect_same_bits_with_pauses(*cpu_backend(), problem,
                                 problem.family() == Family::kScore ? 35 : 2);
  }
}

// As one that an earlier release left, whose rule knew only the fused engine.
TEST(LockStep, ASnapshotGoesOnInTheEngineThatMadeIt) {
  Problem problem = probe_problem({.model = "softmax", .width = 9, .rows = 1600});
  problem.clock = make_clock(ClockKind::kDiscrete, std::vector{0.0, 10.0, 400.0});
  const auto cpu = cpu_backend();
  const std::string fused = bits_of_block(*cpu, problem, 1);
  Stopper stopper;
  EXPECT_THROW(cpu->make_worker(problem, {})->run({3, 1}, stopper), Interrupted);
  problem.engine = EngineChoice::kAuto;
  EXPECT_FALSE(bits_of_block(*cpu, problem, 1) == fused);
  EXPECT_TRUE(bits_of_block(*cpu, problem, 1, stopper.snapshot) == fused);
}

TEST(LockStep, TheRuleFollowsTheRowsAndTheChains) {
  const auto takes = [](Settings settings, std::size_t rows, std::uint32_t features,
                        std::uint64_t chains) {
    settings.preparation = kAsItStands;
    const Plan plan = make_plan(settings, gaussian_table(rows, features, TargetKind::kSign, 1));
    return cpu_backend()->uses_lock_step(plan.problem, chains);
  };
  EXPECT_TRUE(takes({.hidden = {4}, .batch = kAllRows}, 1024, 3, 1000));
  EXPECT_FALSE(takes({.hidden = {4}, .batch = kAllRows}, 1023, 3, 1));
  EXPECT_FALSE(takes({.hidden = {4}, .batch = 256}, 2000, 3, 1));
  EXPECT_TRUE(takes({.batch = kAllRows}, 1024, 17, 1000));
  EXPECT_FALSE(takes({.batch = kAllRows}, 1024, 16, 1000));
  EXPECT_TRUE(takes({.batch = 512}, 100, 16, 2));
  EXPECT_FALSE(takes({.batch = 512}, 100, 16, 3));
  EXPECT_FALSE(takes({.batch = 511}, 100, 16, 1));
  EXPECT_TRUE(takes({.batch = 3, .device = {.engine = EngineChoice::kLockStep}}, 100, 2, 99));
  EXPECT_FALSE(takes({.batch = 2, .device = {.engine = EngineChoice::kLockStep}}, 100, 2, 99));
}

TEST(LockStep, AScriptAsksWhatTheAlgorithmDoesAndLetsOnlyAGradientRound) {
  using lock_step::Act;
  const auto script_of = [](const char* algorithm, Act act) {
    const Problem problem = in_lock_step(
        {.model = "mlp", .width = 5, .hidden = {2}, .algorithm = algorithm, .tensor_cores = true});
    return lock_step::ScriptWriter(problem, false).script_of(act);
  };
  EXPECT_EQ(script_of("sgld", {Act::kStep, 0}).stops.size(), 1U);
  EXPECT_EQ(script_of("mala", {Act::kStep, 0}).stops.size(), 2U);
  EXPECT_EQ(script_of("mala", {Act::kStep, 1}).stops.size(), 1U);
  EXPECT_EQ(script_of("sgld", {Act::kMeasure, 0}).stops.size(), 4U);
  EXPECT_TRUE(script_of("underdamped", {Act::kStep, 1}).may_round);
  EXPECT_FALSE(script_of("underdamped", {Act::kMeasure, 1}).may_round);
  EXPECT_FALSE(script_of("mala", {Act::kStep, 1}).may_round);
}

}  // namespace
}  // namespace shoal::testing
