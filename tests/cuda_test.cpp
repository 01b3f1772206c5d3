// The CUDA back end against the CPU's. It is linked once with the emulator and once for a GPU.
#include <gmock/gmock.h>

#include <optional>
#include <ranges>

#include "cuda/cuda_backend.hpp"
#include "cuda/sizes.hpp"
#include "cuda_test.hpp"
#include "custom_models.hpp"
#include "data/synthetic.hpp"
#include "engine/agreement.hpp"
#include "shoal/errors.hpp"
#include "support.hpp"
#include "workflows/bench.hpp"

namespace shoal::testing {
namespace {

class CudaWidths : public CudaTest, public ::testing::WithParamInterface<std::uint32_t> {};

// Either side of each policy's limit, and of a warp's 128 coordinates.
INSTANTIATE_TEST_SUITE_P(Policies, CudaWidths,
                         ::testing::Values(1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 128, 129, 1536,
                                           1537, 3617),  // past an H100's shared memory too
                         ::testing::PrintToStringParamName());

TEST_P(CudaWidths, AgreesWithTheCpu) {
  for (const KernelChoice& choice : {KernelChoice{"linear", GetParam(), 1},
                                     KernelChoice{"logistic", GetParam(), 6, true, 1, true},
                                     KernelChoice{"logistic", GetParam(), kAllRows}}) {
    SCOPED_TRACE(choice.batch);
    expect_agreement(gpu(), probe_problem(choice), chains_for(GetParam()));
  }
}

// Several warps, the last not full, and a last tile of rows that is not full either.
TEST_F(CudaTest, ChainsThatShareTheirRowsAgree) {
  for (const std::string algorithm : {"sgld", "mala", "rwm"}) {
    for (const std::uint32_t width : {31U, 37U}) {
      const Problem problem = probe_problem(
          {.model = "logistic", .width = width, .centred = width == 37, .algorithm = algorithm});
      ASSERT_EQ(
          cuda::score_launcher().layout(problem, cuda::kSharedBytesOfAnyCard).threads_per_chain,
          1U);
      EXPECT_EQ(find_lasting_mismatch(gpu(), *cpu_backend(), problem, 139).value_or(""), "");
    }
  }
}

TEST_F(CudaTest, GroupsOfSeveralSizesAgreeInEachPolicy) {
  for (KernelChoice choice :
       {KernelChoice{"linear", 2, 1}, KernelChoice{"logistic", 20}, KernelChoice{"logistic", 37},
        KernelChoice{"logistic", 130, 3},
        KernelChoice{.model = "mlp", .width = 9, .batch = 11, .hidden = {5}}}) {
    choice.grouped = true;
    const Problem problem = probe_problem(choice);
    ASSERT_GT(problem.strata.size(), 4U);
    expect_agreement(gpu(), problem, chains_for(problem.dimension));
  }
}

// Each option must take a run out of the kernel that assumes there is none.
TEST_F(CudaTest, TwoParametersAndOneRowAgreeWithEachOption) {
  for (int option = 0; option < 5; ++option) {
    SCOPED_TRACE(option);
    const KernelChoice choice{.model = "logistic",
                              .width = 2,
                              .batch = 1,
                              .clips = option == 1,
                              .centred = option == 2,
                              .boxed = option == 3,
                              .bounded = option == 4};
    expect_agreement(gpu(), probe_problem(choice), 139);
  }
}

// tools/gpu_model.py takes these sizes on trust.
TEST(CudaModel, TheWorkloadsTakeTheSharedMemoryThatItAssumes) {
  std::vector<std::size_t> kib;
  for (const Workload& workload : kWorkloads) {
    if (workload.steps > 0) continue;
    const auto kind = workload.classes > 0 ? TargetKind::kClass : TargetKind::kSign;
    const Plan plan =
        make_plan(workload_settings(workload, 1, 1),
                  gaussian_table(workload.rows, workload.features, kind, 0, workload.classes));
    const cuda::Layout layout =
        cuda::launcher_of(plan.problem).layout(plan.problem, cuda::kSharedBytesOfAnyCard);
    kib.push_back(cuda::groups_of(1024, cuda::shared_bytes(layout)));
  }
  EXPECT_THAT(kib, ::testing::ElementsAre(0, 19, 34));
}

// Past a chunk of products and a block of counts, and at the widest covariance.
TEST_F(CudaTest, DensitiesAgreeOverSeveralBlocks) {
  expect_agreement(gpu(), probe_problem({"linear", 3, 1}), 4096 + 300);
  expect_agreement(gpu(), probe_problem({"linear", kWidestCovariance, 1}), 5);
}

TEST_F(CudaTest, TheMixtureLedgerAgreesInEachOfItsPolicies) {
  for (const std::uint32_t width : {2U, 4U, 7U, 16U, 17U, 768U, 769U}) {
    SCOPED_TRACE(width);
    expect_agreement(gpu(), probe_problem({"logistic", width, 2, false, 5}), width <= 16 ? 139 : 2);
  }
}

class CudaAlgorithms : public CudaTest, public ::testing::WithParamInterface<KernelChoice> {};

// One size in each policy.
INSTANTIATE_TEST_SUITE_P(
    Policies, CudaAlgorithms,
    ::testing::Values(KernelChoice{"double-well", 1}, KernelChoice{"linear", 3},
                      KernelChoice{"logistic", 7}, KernelChoice{"linear", 13},
                      KernelChoice{"logistic", 30}, KernelChoice{"logistic", 37},
                      KernelChoice{"linear", 130}, KernelChoice{"linear", 1601},
                      KernelChoice{"softmax", 5},
                      KernelChoice{.model = "mlp", .width = 150, .classes = 2, .hidden = {9}},
                      KernelChoice{.model = "mlp", .width = 700, .centred = true, .hidden = {9}}));

TEST_P(CudaAlgorithms, AllAgreeWithTheCpu) {
  for (const KernelChoice& choice : with_other_algorithms(GetParam())) {
    SCOPED_TRACE(choice.algorithm);
    const bool small = choice.width <= 16 && choice.model != "softmax";
    const Problem problem = probe_problem(choice);
    EXPECT_EQ(find_lasting_mismatch(gpu(), *cpu_backend(), problem, small ? 139 : 2).value_or(""),
              "");
  }
}

// 1 for a warp to a chain, 2 for a block in shared memory, and 3 for a block in device memory.
int policy_of(const KernelChoice& choice) {
  const cuda::Layout layout =
      cuda::network_launcher().layout(probe_problem(choice), cuda::kSharedBytesOfAnyCard);
  if (layout.threads_per_chain == 32) return 1;
  return layout.shared_floats > 0 ? 2 : 3;
}

class CudaNetworks : public CudaTest, public ::testing::WithParamInterface<KernelChoice> {};

INSTANTIATE_TEST_SUITE_P(
    Policies, CudaNetworks,
    ::testing::Values(
        KernelChoice{.model = "softmax", .batch = 3, .classes = 7},
        // Columns in whole quads, and two tiles.
        KernelChoice{.model = "mlp", .batch = 35, .classes = 4, .hidden = {8}, .bias = true},
        KernelChoice{.model = "mlp",
                     .batch = 35,
                     .classes = 2,
                     .hidden = {5},
                     .activation = Activation::kRelu,
                     .bias = true},
        KernelChoice{
            .model = "mlp", .clips = true, .centred = true, .hidden = {9, 3}, .bias = true},
        KernelChoice{.model = "mlp", .batch = 2, .ledger_batches = 4, .hidden = {17}}));

TEST_P(CudaNetworks, AgreeWithTheCpuOnEitherSideOfEachPolicysLimit) {
  KernelChoice choice = GetParam();
  const auto policy_at = [&](std::uint32_t width) {
    choice.width = width;
    return policy_of(choice);
  };
  for (const int policy : {1, 2}) {
    const std::uint32_t past = *std::ranges::partition_point(
        std::views::iota(3U, 4096U),
        [&](std::uint32_t width) { return policy_at(width) <= policy; });
    for (const std::uint32_t width : {past - 1, past}) {
      SCOPED_TRACE(width);
      ASSERT_EQ(policy_at(width), width == past ? policy + 1 : policy);
      expect_agreement(gpu(), probe_problem(choice), policy_at(width) == 1 ? 5 : 2);
    }
  }
}

TEST_F(CudaTest, AUsersModelPassesTheCheckBeforeItsRunAndAgrees) {
  const auto own = CustomModel::of<Neuron>("neuron", &cuda::neuron_launcher());
  for (const bool more : {false, true}) {
    const Plan plan = make_plan({.custom = &own,
                                 .batch = 5,
                                 .ledger_batches = more ? 4U : 1U,
                                 .warm = {.wanted = more},
                                 .times = {0, 3},
                                 .score_rows = 5},
                                gaussian_table(60, 6, TargetKind::kNumber, 1));
    EXPECT_NO_THROW(require_agreement(gpu(), *cpu_backend(), plan));
    expect_agreement(gpu(), plan.problem, 139);
  }
}

TEST_F(CudaTest, AUsersModelPassesItWithABoundedLossAndEachAlgorithm) {
  const auto own = CustomModel::of<Neuron>("neuron", &cuda::neuron_launcher());
  for (const StepSettings& step :
       {StepSettings{.init_std = 0, .noise = NoiseKind::kLaplace}, StepSettings{.algorithm = "sgd"},
        StepSettings{.algorithm = "mala"}, StepSettings{.algorithm = "rwm", .box = 1}}) {
    const Plan plan = make_plan({.loss_bound = 1, .custom = &own, .step = step},
                                gaussian_table(60, 6, TargetKind::kNumber, 1));
    EXPECT_NO_THROW(require_agreement(gpu(), *cpu_backend(), plan));
  }
}

TEST_F(CudaTest, AUsersModelThatDivergesOnBothDevicesIsNoMismatch) {
  const auto own = CustomModel::of<Neuron>("neuron", &cuda::neuron_launcher());
  Plan plan = make_plan({.preparation = kAsItStands, .custom = &own}, table_of("1e-4,1e18\n"));
  plan.problem.step.init_std = 1e4;
  EXPECT_NO_THROW(require_agreement(gpu(), *cpu_backend(), plan));
}

TEST_F(CudaTest, ANetworkTooLargeForTheCardIsRefusedWithBothSizes) {
  const Plan plan = make_plan({.hidden = {1000, 1000}});
  const Device device{cuda::open_backend({.most_bytes = 5e7}), cpu_backend()};
  EXPECT_THAT([&] { require_room(plan, device); },
              ::testing::ThrowsMessage<InputError>(::testing::ContainsRegex(
                  "needs [0-9.]+ MB of memory on GPU 0, and 50.0 MB is free")));
}

TEST_F(CudaTest, ANetworkPassesTheCheckBeforeItsRun) {
  EXPECT_NO_THROW(require_agreement(
      gpu(), *cpu_backend(), make_plan({.hidden = {40, 20}, .prior_by_fan_in = true, .batch = 4})));
}

// On the emulator, AddressSanitizer then catches a kernel that was handed a host pointer.
TEST_F(CudaTest, KernelsReadOnlyTheDevicesCopies) {
  Problem problem = probe_problem({"logistic", 5, 3});
  const auto worker = gpu().make_worker(problem, {});
  const Replay before(*worker, problem, 7);
  problem = probe_problem({"logistic", 5, 3});
  EXPECT_EQ(Replay(*worker, problem, 7).weights, before.weights);
}

TEST_F(CudaTest, CountsDivergedChainsAsTheCpuDoes) {
  const Plan plan = make_plan({.preparation = kAsItStands,
                               .model = "linear",
                               .step = {.eta = 2.5, .beta = 4, .lambda = 0.001},
                               .times = {5, 400}},
                              table_of("1,0"));
  const Tally got = simulate(gpu(), plan.problem, {0, 50});
  EXPECT_EQ(got[0].diverged, 0U);
  EXPECT_EQ(got[1].diverged, 50U);
  EXPECT_NEAR(got[1].first_diverged_step,
              simulate(*cpu_backend(), plan.problem, {0, 50})[1].first_diverged_step, 1);
}

TEST_F(CudaTest, AWholeRunRepeatsAndGivesTheCpusCertificate) {
  const Plan plan =
      make_plan({.chains = 300, .time = 12, .points = 3, .keep = 100, .score_rows = 20});
  const Device device{cuda::open_backend(), cpu_backend()};
  const Result got = run(plan, device);
  const Result wanted = run_on_cpu(plan);
  EXPECT_EQ(to_csv(got.curves), to_csv(run(plan, device).curves));
  EXPECT_EQ(got.chain_steps, wanted.chain_steps);
  for (const Column& column : wanted.curves.columns) {
    if (!column.is_given()) continue;
    const double value = column.values.back().mean;
    EXPECT_NEAR(got.curves[column.name].back().mean, value, 1e-3 * (1 + value)) << column.name;
  }
}

}  // namespace
}  // namespace shoal::testing
