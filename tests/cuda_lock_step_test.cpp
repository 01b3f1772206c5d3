// The lock-step engine on a GPU, against the CPU's fused one.
#include <gmock/gmock.h>

#include "cuda/sizes.hpp"
#include "cuda_test.hpp"
#include "custom_models.hpp"
#include "data/synthetic.hpp"
#include "engines.hpp"
#include "pauses.hpp"

namespace shoal::testing {
namespace {

TEST(CudaRule, TakesChainsThatAreTooFewOrTooLargeOrWhoseStepIsTooLong) {
  const auto engines = [](const Problem& problem, std::uint64_t chains) {
    const cuda::InLockStep in_lock = cuda::Sizes(problem, {}).in_lock_step(chains);
    return std::string(in_lock.steps ? "steps " : "") + (in_lock.measures ? "measures" : "");
  };
  Problem small = make_plan({}).problem;
  EXPECT_EQ(engines(small, 1), "");
  small.split.certified = 1'000'000;
  small.score_rows = kAllRows;
  EXPECT_EQ(engines(small, 1'000'000), "measures");
  small.batch = kAllRows;
  EXPECT_EQ(engines(small, 1'000'000), "steps measures");
  small.engine = EngineChoice::kFused;
  EXPECT_EQ(engines(small, 1), "");

  const Problem network = make_plan({.hidden = {100}, .batch = kAllRows}).problem;
  EXPECT_EQ(engines(network, 255), "steps measures");
  EXPECT_EQ(engines(network, 256), "");
  EXPECT_EQ(engines(make_plan({.hidden = {300, 300}, .batch = 1}).problem, 9999), "steps measures");
}

TEST_F(CudaTest, TheRowsThatChainsDrawNeverCrowdACardOut) {
  Problem problem = make_plan({}).problem;
  problem.split.certified = 10'000'000;
  problem.batch = 1'000'000;
  for (const std::uint32_t scored : {4'000'000U, 6'000'000U}) {
    problem.score_rows = scored;
    EXPECT_NO_THROW(static_cast<void>(cuda::open_backend({.most_bytes = 5e8})->workers(problem)));
  }
}

class CudaLockStep : public CudaTest, public ::testing::WithParamInterface<KernelChoice> {};

// Each team that can take a part, with rows of its own and with shared ones.
INSTANTIATE_TEST_SUITE_P(
    Teams, CudaLockStep,
    ::testing::Values(
        KernelChoice{"linear", 2}, KernelChoice{"linear", 2, 3, false, 5},
        KernelChoice{"logistic", 3, 11, true, 4, true},
        KernelChoice{.model = "logistic", .width = 35, .algorithm = "rwm", .grouped = true},
        KernelChoice{.width = 130, .batch = 11, .noise = NoiseKind::kLaplace},
        KernelChoice{.width = 601, .algorithm = "sgd", .endpoint_noise = true},
        KernelChoice{.model = "softmax", .width = 4, .algorithm = "mala"},
        KernelChoice{.model = "mlp", .width = 9, .batch = 35, .centred = true, .hidden = {5}},
        KernelChoice{.model = "mlp", .width = 700, .hidden = {9}}));

// Parts of 8 rows, and with little memory several rounds of them.
TEST_P(CudaLockStep, AgreesWithTheCpuWithoutCublas) {
  const Problem problem = in_lock_step(GetParam());
  expect_fused_result(*cuda::open_backend({.most_thread_work = 0, .cublas = false}), problem, 3);
  if (problem.dimension > 100) return;
  expect_fused_result(
      *cuda::open_backend({.unit_bytes = 1024, .most_thread_work = 0, .cublas = false}), problem,
      2);
}

TEST_F(CudaTest, EveryAlgorithmAgreesInLockStep) {
  for (const KernelChoice& choice : with_other_algorithms({.model = "softmax", .width = 5})) {
    expect_fused_result(gpu(), in_lock_step(choice), 2);
  }
}

TEST_F(CudaTest, ManyPartsAndManyChainsAgreeInLockStep) {
  expect_fused_result(gpu(), in_lock_step({.width = 3, .algorithm = "mala", .rows = 7001}), 2);
  Problem many = in_lock_step({.width = 3});
  many.clock = make_clock(ClockKind::kDiscrete, std::vector{0.0, 0.0, 1.0});
  expect_fused_result(gpu(), many, 131);
}

class CudaProducts : public CudaLockStep {};

INSTANTIATE_TEST_SUITE_P(
    Networks, CudaProducts,
    ::testing::Values(KernelChoice{.model = "softmax", .width = 2, .batch = 3, .classes = 7},
                      KernelChoice{.model = "mlp",
                                   .width = 19,
                                   .batch = 35,
                                   .classes = 2,
                                   .hidden = {16},
                                   .activation = Activation::kRelu,
                                   .bias = true},
                      KernelChoice{.model = "mlp",
                                   .width = 150,
                                   .clips = true,
                                   .centred = true,
                                   .hidden = {9, 3},
                                   .grouped = true},
                      // Parts of the rows, and a shorter last one.
                      KernelChoice{.model = "mlp",
                                   .width = 5,
                                   .hidden = {7},
                                   .bias = true,
                                   .algorithm = "underdamped",
                                   .bounded = true,
                                   .rows = 1901}));

// The smaller tiles hold some of a chain's rows, and some of the chains.
TEST_P(CudaProducts, AgreeWithTheCpuInTilesOfAnySize) {
  const Problem problem = in_lock_step(GetParam());
  expect_fused_result(gpu(), problem, 2);
  const std::size_t row_bytes = sizeof(float) * (Tile::floats(problem.host_setup().layers, 1) +
                                                 row_stride(problem.matrix->width));
  for (const double share : {0.45, 2.0}) {
    const auto bytes = static_cast<std::size_t>(share * problem.step_rows()) * row_bytes;
    expect_fused_result(*cuda::open_backend({.tile_bytes = bytes}), problem, 3);
  }
}

TEST_P(CudaProducts, StayNearTheCpuOnTensorCores) {
  KernelChoice choice = GetParam();
  choice.tensor_cores = true;
  choice.activation = Activation::kTanh;
  expect_fused_result(gpu(), in_lock_step(choice), 2);
}

TEST_F(CudaTest, SparseRowsAgreeWithTheSameRowsHeldDense) {
  for (KernelChoice choice :
       {KernelChoice{.width = 2, .batch = 3},
        KernelChoice{.model = "logistic", .width = 131, .centred = true, .algorithm = "mala"},
        KernelChoice{.model = "softmax", .width = 21, .batch = 11, .bias = true},
        KernelChoice{.model = "mlp",
                     .width = 19,
                     .hidden = {17},
                     .bias = true,
                     .algorithm = "underdamped",
                     .rows = 71}}) {
    choice.sparse = true;
    expect_fused_result(gpu(), probe_problem(choice), 2);
  }
}

TEST_F(CudaTest, AUsersModelAgreesInLockStep) {
  const auto own = CustomModel::of<Neuron>("neuron", &cuda::neuron_launcher());
  for (const std::uint64_t batch : {0, 37}) {
    const Plan plan = make_plan({.loss_bound = 1,
                                 .custom = &own,
                                 .batch = batch,
                                 .times = {0, 3},
                                 .device = {.engine = EngineChoice::kLockStep}},
                                gaussian_table(60, 6, TargetKind::kNumber, 1));
    expect_fused_result(gpu(), plan.problem, 3);
  }
}

TEST_F(CudaTest, MeasuresAloneAgreeInLockStep) {
  Problem problem = probe_problem({"linear", 2, 1});
  problem.engine = EngineChoice::kAuto;
  const cuda::Limits limits{.most_thread_work = 100};
  ASSERT_FALSE(cuda::Sizes(problem, limits).in_lock_step(5).steps);
  expect_fused_result(*cuda::open_backend(limits), problem, 5);
}

// Short passes leave no time for a graph, so this also holds one against plain launches.
TEST_F(CudaTest, InLockStepLittleMemoryAndPausesChangeNoBit) {
  for (const KernelChoice& choice :
       {KernelChoice{.width = 3, .algorithm = "mala"},
        KernelChoice{.model = "softmax", .width = 3, .batch = 5, .algorithm = "underdamped"}}) {
    const Problem problem = in_lock_step(choice);
    const cuda::Limits roomy{.unit_bytes = 3 * cuda::Sizes(problem, {}).saved_bytes};
    ASSERT_EQ(cuda::Sizes(problem, roomy).unit_chains, 2U);
    const std::string wanted = bits_of(*cuda::open_backend(roomy), problem, 3);
    cuda::Limits cramped = roomy;
    cramped.most_bytes = least_memory(problem, roomy);
    EXPECT_TRUE(bits_of(*cuda::open_backend(cramped), problem, 3) == wanted);

    // Some of these snapshots are from the middle of a step, or of a measure.
    const auto short_passes =
        cuda::open_backend({.unit_bytes = roomy.unit_bytes, .launch_work = 1});
    KeptChains kept(problem, 3);
    Pauser whole;
    short_passes->make_worker(problem, {})->run(kept.block(), whole);
    for (const int skipped : {2, whole.offers / 2, whole.offers - 2}) {
      Pauser pauser(skipped);
      EXPECT_THROW(short_passes->make_worker(problem, {})->run(kept.block(), pauser), Interrupted);
      Pauser rest;
      const auto worker = cuda::open_backend(cramped)->make_worker(problem, {});
      EXPECT_TRUE(kept.bits_with(worker->run(kept.block(pauser.snapshot), rest)) == wanted);
    }
  }
}

}  // namespace
}  // namespace shoal::testing
