#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <functional>

#include "cli/console.hpp"
#include "cli/repeat_command.hpp"
#include "cli/run_steps.hpp"
#include "cli/summary.hpp"
#include "cli/sweep_files.hpp"
#include "cli/sweep_summary.hpp"
#include "data/input_file.hpp"
#include "run/save.hpp"
#include "shoal/errors.hpp"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;

// Reads a table again only when a point reads it differently from the last one.
class Planner {
 public:
  Plan plan(const GridPoint& point) {
    const Settings& settings = point.request.settings;
    if (synthetic_law(settings)) return make_plan(settings);
    if (!rows_ || reading_ != reading_of(point)) {
      rows_.reset();  // two tables may not fit
      rows_ = read_rows(settings);
      reading_ = reading_of(point);
    }
    return make_plan(settings, *rows_);
  }

 private:
  std::optional<InputRows> rows_;
  std::vector<std::vector<std::string>> reading_;
};

// Plans are dropped and made again for the runs, since each holds a copy of the rows.
void check_and_announce(const Grid& grid, Planner& planner, const Device& device) {
  std::string first;
  std::vector<std::string> warnings;
  for (const GridPoint& point : grid.points) {
    try {
      const Plan plan = planner.plan(point);
      require_room(plan, device);
      if (first.empty()) first = describe_plan(plan, device);
      for (const std::string& warning : plan.warnings) {
        if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
      }
    } catch (const InputError& error) {
      throw InputError(grid.title(point) + ": " + error.problem(), error.remedy());
    }
  }
  say("The first run:\n" + first);
  warn(warnings);
  say(describe_grid(grid));
}

// `run` cannot read the sweep's file, so each folder gets one for a command that needs it.
Provenance provenance_of(const GridPoint& point, const Result& result, const fs::path& folder) {
  Values values = point.request.values;
  for (const char* name : {"out", "quiet", "threads"}) values.erase(name);
  values["device"] = {.written = result.device.kind};
  return {.command = repeat_command({program_name(point.request.settings.own),
                                     folder / kConfigurationFile,
                                     {},
                                     values,
                                     result.device.kind}),
          .configuration = to_config_file(values)};
}

Curves at_best_time(const Result& result) {
  Curves curves{{result.curves.times[result.best]}, result.curves.columns};
  for (Column& column : curves.columns) {
    if (column.is_given()) column.values = Estimates{column.at(result.best)};
  }
  return curves;
}

void record(SweepResults& results, const GridPoint& point, const Plan& plan, const Result& result,
            const fs::path& folder) {
  const fs::path own = folder / point.name;
  save(plan, result, own, provenance_of(point, result, own));
  // Read back, so that the sweep and its page rank and group the runs alike.
  const fs::path file = own / "result.json";
  const SavedResult saved = parse_result(read_file(file, "run's result"), file);
  auto& problems = results.problems;
  const std::size_t problem = std::ranges::find(problems, saved.problem) - problems.begin();
  if (problem == problems.size()) problems.push_back(saved.problem);
  results.runs.push_back({.point = &point,
                          .problem = problem + 1,
                          .certified_rows = plan.data.split.certified,
                          .beta = plan.step.beta,
                          .at_best = at_best_time(result),
                          .leading_kl = result.leading_kl,
                          .diverged = result.diverged,
                          .verdict = verdict_of(saved),
                          .guarantee = describe_guarantee(plan, result)});
  write_sweep_tables(results, folder);
}

Result run_watched(const Plan& plan, const Device& device, bool quiet) {
  Watch watch(static_cast<double>(plan.chains), quiet);
  if (!watch(0)) throw Interrupted();  // Ctrl-C came between two runs
  return run(plan, device, std::ref(watch));
}

void complain(const std::string& text) { std::fputs(("shoal: " + text + '\n').c_str(), stderr); }

ExitStatus conclude_sweep(const SweepResults& results, const fs::path& folder) {
  write_sweep_report(results, folder);
  say(describe_sweep(results));
  say(fmt::format("Wrote report.html, sweep.csv, sweep.json and a folder for each run to {}\n",
                  folder.string()));
  ExitStatus status = ExitStatus::kDone;
  for (const SweptRun& run : results.runs) {
    if (run.diverged == 0) continue;
    complain(results.grid->title(*run.point) + ": " + run.verdict.divergence);
    status = ExitStatus::kDiverged;
  }
  if (results.runs.size() == results.grid->points.size()) return status;
  complain(fmt::format("the sweep was interrupted after {} of {} runs. Those are written.",
                       results.runs.size(), results.grid->points.size()));
  return ExitStatus::kInterrupted;
}

}  // namespace

ExitStatus sweep_command(const std::optional<std::string>& config_file, const Values& options,
                         const OwnModel* own) {
  if (!config_file) {
    throw InputError("sweep needs a configuration file",
                     "Write: sweep CONFIG.toml, with a [grid] of `option = [values]` in it");
  }
  const Grid grid = make_grid(read_sweep_file(*config_file), options, own);
  const RunRequest& common = grid.points.front().request;
  const Device device = open_device(common.settings.device);
  const Destination destination(common.out);
  if (common.out) require_replaceable(*common.out);
  Planner planner;
  check_and_announce(grid, planner, device);

  SweepResults results{.grid = &grid};
  fs::path folder;
  try {
    for (const GridPoint& point : grid.points) {
      const Plan plan = planner.plan(point);
      const Result result = run_watched(plan, device, common.quiet);
      // An earlier sweep stays until there is something to put in its place.
      if (results.runs.empty()) {
        folder = destination.claim();
        remove_earlier_sweep(folder);
        write_sweep_tables(results, folder);
      }
      record(results, point, plan, result, folder);
      say(describe_swept_run(grid, results.runs.back()));
    }
  } catch (const Interrupted&) {
    if (results.runs.empty()) throw;
  }
  return conclude_sweep(results, folder);
}

}  // namespace shoal::cli
