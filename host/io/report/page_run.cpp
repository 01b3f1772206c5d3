#include "io/report/page.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "io/damaged.hpp"
#include "io/verdict.hpp"

namespace shoal {
namespace {

constexpr std::size_t kMostTimes = 400;  // about one for every two pixels
constexpr std::size_t kMostComparedTimes = 120;
constexpr int kMeanDigits = 6;
constexpr int kErrorDigits = 3;

constexpr std::array<std::string_view, 6> kComparedColumns{
    "certificate", "train_risk", "test_risk", "true_risk", "gap", "train_loss"};

std::size_t index_of(const std::vector<double>& times, double time) {
  return std::ranges::find(times, time) - times.begin();
}

// The first time at which a chain had diverged, or else the number of times.
std::size_t first_diverged(const PageRun& run) {
  const SavedColumn* risk = run.curves.find("train_risk");
  if (run.result.diverged == 0 || risk == nullptr) return run.curves.times.size();
  return std::ranges::find_if(risk->values, [](double value) { return std::isnan(value); }) -
         risk->values.begin();
}

std::vector<std::size_t> shown_times(const PageRun& run, Detail detail,
                                     std::optional<double> common_time) {
  const std::vector<double>& times = run.curves.times;
  const std::size_t diverged = first_diverged(run);
  std::vector<std::size_t> needed{run.best, diverged, std::max<std::size_t>(diverged, 1) - 1,
                                  index_of(times, run.result.slack_time.value_or(times[0]))};
  if (common_time) needed.push_back(index_of(times, *common_time));
  std::erase(needed, times.size());
  return thinned(times.size(), detail == Detail::kWhole ? kMostTimes : kMostComparedTimes, needed);
}

std::string picked(const std::vector<double>& values, const std::vector<std::size_t>& shown,
                   int digits) {
  std::vector<double> some;
  some.reserve(shown.size());
  for (const std::size_t index : shown) some.push_back(values[index]);
  return json_numbers(some, digits);
}

bool is_shown(const PageRun& run, const SavedColumn& column, Detail detail) {
  const std::string& name = column.name;
  if (std::ranges::all_of(column.values, [](double value) { return std::isnan(value); }) ||
      (name.ends_with("_se") && run.curves.find(name.substr(0, name.size() - 3)) != nullptr)) {
    return false;
  }
  return detail == Detail::kWhole || std::ranges::count(kComparedColumns, name) > 0 ||
         name == run.result.leading_kl || name == run.result.slack_estimate;
}

std::string column_json(const PageRun& run, const SavedColumn& column,
                        const std::vector<std::size_t>& shown) {
  // The page rounds a certified number up, so it must get all of it.
  const auto kind = run.result.kinds.find(column.name);
  const bool certified = kind != run.result.kinds.end() && kind->second == "certified";
  const SavedColumn* errors = run.curves.find(column.name + "_se");
  return fmt::format(R"({{"name":{},"values":{},"errors":{}}})", json_text(column.name),
                     picked(column.values, shown, certified ? kAllDigits : kMeanDigits),
                     errors == nullptr ? "null" : picked(errors->values, shown, kErrorDigits));
}

std::string verdict_json(const Verdict& verdict) {
  return fmt::format(R"({{"certificate":{},"sentence":{},"figure":{},"caveat":{},"divergence":{},)"
                     R"("isErrorRate":{},"refuted":{}}})",
                     verdict.certificate ? fmt::format("{}", *verdict.certificate) : "null",
                     json_text(verdict.sentence), json_text(verdict.figure),
                     json_text(verdict.caveat), json_text(verdict.divergence),
                     verdict.is_error_rate, verdict.refuted);
}

}  // namespace

PageRun parse_run(std::string_view curves_csv, std::string_view result_json,
                  const std::filesystem::path& folder) {
  const std::string result_file = folder / "result.json";
  const std::string curves_file = folder / "curves.csv";
  PageRun run{parse_result(result_json, result_file), parse_curves(curves_csv, curves_file)};
  if (run.curves.times != run.result.times) {
    throw damaged_file(curves_file, "its times are not those in result.json");
  }
  run.best = index_of(run.curves.times, run.result.best_time);
  if (run.best == run.curves.times.size()) {
    throw damaged_file(result_file, "its best.t is not a reported time");
  }
  // Files of two runs, or an edited one, must not show a certificate that neither earned.
  const SavedColumn* column = run.curves.find("certificate");
  const bool in_curves = column != nullptr && !std::isnan(column->values[run.best]);
  if (in_curves != run.result.kinds.contains("certificate") ||
      (in_curves && run.result.best_certificate != column->values[run.best])) {
    throw damaged_file(result_file, "its certificate is not the one in curves.csv");
  }
  return run;
}

std::string run_json(const PageRun& run, std::string_view name, Detail detail,
                     std::optional<double> common_time) {
  const std::vector<double>& times = run.curves.times;
  const std::vector<std::size_t> shown = shown_times(run, detail, common_time);
  std::vector<std::string> columns;
  for (const SavedColumn& column : run.curves.columns) {
    if (is_shown(run, column, detail)) columns.push_back(column_json(run, column, shown));
  }
  const std::size_t diverged = first_diverged(run);
  return fmt::format(
      R"({{"name":{},"verdict":{},"result":{},"reportedTimes":{},"times":{},"best":{},)"
      R"("divergedBy":{},"columns":{}}})",
      json_text(name), verdict_json(verdict_of(run.result)), run.result.page_json, times.size(),
      picked(times, shown, kAllDigits), std::ranges::find(shown, run.best) - shown.begin(),
      diverged < times.size() ? fmt::format("{}", times[diverged]) : "null", json_list(columns));
}

}  // namespace shoal
