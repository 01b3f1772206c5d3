#include "cli/console.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <utility>

namespace shoal::cli {
namespace {

std::atomic<bool> interrupted = false;

extern "C" void note_interrupt(int /*signal*/) { interrupted = true; }

void catch_signals() {
  std::signal(SIGINT, note_interrupt);
  std::signal(SIGTERM, note_interrupt);
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) std::signal(SIGHUP, note_interrupt);  // nohup ignores it
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file sizes is a failed write
}

}  // namespace

void Console::say(Topic topic, const std::string& text) {
  bar_.reset();
  std::signal(SIGPIPE, SIG_IGN);
  if (topic == Topic::kSummary) {
    std::fputs(text.c_str(), stdout);
    std::fflush(stdout);
  } else {
    std::fprintf(stderr, "shoal: %s%s\n", topic == Topic::kWarning ? "warning: " : "",
                 text.c_str());
  }
}

void Console::show(Stage stage, double share) {
  if (std::exchange(stage_, stage) != stage || !bar_) bar_.emplace();
  bar_->show(share);
}

void ask_to_stop() { interrupted = true; }

bool wants_to_stop() {
  static std::once_flag caught;
  std::call_once(caught, catch_signals);
  return interrupted;
}

}  // namespace shoal::cli
