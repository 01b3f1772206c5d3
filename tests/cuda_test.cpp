// The CUDA back end against the CPU's. It is linked once with the stand-in grid and once for a GPU.
#include <cstdlib>
#include <optional>

#include "cuda/cuda_backend.hpp"
#include "data/synthetic.hpp"
#include "run/agreement.hpp"
#include "shoal/errors.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

class CudaTest : public ::testing::Test {
 protected:
  void SetUp() override {
    try {
      gpu_ = cuda::open_backend();
    } catch (const SystemError& error) {
      if (std::getenv("SHOAL_DEVICE") != nullptr) throw;  // the GPU check must not pass by skipping
      GTEST_SKIP() << error.what();
    }
  }

  static void expect_agreement(const Backend& backend, const Problem& problem,
                               std::uint64_t chains) {
    EXPECT_EQ(find_mismatch(backend, *cpu_backend(), problem, chains).value_or(""), "");
  }

  // More than one block, with the last one partly empty.
  static std::uint64_t chains_for(std::uint32_t dimension) { return dimension <= 32 ? 139 : 5; }

  [[nodiscard]] const Backend& gpu() const { return *gpu_; }

 private:
  std::unique_ptr<Backend> gpu_;
};

class CudaWidths : public CudaTest, public ::testing::WithParamInterface<std::uint32_t> {};

// Either side of each regime's limit, and of a warp's 128 coordinates.
INSTANTIATE_TEST_SUITE_P(Regimes, CudaWidths,
                         ::testing::Values(1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 129, 1536, 1537),
                         ::testing::PrintToStringParamName());

TEST_P(CudaWidths, AgreesWithTheCpu) {
  for (const KernelChoice& choice : {KernelChoice{ModelKind::kLinear, GetParam(), 1},
                                     KernelChoice{ModelKind::kLogistic, GetParam(), 6, true},
                                     KernelChoice{ModelKind::kLogistic, GetParam(), kAllRows}}) {
    SCOPED_TRACE(choice.batch);
    expect_agreement(gpu(), probe_problem(choice), chains_for(GetParam()));
  }
}

TEST_F(CudaTest, ManyWavesAndShortLaunchesGiveTheVerySameChains) {
  for (const std::uint32_t dimension : {3U, 40U, 1600U}) {
    const Problem problem = probe_problem({ModelKind::kLinear, dimension, 2});
    const std::uint64_t chains = chains_for(dimension);
    const auto weights = [&](const Backend& backend) {
      std::vector<float> samples(chains * dimension * problem.times());
      simulate(backend, problem, {0, chains, samples.data(), chains * dimension});
      return samples;
    };
    const auto cramped = cuda::open_backend({.wave_chains = chains / 2, .launch_work = 1});
    EXPECT_EQ(weights(*cramped), weights(gpu()));
    expect_agreement(*cramped, problem, chains);
  }
}

TEST_F(CudaTest, AWaveStaysWithinItsMemory) {
  const Problem problem = probe_problem({ModelKind::kLinear, 1600, 2});
  const std::uint64_t chains = cuda::open_backend({.wave_bytes = 1 << 20})->block_chains(problem);
  EXPECT_GT(chains, 1U);
  EXPECT_LE(chains * Records::bytes_per_chain(problem.times(), 1600), 1U << 20U);
}

// On the stand-in, AddressSanitizer then catches a kernel that was handed a host pointer.
TEST_F(CudaTest, KernelsReadOnlyTheDevicesCopies) {
  Problem problem = probe_problem({ModelKind::kLogistic, 5, 3});
  const auto worker = gpu().make_worker(problem);
  const Replay before(*worker, problem, 7);
  problem = probe_problem({ModelKind::kLogistic, 5, 3});
  EXPECT_EQ(Replay(*worker, problem, 7).weights, before.weights);
}

TEST_F(CudaTest, CountsDivergedChainsAsTheCpuDoes) {
  const Plan plan = make_plan({.preparation = kAsItStands,
                               .model = ModelKind::kLinear,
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
    const double value = column.values.back().mean;
    EXPECT_NEAR(got.curves[column.name].back().mean, value, 1e-3 * (1 + value)) << column.name;
  }
}

}  // namespace
}  // namespace shoal::testing
