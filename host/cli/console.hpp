// The terminal: messages, progress and signals.
#pragma once

#include <optional>
#include <string>

#include "cli/progress_bar.hpp"
#include "shoal/progress.hpp"

namespace shoal::cli {

// It does not fail if nobody listens: a reader that leaves, as `head` does, must not cost the
// files.
class Console {
 public:
  void say(Topic topic, const std::string& text);
  void show(Stage stage, double share);

 private:
  std::optional<ProgressBar> bar_;
  Stage stage_ = Stage::kRun;
};

void ask_to_stop();
// From its first call on, SIGINT, SIGTERM and SIGHUP only ask the work to stop.
bool wants_to_stop();

}  // namespace shoal::cli
