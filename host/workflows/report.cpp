#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "io/output_folder.hpp"
#include "io/report/report.hpp"
#include "io/run_folder.hpp"
#include "io/sweep_folder.hpp"
#include "shoal/errors.hpp"
#include "workflows/workflows.hpp"

namespace shoal {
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

fs::path workflows::report(const std::vector<fs::path>& folders, const Call& call) {
  if (folders.empty()) {
    throw InputError("report needs a run's folder", "Write: report DIR, or report DIR DIR ...");
  }
  const bool compares = folders.size() > 1;
  fs::path out =
      call.request().settings.out.value_or(compares ? kOverlayFile : folders[0] / kReportFile);
  refuse_repeats(folders);

  const std::string html = compares ? overlay_report(folders) : folder_report(folders[0]);
  refuse_to_overwrite(out, kReportFile, {});
  refuse_others_report(out, folders);
  write_files(fs::absolute(out).parent_path(), {{out.filename(), {html}}});
  return out;
}

}  // namespace shoal
