// However the CUDA back end cuts a block into waves and launches, or pauses it, the bits stay.
#include "cuda_test.hpp"
#include "data/synthetic.hpp"
#include "pauses.hpp"

namespace shoal::testing {
namespace {

class CudaWaves : public CudaTest, public ::testing::WithParamInterface<KernelChoice> {
 protected:
  // Several units, of which the last is not full.
  static constexpr cuda::Limits kRoomy{.unit_bytes = 4096, .launch_work = 1};
  [[nodiscard]] std::uint64_t chains() const {
    return problem_.family() == Family::kScore && problem_.dimension < 100 ? 39 : 3;
  }

  [[nodiscard]] cuda::Limits cramped() const {
    cuda::Limits limits = kRoomy;
    limits.most_bytes = least_memory(problem_, kRoomy);
    return limits;
  }

  [[nodiscard]] std::string run(const cuda::Limits& limits, KeptChains& kept, Pauser& pauser,
                                std::string_view snapshot = {}) const {
    const auto worker = cuda::open_backend(limits)->make_worker(problem_, {});
    return kept.bits_with(worker->run(kept.block(snapshot), pauser));
  }

  Pauser pause(const cuda::Limits& limits, KeptChains& kept, int skipped,
               std::string_view snapshot = {}) const {
    Pauser pauser(skipped);
    EXPECT_THROW(static_cast<void>(run(limits, kept, pauser, snapshot)), Interrupted);
    return pauser;
  }

  [[nodiscard]] std::string unbroken() const {
    return bits_of(*cuda::open_backend({.unit_bytes = 4096}), problem_, chains());
  }

  Problem problem_ = probe_problem(GetParam());
};

INSTANTIATE_TEST_SUITE_P(
    Policies, CudaWaves,
    ::testing::Values(KernelChoice{"linear", 3, 2}, KernelChoice{"linear", 1600, 2},
                      KernelChoice{"logistic", 20, 5},
                      KernelChoice{.width = 35, .algorithm = "mala"},
                      KernelChoice{.width = 3, .algorithm = "mala"},
                      KernelChoice{.model = "softmax", .width = 4, .algorithm = "mala"},
                      KernelChoice{.model = "mlp", .width = 700, .batch = 2, .hidden = {9}}));

TEST_P(CudaWaves, LittleMemoryAndShortLaunchesChangeNoBit) {
  EXPECT_TRUE(bits_of(*cuda::open_backend(cramped()), problem_, chains()) == unbroken());
}

// The second snapshot holds waves that have come to different steps.
TEST_P(CudaWaves, ABlockGoesOnFromItsSnapshotWithLessMemoryAndThenWithMore) {
  KeptChains kept(problem_, chains());
  const Pauser first = pause(kRoomy, kept, 1);
  const auto bytes = static_cast<double>(first.snapshot.size());
  EXPECT_NEAR(static_cast<double>(first.promised_bytes), bytes, bytes);
  const Pauser second = pause(cramped(), kept, 0, first.snapshot);
  Pauser last;
  EXPECT_TRUE(run(kRoomy, kept, last, second.snapshot) == unbroken());
  EXPECT_NEAR(last.done, static_cast<double>(chains()), 1e-9);
}

using CudaSnapshots = CudaWaves;
INSTANTIATE_TEST_SUITE_P(Small, CudaSnapshots,
                         ::testing::Values(KernelChoice{.width = 3, .algorithm = "mala"}));

// In a walk, while measuring, and between waves.
TEST_P(CudaSnapshots, EveryOneServesAndRepeatsNoWork) {
  const cuda::Limits limits = cramped();
  KeptChains whole(problem_, chains());
  Pauser counter;
  const std::string wanted = run(limits, whole, counter);
  KeptChains kept(problem_, chains());
  std::string snapshot;
  for (int stops = 0; stops <= counter.offers; ++stops) {
    Pauser pauser(snapshot.empty() ? 0 : 1);  // a walk that is over makes one offer again
    try {
      EXPECT_TRUE(run(limits, kept, pauser, snapshot) == wanted);
      EXPECT_GT(stops, counter.offers / 3);
      return;
    } catch (const Interrupted&) {
      snapshot = pauser.snapshot;
    }
  }
  FAIL() << "the block never finished";
}

TEST_P(CudaSnapshots, OneThatDoesNotFitStartsTheBlockAnew) {
  KeptChains kept(problem_, chains());
  KeptChains fewer(problem_, chains() - 1);
  const std::string good = pause(kRoomy, kept, 1).snapshot;
  const std::string wanted = unbroken();
  for (const std::string& snapshot :
       {encode(std::string("cpu 1 avx2")), std::string("?"), good.substr(0, good.size() - 1),
        pause(kRoomy, fewer, 1).snapshot}) {
    Pauser pauser;
    EXPECT_TRUE(run({.unit_bytes = 4096}, kept, pauser, snapshot) == wanted);
  }
}

TEST_P(CudaSnapshots, OneWithOtherUnitsServes) {
  KeptChains kept(problem_, chains());
  Pauser whole;
  static_cast<void>(run(kRoomy, kept, whole));
  const std::string snapshot = pause({.launch_work = 1}, kept, whole.offers - 2).snapshot;
  Pauser rest;
  static_cast<void>(run(kRoomy, kept, rest, snapshot));
  EXPECT_LT(rest.offers, whole.offers / 2);
  EXPECT_NEAR(rest.done, static_cast<double>(chains()), 1e-9);
}

TEST_P(CudaSnapshots, OneThatWouldBeTooLargeKeepsTheFinishedWaves) {
  cuda::Limits limits = cramped();
  KeptChains kept(problem_, chains());
  Pauser whole;
  const std::string wanted = run(limits, kept, whole);
  const std::size_t full_size = pause(limits, kept, whole.offers - 1).snapshot.size();
  limits.largest_snapshot = 0;
  const std::string snapshot = pause(limits, kept, whole.offers - 1).snapshot;
  EXPECT_LT(snapshot.size(), full_size);
  Pauser rest;
  EXPECT_TRUE(run(limits, kept, rest, snapshot) == wanted);
  EXPECT_LT(rest.offers, whole.offers / 2);
}

TEST_F(CudaTest, BlocksFillACardAndLeaveEnoughToShare) {
  const Problem demo = make_plan({}).problem;
  EXPECT_EQ(gpu().block_chains(demo, 1), 1U << 16U);
  EXPECT_EQ(gpu().block_chains(demo, 1'000'000), 1U << 16U);
  EXPECT_EQ(gpu().block_chains(demo, 1'000'000'000'000'000), 1U << 20U);
  const Problem network = make_plan({.hidden = {100}}).problem;
  EXPECT_EQ(gpu().block_chains(network, 4000), 512U);
  EXPECT_EQ(gpu().block_chains(network, 1'000'000'000'000'000), 8192U);
}

}  // namespace
}  // namespace shoal::testing
