#include "cli/console.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>

namespace shoal::cli {
namespace {

std::atomic<bool> interrupted = false;

extern "C" void note_interrupt(int /*signal*/) { interrupted = true; }

void put(const std::string& text, std::FILE* stream) {
  std::signal(SIGPIPE, SIG_IGN);
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

}  // namespace

void say(const std::string& text) { put(text, stdout); }

void complain(const std::string& text) { put("shoal: " + text + '\n', stderr); }

void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) put("shoal: warning: " + warning + '\n', stderr);
}

void catch_signals() {
  std::signal(SIGINT, note_interrupt);
  std::signal(SIGTERM, note_interrupt);
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) std::signal(SIGHUP, note_interrupt);  // nohup ignores it
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file sizes is a failed write
}

void ask_to_stop() { interrupted = true; }

bool asked_to_stop() { return interrupted; }

Watch::Watch(double whole, bool quiet) : bar_(whole), quiet_(quiet) { catch_signals(); }

bool Watch::operator()(double done) {
  if (!quiet_) bar_.show(done);
  return !interrupted;
}

}  // namespace shoal::cli
