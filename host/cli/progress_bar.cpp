#include "cli/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <utility>

namespace shoal::cli {
namespace {

constexpr double kTerminalPeriod = 0.1;
constexpr double kFirstLogLine = 0.5;
constexpr double kLongestLogPeriod = 60;
constexpr std::size_t kBarCells = 30;

std::string duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

ProgressBar::ProgressBar()
    : on_terminal_(isatty(STDERR_FILENO) != 0),
      next_seconds_(on_terminal_ ? kTerminalPeriod : kFirstLogLine) {}

ProgressBar::~ProgressBar() {
  if (drawn_ && on_terminal_) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::show(double share) {
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (share == 0) {
    preparing_seconds_ = seconds;
    older_ = newer_ = {seconds};
  } else if (seconds - preparing_seconds_ > 2 * (newer_.seconds - preparing_seconds_)) {
    older_ = std::exchange(newer_, {seconds, share});
  }
  if (seconds < next_seconds_) return;
  next_seconds_ = seconds + (on_terminal_ ? kTerminalPeriod : std::min(seconds, kLongestLogPeriod));

  const double pace = (share - older_.share) / (seconds - older_.seconds);
  const std::string left = pace > 0 ? duration((1 - share) / pace) + " left" : "preparing";
  const std::string line = fmt::format(
      "[{:<{}}] {:3.0f} %, {}", std::string(static_cast<std::size_t>(share * kBarCells), '#'),
      kBarCells, std::floor(100 * share), left);
  // Not fmt::print, which would throw, and so end the run, if nobody is listening any more.
  std::fputs((on_terminal_ ? "\r" + line + "\x1b[K" : line + "\n").c_str(), stderr);
  drawn_ = true;
}

}  // namespace shoal::cli
