// A signal that comes while the work does not ask for one.
#include <gtest/gtest.h>

#include <cstdio>
#include <shared_mutex>
#include <thread>

#include "workflows/watchdog.hpp"

namespace shoal::testing {
namespace {

void ignore_a_wish_to_stop(bool simulating, std::chrono::milliseconds duration) {
  Journal journal({}, {});
  std::shared_lock running(journal.simulations());
  if (!simulating) running.unlock();
  const Watchdog watchdog([] { return true; }, journal, [] { std::fputs("saved", stderr); });
  std::this_thread::sleep_for(duration);
}

TEST(WatchdogDeathTest, EndsWorkThatDoesNotAnswer) {
  EXPECT_EXIT(ignore_a_wish_to_stop(false, std::chrono::seconds(30)),
              ::testing::ExitedWithCode(130), "saved");
}

TEST(WatchdogDeathTest, WaitsForASimulationToLeaveItsSnapshots) {
  ignore_a_wish_to_stop(true, std::chrono::milliseconds(700));
}

}  // namespace
}  // namespace shoal::testing
