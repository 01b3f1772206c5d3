// Progress on standard error: a bar on a terminal, and a line now and then in a log.
#pragma once

#include <chrono>

namespace shoal::cli {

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

}  // namespace shoal::cli
