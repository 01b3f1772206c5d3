// What the commands share: output, warnings, progress, Ctrl-C, and where results go.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/progress_bar.hpp"

namespace shoal::cli {

// Neither fails if nobody listens: a reader that leaves, as `head` does, must not cost the files.
void say(const std::string& text);
void warn(const std::vector<std::string>& warnings);

// The progress of one stage of work. From the first on, Ctrl-C asks the work to stop.
class Watch {
 public:
  Watch(double whole, bool quiet);

  // Returns whether to go on.
  bool operator()(double done);

 private:
  ProgressBar bar_;
  bool quiet_;
};

// The folder that --out names, or else a new one.
class Destination {
 public:
  // Throws now what writing would throw after the work.
  explicit Destination(std::optional<std::filesystem::path> out);

  [[nodiscard]] std::filesystem::path claim() const;

 private:
  std::optional<std::filesystem::path> out_;
};

// For an --out that names one file.
void refuse_to_overwrite(const std::filesystem::path& out,
                         const std::vector<std::filesystem::path>& inputs);

}  // namespace shoal::cli
