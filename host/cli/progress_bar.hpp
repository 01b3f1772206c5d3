// Progress on standard error: a bar on a terminal, and a line now and then in a log.
#pragma once

#include <cstddef>

#include "base/stopwatch.hpp"

namespace shoal::cli {

class ProgressBar {
 public:
  explicit ProgressBar(double chains);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(double chains_done);

 private:
  struct Mark {
    double seconds = 0;
    double chains = 0;
  };

  double chains_;
  bool on_terminal_;
  Stopwatch stopwatch_;
  double preparing_seconds_ = 0;  // before the first chain, which says nothing of the pace
  // Nor does the work that a checkpoint brings. So the pace is taken since the older of two marks,
  // which move on whenever the time has doubled.
  Mark older_;
  Mark newer_;
  double next_seconds_;
  bool drawn_ = false;
};

}  // namespace shoal::cli
