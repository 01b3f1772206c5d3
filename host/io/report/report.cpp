#include "io/report/report.hpp"

#include <fmt/format.h>

#include <limits>
#include <system_error>
#include <vector>

#include "data/input_file.hpp"
#include "io/common_time.hpp"
#include "io/report/page.hpp"
#include "io/verdict.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDensitiesFile = "densities.npz";

std::string replaced(std::string_view text, char character, std::string_view by) {
  std::string result;
  for (std::size_t at = text.find(character); at != std::string_view::npos;
       at = text.find(character)) {
    result.append(text.substr(0, at)).append(by);
    text.remove_prefix(at + 1);
  }
  return result.append(text);
}

// With no "<" left in them, neither can end its element or begin another.
std::string page(std::string_view fallback, std::string_view data) {
  constexpr std::string_view kFallback = "{{fallback}}";
  constexpr std::string_view kData = "{{data}}";
  std::string html(page_template());
  html.replace(html.find(kData), kData.size(), replaced(data, '<', "\\u003c"));
  return html.replace(html.find(kFallback), kFallback.size(),
                      replaced(replaced(fallback, '&', "&amp;"), '<', "&lt;"));
}

std::string page_of(const PageRun& run, std::span<const NamedArray> arrays,
                    const fs::path& folder) {
  const auto& axes = run.result.density_axes;
  const std::string densities =
      axes && !arrays.empty()
          ? densities_json(arrays, *axes, run.curves.times, run.best, folder / kDensitiesFile)
          : "null";
  const Verdict verdict = verdict_of(run.result);
  return page(fmt::format("{} {} {}{}", verdict.divergence, verdict.sentence, verdict.caveat,
                          fmt::join(run.result.card, " ")),
              fmt::format(R"({{"overlay":false,"runs":[{}],"densities":{}}})",
                          run_json(run, "", Detail::kWhole), densities));
}

std::string read_bytes(const fs::path& file, std::string_view role) {
  return InputFile(file, role).read(std::numeric_limits<std::size_t>::max());
}

}  // namespace

PageRun read_run(const fs::path& folder) {
  std::error_code error;
  if (!fs::exists(folder / "result.json", error) && !error) {
    throw InputError(
        fmt::format("{} {}", folder.string(),
                    fs::is_directory(folder, error) ? "has no result.json" : "is not a folder"),
        "Give a folder that `shoal run` wrote");
  }
  const std::string result = read_file(folder / "result.json", "run's result");
  // A newer format may have other files, and its version is the better message.
  if (!fs::exists(folder / "curves.csv", error)) parse_result(result, folder / "result.json");
  return parse_run(read_bytes(folder / "curves.csv", "run's curves"), result, folder);
}

std::string run_report(std::string_view curves_csv, std::string_view result_json,
                       std::span<const NamedArray> densities) {
  return page_of(parse_run(curves_csv, result_json, {}), densities, {});
}

std::string folder_report(const fs::path& folder) {
  const PageRun run = read_run(folder);
  const fs::path file = folder / kDensitiesFile;
  std::error_code ignored;
  if (!run.result.density_axes || !fs::exists(file, ignored)) return page_of(run, {}, folder);
  return page_of(run, from_npz(read_bytes(file, "run's densities"), file), folder);
}

std::string overlay_report(std::span<const fs::path> folders, const fs::path& parent) {
  if (folders.empty()) throw InputError("there are no runs to compare", "Give their folders");
  // Each run is read twice, since all of a large sweep's curves may not fit in memory.
  CommonTime common;
  for (const fs::path& folder : folders) common.add(read_run(parent / folder).curves.times);
  const std::optional<double> time = common.last();
  std::vector<std::string> runs;
  for (const fs::path& folder : folders) {
    runs.push_back(run_json(read_run(parent / folder), folder.string(), Detail::kCompared, time));
  }
  return page("Each run's own report.html gives its guarantee.",
              fmt::format(R"({{"overlay":true,"commonTime":{},"runs":{},"densities":null}})",
                          time ? fmt::format("{}", *time) : "null", json_list(runs)));
}

}  // namespace shoal
