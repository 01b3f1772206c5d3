#include "io/sweep_folder.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/version.hpp"
#include "io/csv_cell.hpp"
#include "io/output_folder.hpp"
#include "io/report/report.hpp"
#include "io/run_folder.hpp"
#include "io/save.hpp"

namespace shoal {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

Json kind_of(const SweptRun& run, const std::string& column) {
  return run.result.kinds.contains(column) ? Json(run.result.kinds.at(column)) : Json();
}

// One row of sweep.csv after the grid's values, and one entry of `runs` in sweep.json.
Json findings(const SweptRun& run, std::optional<double> common_time) {
  Json row{{"problem", run.problem},
           {"certified_rows", run.result.certified_rows},
           {"beta", run.beta()},
           {"beta_over_n", run.beta_over_n()},
           {"t", run.result.best_time}};
  const auto add_mean = [&](const std::string& name, const std::string& column) {
    row[name] = run.at_best_time(column);
    row[name + "_se"] = run.at_best_time(column + "_se");
  };
  for (const char* name : {"train_risk", "test_risk", "true_risk"}) add_mean(name, name);
  row["leading_kl"] = run.result.leading_kl;
  add_mean("kl", run.result.leading_kl);
  row["kl_kind"] = kind_of(run, run.result.leading_kl);
  add_mean("gap_bound", "gap_bound");
  row["gap_bound_kind"] = kind_of(run, "gap_bound");
  for (const char* name :
       {"certificate", "certificate_law", "certificate_kept", "certificate_single"}) {
    row[name] = run.at_best_time(name);
  }
  row["diverged"] = run.result.diverged;
  row["refuted"] = run.verdict.refuted;
  row["independent_draws"] = run.result.draws;

  row["common_t"] = common_time.value_or(kNoValue);
  const auto add_common = [&](const std::string& name, const std::string& column) {
    row["common_" + name] = run.at_common_time(column);
    row["common_" + name + "_se"] = run.at_common_time(column + "_se");
  };
  for (const char* name : {"train_risk", "test_risk", "true_risk"}) add_common(name, name);
  add_common("kl", run.result.leading_kl);
  add_common("gap_bound", "gap_bound");
  row["common_certificate"] = run.at_common_time("certificate");
  return row;
}

// Numbers are written in full, so that none reads back lower than it was.
std::string to_cell(const Json& value) {
  if (value.is_string()) return csv_text_cell(value.get<std::string>());
  if (!value.is_number_float()) return value.is_null() ? "" : value.dump();
  return std::isnan(value.get<double>()) ? "" : fmt::format("{}", value.get<double>());
}

Json grid_values(const Grid& grid, const GridPoint& point) {
  Json values = Json::object();
  for (std::size_t i = 0; i < grid.options.size(); ++i) {
    std::string key = grid.options[i];
    std::ranges::replace(key, '-', '_');
    values[key] = point.values[i];
  }
  return values;
}

std::string table_csv(const SweepResults& results) {
  std::string text;
  for (const SweptRun& run : results.runs) {
    Json row{{"run", run.point->name}};
    row.update(grid_values(*results.grid, *run.point));
    // Updated, so that a grid's beta makes no second column of that name.
    row.update(findings(run, results.common_time));
    std::vector<std::string> names;
    std::vector<std::string> cells;
    for (const auto& entry : row.items()) {
      names.push_back(entry.key());
      cells.push_back(to_cell(entry.value()));
    }
    if (text.empty()) text = fmt::format("{}\n", fmt::join(names, ","));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

std::string index_json(const SweepResults& results) {
  const Grid& grid = *results.grid;
  const auto entry = [&](const SweptRun& run) {
    Json json{{"run", run.point->name}, {"grid", grid_values(grid, *run.point)}};
    json.update(findings(run, results.common_time));
    return json;
  };
  Json runs = Json::array();
  for (const SweptRun& run : results.runs) runs.push_back(entry(run));
  const Settings& settings = grid.points.front().request.settings;
  const SweptRun* best = results.best();
  const Json json{{"format_version", kFormatVersion},
                  {"version", version()},
                  {"commit", commit()},
                  {"delta", settings.delta},
                  {"candidates", settings.candidates},
                  {"planned_runs", grid.points.size()},
                  {"complete", results.runs.size() == grid.points.size()},
                  {"problems", results.problems.size()},
                  {"best", best == nullptr ? Json() : entry(*best)},
                  {"runs", runs}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

void write_sweep_tables(const SweepResults& results, const fs::path& folder) {
  const std::string table = table_csv(results);
  const std::string index = index_json(results);
  write_files(folder, {{kSweepTableFile, {table}}, {kSweepIndexFile, {index}}});
}

void write_sweep_report(const SweepResults& results, const fs::path& folder) {
  std::vector<fs::path> names;
  names.reserve(results.runs.size());
  for (const SweptRun& run : results.runs) names.emplace_back(run.point->name);
  const std::string page = overlay_report(names, folder);
  write_files(folder, {{kReportFile, {page}}});
}

}  // namespace shoal
