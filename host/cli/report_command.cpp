#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "report/output_folder.hpp"
#include "report/report.hpp"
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

std::vector<fs::path> results_in(const std::vector<fs::path>& folders) {
  std::vector<fs::path> files;
  for (const fs::path& folder : folders) {
    for (const char* name : {"curves.csv", "result.json", "samples.npy", "densities.npz"})
      files.push_back(folder / name);
  }
  return files;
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
  refuse_to_overwrite(out, results_in(folders));

  const std::string html = compares ? overlay_report(folders) : folder_report(folders[0]);
  write_files(fs::absolute(out).parent_path(), {{out.filename(), {html}}});
  fmt::print("Wrote {}\n", out.string());
  return ExitStatus::kDone;
}

}  // namespace shoal::cli
