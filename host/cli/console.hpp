// What the commands share: output, warnings, progress and signals.
#pragma once

#include <string>
#include <vector>

#include "cli/progress_bar.hpp"

namespace shoal::cli {

// Neither fails if nobody listens: a reader that leaves, as `head` does, must not cost the files.
void say(const std::string& text);
void warn(const std::vector<std::string>& warnings);
void complain(const std::string& text);

// From here on, SIGINT, SIGTERM and SIGHUP only ask the work to stop.
void catch_signals();
void ask_to_stop();
bool asked_to_stop();

// The progress of one stage of work. It catches signals.
class Watch {
 public:
  Watch(double whole, bool quiet);

  // Returns whether to go on.
  bool operator()(double done);

 private:
  ProgressBar bar_;
  bool quiet_;
};

}  // namespace shoal::cli
