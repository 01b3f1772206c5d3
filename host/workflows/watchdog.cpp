#include "workflows/watchdog.hpp"

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <utility>

namespace shoal {

Watchdog::Watchdog(std::function<bool()> wants_to_stop, Journal& journal,
                   std::function<void()> last_words)
    : thread_([&journal, wants_to_stop = std::move(wants_to_stop),
               last_words = std::move(last_words)](const std::stop_token& done) {
        constexpr std::chrono::milliseconds kPeriod{50};
        constexpr int kPeriodsOfGrace = 5;
        constexpr int kInterruptedStatus = 130;
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any sleep;
        const auto is_done = [&] { return done.stop_requested(); };
        for (int unanswered = 0; !sleep.wait_for(lock, done, kPeriod, is_done);) {
          if (!wants_to_stop() || ++unanswered <= kPeriodsOfGrace) continue;
          const std::unique_lock alone(journal.simulations(), std::try_to_lock);
          if (!alone) continue;
          last_words();
          std::_Exit(kInterruptedStatus);
        }
      }) {}

}  // namespace shoal
