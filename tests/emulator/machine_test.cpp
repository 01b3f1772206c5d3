// The CUDA back end on a machine of several emulator devices, and on one whose memory runs out.
#include "machine.hpp"

#include <gmock/gmock.h>

#include <chrono>
#include <deque>
#include <future>
#include <latch>
#include <mutex>
#include <thread>

#include "../cuda_test.hpp"
#include "cuda/device_memory.hpp"
#include "engine/device.hpp"
#include "engine/pool.hpp"

namespace shoal::testing {
namespace {

using cuda::emulator::Card;
using cuda::emulator::Machine;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr cuda::Limits kSmallBlocks{.block_chains = 40, .unit_bytes = 4096};

Problem small_problem() { return probe_problem({"linear", 3, 2}); }

struct StoreKernel {
  float* address;
  void operator()(const cuda::Thread& thread) const { address[thread.index] = 1; }
};

TEST(EmulatorMachine, CatchesAnotherDevicesMemoryAndAThreadThatChoseNone) {
  const Machine machine({{}, {}});
  cuda::choose_device(1);
  auto array = cuda::zeros<float>(1, cuda::kBlockThreads);
  const auto use = [&] { cuda::launch(StoreKernel{cuda::raw(array)}, 1, 0); };
  EXPECT_NO_THROW(use());
  EXPECT_THROW(std::async(std::launch::async, use).get(), std::logic_error);
  cuda::choose_device(0);
  EXPECT_THROW(use(), std::logic_error);
}

TEST(SeveralGpus, OneTwoAndThreeUnequalOnesGiveTheSameBitsAndAllWork) {
  const Problem problem = small_problem();
  const std::vector<Card> kinds{
      {}, {.bytes = least_memory(problem, kSmallBlocks)}, {.before_launch = [] {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
      }}};
  std::vector<std::string> outcomes;
  for (unsigned count = 1; count <= kinds.size(); ++count) {
    // No device begins before each has a block, so that none can be left without by chance.
    std::latch all_have_work(count);
    std::deque<std::once_flag> first_launches(count);
    std::vector<Card> cards(kinds.begin(), kinds.begin() + count);
    for (unsigned gpu = 0; gpu < count; ++gpu) {
      cards[gpu].before_launch = [&, gpu] {
        std::call_once(first_launches[gpu], [&] { all_have_work.arrive_and_wait(); });
        if (kinds[gpu].before_launch) kinds[gpu].before_launch();
      };
    }
    const Machine machine(cards);
    ASSERT_EQ(cuda::gpu_count(), count);
    std::vector<std::shared_ptr<const Backend>> members;
    members.reserve(count);
    for (unsigned gpu = 0; gpu < count; ++gpu) {
      members.push_back(cuda::open_backend(kSmallBlocks, gpu));
      EXPECT_EQ(members.back()->workers(problem), gpu == 1 ? 1U : 2U);
    }
    outcomes.push_back(bits_of(Pool(members), problem, 7 * kSmallBlocks.block_chains - 3));
    for (unsigned gpu = 0; gpu < count; ++gpu) {
      EXPECT_GT(Machine::usage(gpu).launches, 0U);
      EXPECT_EQ(Machine::usage(gpu).bytes, 0U);
    }
  }
  EXPECT_TRUE(outcomes[1] == outcomes[0]);
  EXPECT_TRUE(outcomes[2] == outcomes[0]);
}

TEST(SeveralGpus, OnlyTheOneThatIsOpenedGetsAContext) {
  const Machine machine({{}, {}, {}});
  EXPECT_EQ(cuda::gpu_count(), 3U);
  EXPECT_THAT([] { cuda::open_backend({}, 3); },
              ThrowsMessage<InputError>(HasSubstr("there is no GPU 3: this process sees 3")));
  simulate(*cuda::open_backend({}, 1), small_problem(), {0, 5});
  for (const unsigned gpu : {0U, 1U, 2U}) EXPECT_EQ(Machine::usage(gpu).has_context, gpu == 1);
}

TEST(SeveralGpus, OneThreadCanUseThemInTurn) {
  const Machine machine({{.bytes = 1}, {}, {}});
  const Problem problem = small_problem();
  const auto full = cuda::open_backend({}, 0);
  const auto first = cuda::open_backend({}, 1)->make_worker(problem, {});
  const auto second = cuda::open_backend({}, 2)->make_worker(problem, {});
  EXPECT_THROW(static_cast<void>(full->workers(problem)), InputError);
  EXPECT_EQ(Replay(*first, problem, 7).weights, Replay(*second, problem, 7).weights);
}

TEST(SeveralGpus, AnUnusableOneIsNamedAndLeftOut) {
  const Machine machine({{.is_usable = false}, {}, {.is_usable = false}, {}});
  const Device device = open_device({});
  EXPECT_EQ(members_of(*device.backend).size(), 2U);
  EXPECT_THAT(device.warnings, ::testing::ElementsAre("GPU 0 is left out: it is broken.",
                                                      "GPU 2 is left out: it is broken."));
  simulate(*device.backend, small_problem(), {0, 5});
  EXPECT_GT(Machine::usage(1).launches, 0U);
  EXPECT_THROW(open_device({.gpus = {1, 2}}), SystemError);
}

TEST(SeveralGpus, ARankWhoseCardIsUnusableTakesTheNext) {
  const Machine machine({{}, {}, {.is_usable = false}});
  const Device device = open_device({}, MachineShare{.index = 2, .ranks = 3});
  EXPECT_THAT(device.warnings, ::testing::ElementsAre(HasSubstr("GPU 2 is left out")));
  EXPECT_TRUE(Machine::usage(0).has_context);
  EXPECT_FALSE(Machine::usage(1).has_context);
}

TEST(SeveralGpus, WithNoUsableOneTheCpuRunsAndTheRemedyIsGiven) {
  const Machine machine({{.is_usable = false}, {.is_usable = false}});
  const Device device = open_device({});
  EXPECT_EQ(device.backend->info().kind, "cpu");
  EXPECT_THAT(device.warnings, ::testing::ElementsAre(HasSubstr("GPU 0 is left out"),
                                                      "no GPU is used: it is broken. Mend it."));
  EXPECT_THROW(open_device({.kind = DeviceKind::kCuda}), SystemError);
}

TEST(ASmallGpu, GetsTheSameBlocksInMoreLaunchesAndGivesTheSameBits) {
  const Machine machine({{}, {.multiprocessors = 1}});
  const Problem problem = small_problem();
  const cuda::Limits limits{.launch_work = 0x1p19};
  EXPECT_TRUE(bits_of(*cuda::open_backend(limits, 0), problem, 300) ==
              bits_of(*cuda::open_backend(limits, 1), problem, 300));
  EXPECT_EQ(Machine::usage(1).blocks, Machine::usage(0).blocks);
  EXPECT_GT(Machine::usage(1).launches, 3 * Machine::usage(0).launches / 2);
}

TEST(GpuMemory, AWaveShrinksToWhatIsReallyFreeAndNoBitChanges) {
  const Problem problem = small_problem();
  const Machine machine({Card{}});
  const auto backend = cuda::open_backend({.unit_bytes = 4096});
  const std::string wanted = bits_of(*backend, problem, 100);
  auto worker = backend->make_worker(problem, {});
  NoCallback callback;
  worker->run({0, 40}, callback);
  Machine::set_really_free(0, static_cast<double>(Machine::usage(0).bytes));
  worker.reset();
  EXPECT_TRUE(bits_of(*backend, problem, 100) == wanted);
  EXPECT_GT(Machine::usage(0).failed_allocations, 0U);
}

TEST(GpuMemory, RunningOutIsAClearErrorAndLeaksNothing) {
  const Machine machine({Card{}});
  const Problem problem = small_problem();
  const auto backend = cuda::open_backend();
  const auto ran_out = ThrowsMessage<SystemError>(HasSubstr("the memory of GPU 0 ran out"));
  auto worker = backend->make_worker(problem, {});
  NoCallback callback;
  const std::string before = encode(worker->run({0, 5}, callback));
  Machine::set_really_free(0, static_cast<double>(Machine::usage(0).bytes));
  EXPECT_THAT([&] { worker->run({5, 100}, callback); }, ran_out);
  EXPECT_TRUE(encode(worker->run({0, 5}, callback)) == before);
  worker.reset();
  Machine::set_really_free(0, 1000);  // too little for the tables
  EXPECT_THAT([&] { simulate(*backend, problem, {0, 5}); }, ran_out);
  EXPECT_EQ(Machine::usage(0).bytes, 0U);
}

}  // namespace
}  // namespace shoal::testing
