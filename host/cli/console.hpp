// The terminal: messages, progress and signals.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "shoal/progress.hpp"

namespace shoal::cli {

// Progress on standard error: a bar on a terminal, and a line now and then in a log.

class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(double share);

 private:
  struct Mark {
    double seconds = 0;
    double share = 0;
  };

  bool on_terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double preparing_seconds_ = 0;  // before the first chain, which says nothing of the pace
  // Nor does the work that a checkpoint brings. So the pace is taken since the older of two marks,
  // which move on whenever the time has doubled.
  Mark older_;
  Mark newer_;
  double next_seconds_;
  bool drawn_ = false;
};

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
