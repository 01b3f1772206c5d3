// The threads that share one chain.
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "cpu/target.hpp"

namespace shoal::cpu {
namespace {

template <class Task>
void share_out(std::uint32_t threads, std::uint32_t tasks, const Task& task) {
  const auto run = [](const void* context, std::uint32_t index) {
    (*static_cast<const Task*>(context))(index);
  };
  share_tasks(threads, tasks, run, &task);
}

// The limit only ends a test that has failed.
template <class Condition>
bool comes_true(const Condition& condition) {
  for (int tries = 0; tries < 30'000 && !condition(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return condition();
}

// The counts are plain, so ThreadSanitizer sees whether the rounds are ordered.
TEST(Crew, RunsEachTaskOnceInEveryRound) {
  for (const std::uint32_t threads : {1U, 2U, 7U, 3U}) {
    for (std::uint32_t round = 0; round < 2000; ++round) {
      std::vector<int> runs(round % 23);
      share_out(threads, round % 23, [&](std::uint32_t task) {
        if (round % 50 == 0) std::this_thread::yield();
        ++runs[task];
      });
      ASSERT_EQ(std::ranges::count(runs, 1), round % 23) << threads << " threads";
    }
  }
}

// As when the system gives its core to another program.
TEST(Crew, AThreadThatStallsHoldsUpOnlyTheTaskInItsHands) {
  constexpr std::uint32_t kTasks = 12;
  for (const std::uint32_t stalled : {0U, 4U, 8U}) {
    std::atomic<std::uint32_t> done = 0;
    share_out(3, kTasks, [&](std::uint32_t task) {
      if (task == stalled) {
        EXPECT_TRUE(comes_true([&] { return done == kTasks - 1; }));
      }
      ++done;
    });
    EXPECT_EQ(done, kTasks);
  }
}

TEST(Crew, AllItsThreadsWakeFromSleepAndWorkAtOnce) {
  for (int round = 0; round < 5; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    std::atomic<int> arrived = 0;
    share_out(4, 4, [&](std::uint32_t /*task*/) {
      ++arrived;
      EXPECT_TRUE(comes_true([&] { return arrived == 4; }));
    });
  }
}

}  // namespace
}  // namespace shoal::cpu
