// Answers a signal for a command that is busy with work that never asks, such as encoding a table.
#pragma once

#include <functional>
#include <thread>

#include "engine/journal.hpp"

namespace shoal {

// While it lives, a wish to stop that goes unanswered for a moment makes it call `last_words` on
// its own thread and end the process. It first waits for the journal's simulations, which leave
// their snapshots. So the work under it must write no files, nor change what `last_words` reads.
class Watchdog {
 public:
  Watchdog(std::function<bool()> wants_to_stop, Journal& journal, std::function<void()> last_words);

 private:
  std::jthread thread_;
};

}  // namespace shoal
