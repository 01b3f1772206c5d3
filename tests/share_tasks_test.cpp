// The threads that share one chain.
#include <gtest/gtest.h>
#include <tbb/info.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "cpu/cpu_backend.hpp"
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

TEST(SharedTasks, EachRunsOnceAndMoreThreadsThanCoresCauseNoWarning) {
  ::testing::internal::CaptureStderr();
  for (const std::uint32_t threads : {1U, 2U, 4 * available_threads()}) {
    for (std::uint32_t tasks = 0; tasks < 70; ++tasks) {
      std::vector<int> runs(tasks);
      share_out(threads, tasks, [&](std::uint32_t task) { ++runs[task]; });
      EXPECT_EQ(std::ranges::count(runs, 1), tasks) << threads << " threads";
    }
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

// Another chain holds every helper, as another program might hold their cores.
TEST(SharedTasks, TakeAllThreadsButWaitForNoneThatCannotCome) {
  const auto threads = static_cast<std::uint32_t>(tbb::info::default_concurrency());
  std::atomic<std::uint32_t> held = 0;
  std::atomic<bool> finished = false;
  const std::jthread other([&] {
    share_out(threads, threads, [&](std::uint32_t /*task*/) {
      ++held;
      EXPECT_TRUE(comes_true([&] { return finished.load(); }));
    });
  });
  EXPECT_TRUE(comes_true([&] { return held == threads; }));
  std::vector<std::thread::id> runners(12);
  share_out(threads, 12, [&](std::uint32_t task) { runners[task] = std::this_thread::get_id(); });
  finished = true;
  EXPECT_EQ(std::ranges::count(runners, std::this_thread::get_id()), 12);
}

}  // namespace
}  // namespace shoal::cpu
