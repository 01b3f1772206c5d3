#include "cli/console.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>

#include "shoal/errors.hpp"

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
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file sizes is a failed write
}

void ask_to_stop() { interrupted = true; }

bool asked_to_stop() { return interrupted; }

Watch::Watch(double whole, bool quiet) : bar_(whole), quiet_(quiet) { catch_signals(); }

bool Watch::operator()(double done) {
  if (!quiet_) bar_.show(done);
  return !interrupted;
}

void refuse_to_overwrite(const std::filesystem::path& out,
                         const std::vector<std::filesystem::path>& inputs) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (fs::is_directory(out, ignored) || !out.has_filename()) {
    throw InputError("--out names a folder, " + out.string(), "Give it a file");
  }
  // Writing renames a new file into place, which would replace /dev/stdout and its like.
  if (fs::exists(out, ignored) && !fs::is_regular_file(fs::symlink_status(out, ignored))) {
    throw InputError(out.string() + " is a link or a device", "Give --out a plain file");
  }
  for (const fs::path& input : inputs) {
    if (!fs::equivalent(out, input, ignored)) continue;
    throw InputError("--out would overwrite " + input.string(), "Give it another file");
  }
}

}  // namespace shoal::cli
