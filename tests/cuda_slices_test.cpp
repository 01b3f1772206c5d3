// Steps and measures that are too long for one launch, and so take their rows in slices.
#include <gmock/gmock.h>

#include <numeric>

#include "cuda/sizes.hpp"
#include "cuda/sliced_model.hpp"
#include "cuda_test.hpp"
#include "custom_models.hpp"
#include "data/synthetic.hpp"

namespace shoal::testing {
namespace {

constexpr cuda::Limits kThinSlices{.slice_work = 0};

// Each row is read once, and no launch reads as many as two slices hold.
TEST(CudaTape, DealsOutTheRowsOfAllPassesAndIsWholeAfterTheLast) {
  constexpr std::uint32_t kSliceRows = 8;
  for (const auto& passes : std::vector<std::vector<std::uint32_t>>{
           {8}, {9}, {37, 37}, {1, 30, 7, 16}, std::vector<std::uint32_t>(11, 3)}) {
    std::vector<std::uint32_t> read(passes.size());
    std::vector<float> sums(passes.size() * cuda::Tape::kScalarFloats);
    for (std::uint32_t number = 0; read != passes; ++number) {
      ASSERT_LE(number * kSliceRows, std::reduce(passes.begin(), passes.end()));
      cuda::Tape tape({kSliceRows, number}, sums.data(), 1);
      std::uint32_t rows = 0;
      for (std::size_t pass = 0; pass < passes.size(); ++pass) {
        const RowRange part = tape.next_pass(passes[pass], 0).part;
        if (part.count == 0) continue;
        EXPECT_EQ(part.first, read[pass]);
        EXPECT_EQ(part.first % kSliceRows, 0U);
        // A pass may need the sums of those before it.
        EXPECT_TRUE(pass == 0 || read[pass - 1] == passes[pass - 1]);
        read[pass] += part.count;
        rows += part.count;
      }
      EXPECT_LT(rows, 2 * kSliceRows);
      EXPECT_EQ(tape.is_whole(), read == passes);
    }
  }
}

TEST(CudaSizes, NoThreadGetsMoreThanItsLimitHoweverManyRowsAStepHas) {
  const cuda::Limits limits;
  for (Problem problem : {make_plan({.batch = kAllRows}).problem,
                          make_plan({.hidden = {300, 300}, .batch = kAllRows}).problem}) {
    EXPECT_FALSE(cuda::Sizes(make_plan({}).problem, limits).slices.of_measures);
    problem.split.certified = 50'000'000;
    const cuda::Sizes sizes(problem, limits);
    EXPECT_TRUE(sizes.slices.of_steps);
    EXPECT_EQ(sizes.steps_at_once(1), 1U);
    const double work = sizes.slices.rows * sizes.row_work / sizes.layout.threads_per_chain;
    EXPECT_THAT(work, ::testing::AllOf(::testing::Le(limits.slice_work),
                                       ::testing::Gt(limits.slice_work / 2)));
  }
}

class CudaSlices : public CudaTest, public ::testing::WithParamInterface<KernelChoice> {};

// Each policy of slices, from each kind of policy that the other stages then have.
INSTANTIATE_TEST_SUITE_P(
    Policies, CudaSlices,
    ::testing::Values(
        KernelChoice{"linear", 2}, KernelChoice{"linear", 2, 2, false, 5},
        KernelChoice{"logistic", 3, 11, true, 4, true},
        KernelChoice{"logistic", 20, 5},  // only its measures
        KernelChoice{.model = "logistic", .width = 20, .algorithm = "mala"},
        KernelChoice{.model = "logistic", .width = 35, .algorithm = "rwm"},
        KernelChoice{.width = 7, .batch = 11, .algorithm = "sgd"},
        KernelChoice{.width = 130, .batch = 11, .noise = NoiseKind::kLaplace},
        KernelChoice{.width = 130, .algorithm = "mala"}, KernelChoice{.width = 3, .grouped = true},
        KernelChoice{.width = 130, .grouped = true},
        KernelChoice{.model = "softmax", .width = 4, .algorithm = "mala"},
        KernelChoice{.model = "softmax", .width = 4, .algorithm = "underdamped"},
        KernelChoice{.width = 7, .batch = 11, .ledger_batches = 2, .optimizer = Optimizer::kAdam},
        KernelChoice{.width = 130, .algorithm = "sgd", .endpoint_noise = true},
        KernelChoice{.model = "mlp", .width = 9, .batch = 11, .centred = true, .hidden = {5}}));

TEST_P(CudaSlices, AgreeWithTheCpu) {
  const Problem problem = probe_problem(GetParam());
  const cuda::Sizes sizes(problem, kThinSlices);
  ASSERT_TRUE(sizes.slices.of_measures);
  ASSERT_EQ(sizes.slices.of_steps, GetParam().batch != 5);
  const std::uint64_t chains = sizes.slices.layout.threads_per_chain == 1 ? 139 : 2;
  EXPECT_EQ(find_lasting_mismatch(*cuda::open_backend(kThinSlices), *cpu_backend(), problem, chains)
                .value_or(""),
            "");
}

TEST_F(CudaTest, AUsersModelAgreesInSlices) {
  const auto own = CustomModel::of<Neuron>("neuron", &cuda::neuron_launcher());
  const Plan plan = make_plan({.loss_bound = 1, .custom = &own, .batch = kAllRows, .times = {0, 3}},
                              gaussian_table(60, 6, TargetKind::kNumber, 1));
  expect_agreement(*cuda::open_backend(kThinSlices), plan.problem, 139);
}

TEST_F(CudaTest, OnlyAProblemInSlicesHasATwinToCheck) {
  Problem problem = probe_problem({"linear", 3});
  EXPECT_EQ(gpu().twin_to_check(problem), nullptr);
  const std::string sliced = bits_of(*cuda::open_backend(kThinSlices), problem, 9);
  EXPECT_FALSE(sliced == bits_of(gpu(), problem, 9));
  Problem large = problem;
  large.split.certified = 1'000'000;
  const auto twin = gpu().twin_to_check(large);
  ASSERT_NE(twin, nullptr);
  EXPECT_TRUE(sliced == bits_of(*twin, problem, 9));
}

}  // namespace
}  // namespace shoal::testing
