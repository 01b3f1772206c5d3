// However the CUDA back end cuts a block into waves and launches, or pauses it, the bits stay.
#include "cuda_test.hpp"
#include "data/synthetic.hpp"

namespace shoal::testing {
namespace {

// Stops its worker at a chosen one of the bookmarks on offer.
class Pauser final : public Pulse {
 public:
  explicit Pauser(int skipped = -1) : skipped_(skipped) {}

  void beat(double chains, Pausable* block) override {
    done += chains;
    if (block == nullptr || offers++ != skipped_) return;
    promised_bytes = block->bookmark_bytes();
    bookmark = block->bookmark();
    throw Interrupted();
  }

  double done = 0;
  int offers = 0;
  std::size_t promised_bytes = 0;
  std::string bookmark;

 private:
  int skipped_;
};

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
                                std::string_view bookmark = {}) const {
    const auto worker = cuda::open_backend(limits)->make_worker(problem_, {});
    return kept.bits_with(worker->run(kept.block(bookmark), pauser));
  }

  Pauser pause(const cuda::Limits& limits, KeptChains& kept, int skipped,
               std::string_view bookmark = {}) const {
    Pauser pauser(skipped);
    EXPECT_THROW(static_cast<void>(run(limits, kept, pauser, bookmark)), Interrupted);
    return pauser;
  }

  [[nodiscard]] std::string unbroken() const {
    return bits_of(*cuda::open_backend({.unit_bytes = 4096}), problem_, chains());
  }

  Problem problem_ = probe_problem(GetParam());
};

INSTANTIATE_TEST_SUITE_P(
    Regimes, CudaWaves,
    ::testing::Values(
        KernelChoice{ModelKind::kLinear, 3, 2}, KernelChoice{ModelKind::kLinear, 1600, 2},
        KernelChoice{ModelKind::kLogistic, 20, 5},
        KernelChoice{.width = 35, .algorithm = AlgorithmKind::kMala},
        KernelChoice{.width = 3, .algorithm = AlgorithmKind::kMala},
        KernelChoice{.model = ModelKind::kSoftmax, .width = 4, .algorithm = AlgorithmKind::kMala},
        KernelChoice{.model = ModelKind::kMlp, .width = 700, .batch = 2, .hidden = {9}}));

TEST_P(CudaWaves, LittleMemoryAndShortLaunchesChangeNoBit) {
  EXPECT_TRUE(bits_of(*cuda::open_backend(cramped()), problem_, chains()) == unbroken());
}

// The second bookmark holds waves that have come to different steps.
TEST_P(CudaWaves, ABlockGoesOnFromItsBookmarkWithLessMemoryAndThenWithMore) {
  KeptChains kept(problem_, chains());
  const Pauser first = pause(kRoomy, kept, 1);
  const auto bytes = static_cast<double>(first.bookmark.size());
  EXPECT_NEAR(static_cast<double>(first.promised_bytes), bytes, bytes);
  const Pauser second = pause(cramped(), kept, 0, first.bookmark);
  Pauser last;
  EXPECT_TRUE(run(kRoomy, kept, last, second.bookmark) == unbroken());
  EXPECT_NEAR(last.done, static_cast<double>(chains()), 1e-9);
}

using CudaBookmarks = CudaWaves;
INSTANTIATE_TEST_SUITE_P(Small, CudaBookmarks,
                         ::testing::Values(KernelChoice{.width = 3,
                                                        .algorithm = AlgorithmKind::kMala}));

// In a walk, while measuring, and between waves.
TEST_P(CudaBookmarks, EveryOneServesAndRepeatsNoWork) {
  const cuda::Limits limits = cramped();
  KeptChains whole(problem_, chains());
  Pauser counter;
  const std::string wanted = run(limits, whole, counter);
  KeptChains kept(problem_, chains());
  std::string bookmark;
  for (int stops = 0; stops <= counter.offers; ++stops) {
    Pauser pauser(bookmark.empty() ? 0 : 1);  // a walk that is over makes one offer again
    try {
      EXPECT_TRUE(run(limits, kept, pauser, bookmark) == wanted);
      EXPECT_GT(stops, counter.offers / 3);
      return;
    } catch (const Interrupted&) {
      bookmark = pauser.bookmark;
    }
  }
  FAIL() << "the block never finished";
}

TEST_P(CudaBookmarks, OneFromBetweenTwoSlicesServes) {
  cuda::Limits limits = kRoomy;
  limits.slice_work = 0;
  KeptChains kept(problem_, chains());
  Pauser whole;
  const std::string wanted = run(limits, kept, whole);
  Pauser unsliced;
  static_cast<void>(run(kRoomy, kept, unsliced));
  EXPECT_GT(whole.offers, 3 * unsliced.offers);
  for (const int skipped : {1, whole.offers / 3, whole.offers - 2}) {
    KeptChains again(problem_, chains());
    const std::string bookmark = pause(limits, again, skipped).bookmark;
    cuda::Limits small = limits;
    small.most_bytes = least_memory(problem_, limits);
    Pauser rest;
    EXPECT_TRUE(run(skipped == 1 ? limits : small, again, rest, bookmark) == wanted);
  }
}

TEST_P(CudaBookmarks, OneThatDoesNotFitStartsTheBlockAnew) {
  KeptChains kept(problem_, chains());
  KeptChains fewer(problem_, chains() - 1);
  const std::string good = pause(kRoomy, kept, 1).bookmark;
  const std::string wanted = unbroken();
  for (const std::string& bookmark :
       {encode(std::string("cpu 1 avx2")), std::string("?"), good.substr(0, good.size() - 1),
        pause(kRoomy, fewer, 1).bookmark, pause({.launch_work = 1}, kept, 1).bookmark}) {
    Pauser pauser;
    EXPECT_TRUE(run({.unit_bytes = 4096}, kept, pauser, bookmark) == wanted);
  }
}

TEST_P(CudaBookmarks, OneThatWouldBeTooLargeKeepsTheFinishedWaves) {
  cuda::Limits limits = cramped();
  KeptChains kept(problem_, chains());
  Pauser whole;
  const std::string wanted = run(limits, kept, whole);
  const std::size_t full_size = pause(limits, kept, whole.offers - 1).bookmark.size();
  limits.largest_bookmark = 0;
  const std::string bookmark = pause(limits, kept, whole.offers - 1).bookmark;
  EXPECT_LT(bookmark.size(), full_size);
  Pauser rest;
  EXPECT_TRUE(run(limits, kept, rest, bookmark) == wanted);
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
