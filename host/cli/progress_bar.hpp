// Progress on standard error: a bar on a terminal, and a line now and then in a log.
#pragma once

#include <cstddef>

#include "run/stopwatch.hpp"

namespace shoal::cli {

class ProgressBar {
 public:
  explicit ProgressBar(double chains);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(double chains_done);

 private:
  double chains_;
  bool on_terminal_;
  Stopwatch stopwatch_;
  double preparing_seconds_ = 0;  // before the first chain, which says nothing of the pace
  double next_seconds_;
  bool drawn_ = false;
};

}  // namespace shoal::cli
