#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <functional>

#include "base/digest.hpp"
#include "cli/console.hpp"
#include "cli/facts.hpp"
#include "cli/job.hpp"
#include "cli/repeat_command.hpp"
#include "cli/run_folder.hpp"
#include "cli/run_steps.hpp"
#include "cli/summary.hpp"
#include "cli/sweep_files.hpp"
#include "cli/sweep_folder.hpp"
#include "cli/sweep_summary.hpp"
#include "data/input_file.hpp"
#include "io/common_time.hpp"
#include "io/save.hpp"
#include "io/saved_curves.hpp"
#include "shoal/backend/bytes.hpp"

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
// Finds the common time, and returns each fact as the first plan to have it does.
Texts check_and_announce(SweepResults& results, Planner& planner, const Device& device) {
  const Grid& grid = *results.grid;
  CommonTime common;
  Texts facts;
  std::string first;
  std::vector<std::string> warnings;
  for (const GridPoint& point : grid.points) {
    try {
      const Plan plan = planner.plan(point);
      require_room(plan, device);
      common.add(plan.times);
      if (first.empty()) first = describe_plan(plan, device);
      facts.merge(facts_of(plan, point.request.values));
      for (const std::string& warning : texts_of(plan.findings)) {
        if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
      }
    } catch (const InputError& error) {
      throw InputError(grid.title(point) + ": " + error.problem(), error.remedy());
    }
  }
  say("The first run:\n" + first);
  warn(warnings);
  results.common_time = common.last();
  say(describe_grid(results));
  return facts;
}

Curves at_best_time(const Result& result) {
  Curves curves{{result.curves.times[result.best]}, result.curves.columns};
  for (Column& column : curves.columns) {
    if (column.is_given()) column.values = Estimates{column.at(result.best)};
  }
  return curves;
}

SweptRun swept_run(const Plan& plan, const Result& result) {
  return {.certified_rows = plan.data.split.certified,
          .beta = plan.step().beta,
          .at_best = at_best_time(result),
          .leading_kl = result.leading_kl,
          .diverged = result.diverged,
          .guarantee = describe_guarantee(plan, result)};
}

std::map<std::string, double> row_at(double time, const fs::path& file) {
  const SavedCurves curves = parse_curves(read_file(file, "run's curves"), file);
  const std::size_t index = std::ranges::find(curves.times, time) - curves.times.begin();
  std::map<std::string, double> row;
  for (const SavedColumn& column : curves.columns) row[column.name] = column.values.at(index);
  return row;
}

// The rest is read back, so that the sweep and its page rank and group the runs alike.
void record(SweepResults& results, const GridPoint& point, SweptRun run, const fs::path& folder) {
  const fs::path file = folder / point.name / "result.json";
  const SavedResult saved = parse_result(read_file(file, "run's result"), file);
  auto& problems = results.problems;
  const std::size_t problem = std::ranges::find(problems, saved.problem) - problems.begin();
  if (problem == problems.size()) problems.push_back(saved.problem);
  run.point = &point;
  run.problem = problem + 1;
  run.verdict = verdict_of(saved);
  run.draws = saved.draws;
  run.findings = saved.findings;
  if (results.common_time) {
    run.common_row = row_at(*results.common_time, folder / point.name / "curves.csv");
  }
  results.runs.push_back(std::move(run));
  write_sweep_tables(results, folder);
}

Result run_watched(const Plan& plan, const Device& device, bool quiet) {
  Watch watch(static_cast<double>(plan.chains), quiet);
  if (!watch(0)) throw Interrupted();  // Ctrl-C came between two runs
  return run(plan, device, std::ref(watch));
}

ExitStatus conclude_sweep(const SweepResults& results, const fs::path& folder) {
  say(describe_sweep(results));
  say(fmt::format("Wrote report.html, sweep.csv, sweep.json and a folder for each run to {}\n",
                  folder.string()));
  ExitStatus status = ExitStatus::kDone;
  for (const SweptRun& run : results.runs) {
    const std::string title = results.grid->title(*run.point) + ": ";
    if (run.diverged > 0) complain(title + run.verdict.divergence);
    if (run.verdict.refuted) complain(title + run.verdict.sentence);
    status = std::max(status, finished_status(run.verdict.refuted, run.diverged));
  }
  if (results.runs.size() == results.grid->points.size()) return status;
  complain(fmt::format("the sweep was interrupted after {} of {} runs. Those are written.",
                       results.runs.size(), results.grid->points.size()));
  throw Interrupted();
}

std::string digest_of_run(const fs::path& run_folder) {
  return holds_whole_run(run_folder) ? digest_of_file(run_folder / "result.json") : "";
}

// The checkpoint's note of a run, if that very run is in the folder.
std::optional<SweptRun> finished_in(const fs::path& folder, const GridPoint& point,
                                    const Job& job) {
  const auto note = job.note(point.name);
  if (!note) return std::nullopt;
  Decoder decoder(*note);
  if (decoder.next<std::string>() != digest_of_run(folder / point.name)) return std::nullopt;
  return decoder.next<SweptRun>();
}

// An earlier sweep keeps its place until this one has ended, with all its files on the disk.
fs::path folder_to_work_in(const Grid& grid, const Job& job) {
  const auto is_there = [&](const GridPoint& point) {
    return finished_in(job.folder(), point, job).has_value();
  };
  const bool waits = holds_sweep(job.folder()) && std::ranges::none_of(grid.points, is_there);
  return waits ? job.folder() / kWaitingSweep : job.folder();
}

ExitStatus run_grid(SweepResults& results, Planner& planner, const Device& device, Job& job) {
  const Grid& grid = *results.grid;
  const fs::path& folder = job.folder();
  const fs::path work = folder_to_work_in(grid, job);
  const auto make_room = [&](const GridPoint& point) {
    require_room_for_swept_run(work / point.name, job.inputs());
    if (results.runs.empty()) write_sweep_tables(results, work);  // which mark it as a sweep's
  };
  const auto finish = [&](const GridPoint& point) {
    const fs::path own = work / point.name;
    if (const auto run = finished_in(work, point, job)) return *run;
    for (const fs::path& place :
         {folder / kWaitingSweep, job.source(), job.source() / kWaitingSweep}) {
      if (const auto run = finished_in(place, point, job)) {
        make_room(point);
        copy_run(place / point.name, own);
        return *run;
      }
    }
    const Plan plan = planner.plan(point);
    const Result result = run_watched(plan, device, point.request.quiet);
    make_room(point);
    // `run` cannot read the sweep's file, so each folder gets its own.
    save(plan, result, own,
         configured_provenance(program_name(plan.settings.custom), point.request.values,
                               result.device.kind, folder / point.name));
    SweptRun run = swept_run(plan, result);
    job.sum_up(point.name, encode(digest_of_run(own), run));
    return run;
  };
  try {
    for (const GridPoint& point : grid.points) {
      record(results, point, finish(point), work);
      say(describe_swept_run(results, results.runs.back()));
    }
  } catch (const Interrupted&) {
    if (results.runs.empty()) throw;
  }
  require_room_for_sweep(folder, job.inputs());
  write_sweep_report(results, work);
  if (work != folder) replace_with_waiting_sweep(results, folder);
  remove_waiting_sweep(folder);
  return conclude_sweep(results, folder);
}

}  // namespace

ExitStatus sweep_command(const Call& call) {
  if (!call.config) {
    throw InputError("sweep needs a configuration file",
                     "Write: sweep CONFIG.toml, with a [grid] of `option = [values]` in it");
  }
  const Grid grid = make_grid(read_sweep_file(*call.config), call.options, call.custom);
  const RunRequest& common = grid.points.front().request;
  Device device = call.open_device(common.settings.device);
  SweepResults results{.grid = &grid};
  Planner planner;
  const Texts facts_of_rows = check_and_announce(results, planner, device);

  Inputs inputs;
  Texts facts;
  Texts digests;
  for (const GridPoint& point : grid.points) {
    facts.merge(facts_of(point.request.values, point.name + "'s ", &digests));
    for (const fs::path& input : inputs_of(std::nullopt, point.request.values)) {
      if (std::ranges::count(inputs, input) == 0) inputs.push_back(input);
    }
  }
  Job job(call, common, facts, device, inputs);
  return job.carry_out([&] {
    job.require_same(facts_of_rows);
    return run_grid(results, planner, device, job);
  });
}

}  // namespace shoal::cli
