// What the lock-step engine and a whole job ask of a card, which the emulator counts.
#include <gmock/gmock.h>

#include <mutex>

#include "../cuda_test.hpp"
#include "../engines.hpp"
#include "../external_model.hpp"
#include "cuda/sizes.hpp"
#include "data/synthetic.hpp"
#include "engine/warm_start.hpp"
#include "machine.hpp"

namespace shoal::testing {
namespace {

using cuda::emulator::Card;
using cuda::emulator::Machine;

Problem network_of_six_steps(const char* algorithm, bool tensor_cores) {
  Problem problem = in_lock_step({.model = "mlp",
                                  .width = 5,
                                  .hidden = {3},
                                  .algorithm = algorithm,
                                  .tensor_cores = tensor_cores});
  problem.clock = make_clock(ClockKind::kDiscrete, std::vector{0.0, 1.0, 6.0});
  return problem;
}

TEST(ACard, WithoutCublasRunsTheTeamsAndWithoutGraphsGivesTheSameBits) {
  const Machine machine({{}, {.records_graphs = false}, {.has_cublas = false}});
  const Problem problem = network_of_six_steps("underdamped", false);
  EXPECT_TRUE(bits_of(*cuda::open_backend({}, 0), problem, 2) ==
              bits_of(*cuda::open_backend({}, 1), problem, 2));
  EXPECT_EQ(Machine::usage(0).graph_launches, 4U);
  EXPECT_EQ(Machine::usage(1).graph_launches, 0U);
  expect_fused_result(*cuda::open_backend({}, 2), problem, 2);
  EXPECT_GT(Machine::usage(0).exact_products, 0U);
  EXPECT_EQ(Machine::usage(2).exact_products, 0U);
}

// A step of this network has two products forward and three back.
TEST(ACard, RoundsOnlyProductsThatNoLossOrRiskComesFrom) {
  const auto rounded_in_a_step = [](const char* algorithm, bool tensor_cores) {
    const Machine machine({Card{}});
    simulate(*cuda::open_backend(), network_of_six_steps(algorithm, tensor_cores), {0, 1});
    return static_cast<double>(Machine::usage(0).rounded_products) / 6;
  };
  EXPECT_EQ(rounded_in_a_step("sgld", true), 5);
  EXPECT_EQ(rounded_in_a_step("underdamped", true), 3);
  EXPECT_EQ(rounded_in_a_step("mala", true), 0);
  EXPECT_EQ(rounded_in_a_step("sgld", false), 0);
}

TEST(ACard, WithMoreSharedMemoryKeepsLargerChainsThereAndGivesTheSameBits) {
  constexpr std::size_t kOfAnH100 = std::size_t{228} << 10U;
  const Machine machine({{}, {.shared_bytes = kOfAnH100}});
  for (const KernelChoice& choice :
       {KernelChoice{"linear", 1600, 2},
        KernelChoice{.model = "mlp", .width = 700, .batch = 2, .hidden = {9}}}) {
    const Problem problem = probe_problem(choice);
    EXPECT_EQ(cuda::Sizes(problem, {}).layout.shared_floats, 0U);
    EXPECT_GT(cuda::Sizes(problem, {}, {.shared_bytes = kOfAnH100}).layout.shared_floats, 0U);
    EXPECT_TRUE(bits_of(*cuda::open_backend({}, 0), problem, 2) ==
                bits_of(*cuda::open_backend({}, 1), problem, 2));
  }
}

TEST(ACard, IsCheckedInBothEnginesAndOnTensorCoresBeforeARunThatNeedsThem) {
  const Machine machine({Card{}});
  const Plan plan = make_plan({.hidden = {40, 20}, .batch = 999});
  EXPECT_NO_THROW(require_agreement(*cuda::open_backend(), *cpu_backend(), plan));
  EXPECT_GT(Machine::usage(0).exact_products, 0U);
  EXPECT_GT(Machine::usage(0).rounded_products, 0U);
}

TEST(ACard, KeepsAnExternalModelsArraysAndRecordsNoGraphOfIt) {
  const Machine machine({Card{}});
  EXPECT_GT(expect_the_built_in_chains(*cuda::open_backend()), 12);
  EXPECT_EQ(Machine::usage(0).graph_launches, 0U);
  EXPECT_EQ(expect_the_built_in_chains(*cpu_backend()), 0);
}

TEST(ACard, TakesTheWarmStartOnlyIfItsStepIsLarge) {
  for (const std::uint64_t batch : {4, 4000}) {
    const Machine machine({Card{}});
    const Plan plan = make_plan({.hidden = {3}});
    train_centre(*cuda::open_backend(), plan, {.eta = 0.1, .batch = batch, .steps = 2}, {},
                 cpu_backend().get());
    EXPECT_EQ(Machine::usage(0).launches > 0, batch == 4000);
  }
}

TEST(ACard, RunsTheGroupsOfBothClocksTogetherAndGivesTheBitsOfOneAfterTheOther) {
  Settings settings{.chains = 6, .times = {2}, .keep = 3, .score_rows = 4};
  settings.clock = ClockKind::kBoth;
  settings.densities.wanted = false;
  const Plan plan = make_plan(settings, gaussian_table(40, 2, TargetKind::kSign, 1));
  const auto curves_on = [&](const cuda::Limits& limits, std::size_t& most_bytes) {
    std::mutex mutex;
    const Machine machine({{.before_launch = [&] {
      const std::scoped_lock lock(mutex);
      most_bytes = std::max(most_bytes, Machine::usage(0).bytes);
    }}});
    return to_csv(run(plan, {.backend = cuda::open_backend(limits)}).curves);
  };
  std::size_t together = 0;
  std::size_t in_turn = 0;
  const cuda::Limits limits{.unit_bytes = 4096};
  const cuda::Limits cramped{.unit_bytes = 4096,
                             .most_bytes = 3 * least_memory(plan.problem, limits)};
  EXPECT_EQ(curves_on(limits, together), curves_on(cramped, in_turn));
  EXPECT_GT(together, 3 * in_turn / 2);
}

}  // namespace
}  // namespace shoal::testing
