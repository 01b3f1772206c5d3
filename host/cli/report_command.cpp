#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "cli/commands.hpp"
#include "cli/run_folder.hpp"
#include "cli/sweep_folder.hpp"
#include "io/output_folder.hpp"
#include "io/report/report.hpp"
#include "shoal/errors.hpp"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOverlayFile = "comparison.html";

void refuse_repeats(const std::vector<fs::path>& folders) {
  std::error_code ignored;
  for (auto folder = folders.begin(); folder != folders.end(); ++folder) {
    const auto same = [&](const fs::path& other) {
      return fs::equivalent(*folder, other, ignored);
    };
    if (std::none_of(folders.begin(), folder, same)) continue;
    throw InputError(fmt::format("the run {} is given twice", folder->string()), "Give it once");
  }
}

// The report.html of a run or a sweep may only be drawn again, from the same runs.
void refuse_others_report(const fs::path& out, const std::vector<fs::path>& folders) {
  if (out.filename() != kReportFile) return;
  const fs::path home = fs::weakly_canonical(fs::absolute(out).parent_path());
  std::vector<fs::path> own = holds_sweep(home) ? run_folders_in(home) : std::vector{home};
  std::erase_if(own, [](const fs::path& run) { return !fs::exists(run / "result.json"); });
  const auto same = [](const fs::path& a, const fs::path& b) { return fs::equivalent(a, b); };
  if (own.empty() || std::ranges::is_permutation(own, folders, same)) return;
  throw InTheWay(fmt::format("{} is the report of the {} in that folder", out.string(),
                             holds_sweep(home) ? "sweep" : "run"),
                 "Give --out another file");
}

}  // namespace

ExitStatus report_command(const std::vector<std::string>& operands, const Values& options) {
  if (operands.empty()) {
    throw InputError("report needs a run's folder", "Write: report DIR, or report DIR DIR ...");
  }
  const std::vector<fs::path> folders(operands.begin(), operands.end());
  const bool compares = folders.size() > 1;
  fs::path out = compares ? kOverlayFile : folders[0] / kReportFile;
  if (const auto given = options.find("out"); given != options.end()) out = given->second.text();
  refuse_repeats(folders);

  const std::string html = compares ? overlay_report(folders) : folder_report(folders[0]);
  refuse_to_overwrite(out, kReportFile, {});
  refuse_others_report(out, folders);
  write_files(fs::absolute(out).parent_path(), {{out.filename(), {html}}});
  fmt::print("Wrote {}\n", out.string());
  return ExitStatus::kDone;
}

}  // namespace shoal::cli
