#include <fmt/core.h>

#include <algorithm>

#include "base/digest.hpp"
#include "data/input_file.hpp"
#include "io/common_time.hpp"
#include "io/facts.hpp"
#include "io/repeat_command.hpp"
#include "io/run_folder.hpp"
#include "io/save.hpp"
#include "io/saved_curves.hpp"
#include "io/summary/summary.hpp"
#include "io/sweep_folder.hpp"
#include "shoal/backend/bytes.hpp"
#include "workflows/job.hpp"
#include "workflows/run_plan.hpp"
#include "workflows/workflows.hpp"

namespace shoal {
namespace {

namespace fs = std::filesystem;

// Reads a table again only when a point reads it differently from the last one.
class Planner {
 public:
  explicit Planner(const Call& call) : call_(&call) {}

  Plan plan(const GridPoint& point) {
    const Settings& settings = point.request.settings;
    if (synthetic_law(settings)) return make_plan(settings, call_->read_rows(settings));
    if (!rows_ || reading_ != reading_of(point)) {
      rows_.reset();  // two tables may not fit
      rows_ = call_->read_rows(settings);
      reading_ = reading_of(point);
    }
    return make_plan(settings, *rows_);
  }

 private:
  const Call* call_;
  std::optional<InputRows> rows_;
  std::vector<std::vector<std::string>> reading_;
};

// Plans are dropped and made again for the runs, since each holds a copy of the rows.
// Finds the common time, and returns each fact as the first plan to have it does.
Texts check_and_announce(const Call& call, SweepResults& results, Planner& planner,
                         const Device& device) {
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
  call.say("The first run:\n" + first);
  call.warn(warnings);
  results.common_time = common.last();
  call.say(describe_grid(results));
  return facts;
}

SweptRun::Row row_at(double time, const SavedCurves& curves) {
  const std::size_t index = std::ranges::find(curves.times, time) - curves.times.begin();
  SweptRun::Row row;
  for (const SavedColumn& column : curves.columns) row[column.name] = column.values.at(index);
  return row;
}

void record(SweepResults& results, const GridPoint& point, const fs::path& folder) {
  const fs::path result_file = folder / point.name / "result.json";
  const fs::path curves_file = folder / point.name / "curves.csv";
  SweptRun run{.point = &point,
               .result = parse_result(read_file(result_file, "run's result"), result_file)};
  auto& problems = results.problems;
  run.problem = 1 + (std::ranges::find(problems, run.result.problem) - problems.begin());
  if (run.problem > problems.size()) problems.push_back(run.result.problem);
  run.verdict = verdict_of(run.result);
  const SavedCurves curves = parse_curves(read_file(curves_file, "run's curves"), curves_file);
  run.best_row = row_at(run.result.best_time, curves);
  if (results.common_time) run.common_row = row_at(*results.common_time, curves);
  results.runs.push_back(std::move(run));
  write_sweep_tables(results, folder);
}

SweepOutcome conclude_sweep(const Call& call, const SweepResults& results, const fs::path& folder) {
  call.say(describe_sweep(results));
  call.say(fmt::format("Wrote report.html, sweep.csv, sweep.json and a folder for each run to {}\n",
                       folder.string()));
  const Grid& grid = *results.grid;
  SweepOutcome outcome{.folder = folder};
  for (const SweptRun& run : results.runs) {
    const std::string title = grid.title(*run.point) + ": ";
    if (run.result.diverged > 0) call.say(title + run.verdict.divergence, Topic::kFault);
    if (run.verdict.refuted) call.say(title + run.verdict.sentence, Topic::kFault);
    if (&run == results.best()) outcome.best = outcome.runs.size();
    outcome.runs.push_back({folder / run.point->name,
                            {},
                            run.verdict.certificate,
                            run.verdict.refuted,
                            run.result.diverged});
    for (std::size_t i = 0; i < grid.options.size(); ++i)
      outcome.runs.back().options[grid.options[i]] = run.point->values[i];
  }
  if (results.runs.size() == grid.points.size()) return outcome;
  call.say(fmt::format("the sweep was interrupted after {} of {} runs. Those are written.",
                       results.runs.size(), grid.points.size()),
           Topic::kFault);
  throw Interrupted();
}

std::string digest_of_run(const fs::path& run_folder) {
  return holds_whole_run(run_folder) ? digest_of_file(run_folder / "result.json") : "";
}

// Whether the very run that the checkpoint notes is in the folder. A note of format 1 goes on after
// the digest, with what the run's files say too.
bool finished_in(const fs::path& folder, const GridPoint& point, const Job& job) {
  const auto note = job.note(point.name);
  return note && Decoder(*note).next<std::string>() == digest_of_run(folder / point.name);
}

// An earlier sweep keeps its place until this one has ended, with all its files on the disk.
fs::path folder_to_work_in(const Grid& grid, const Job& job) {
  const auto is_there = [&](const GridPoint& point) {
    return finished_in(job.folder(), point, job);
  };
  const bool waits = holds_sweep(job.folder()) && std::ranges::none_of(grid.points, is_there);
  return waits ? job.folder() / kWaitingSweep : job.folder();
}

SweepOutcome run_grid(const Call& call, SweepResults& results, Planner& planner,
                      const Device& device, Job& job) {
  const Grid& grid = *results.grid;
  const fs::path& folder = job.folder();
  const fs::path work = folder_to_work_in(grid, job);
  const auto make_room = [&](const GridPoint& point) {
    require_room_for_swept_run(work / point.name, job.inputs());
    if (results.runs.empty()) write_sweep_tables(results, work);  // which mark it as a sweep's
  };
  const auto wrap_up = [&] {
    require_room_for_sweep(folder, job.inputs());
    write_sweep_report(results, work);
    if (work != folder) replace_with_waiting_sweep(results, folder);
    remove_waiting_sweep(folder);
    return conclude_sweep(call, results, folder);
  };
  const auto wrap_up_early = [&] {
    if (!results.runs.empty()) wrap_up();
  };
  const auto finish = [&](const GridPoint& point) {
    const fs::path own = work / point.name;
    if (finished_in(work, point, job)) return;
    for (const fs::path& place :
         {folder / kWaitingSweep, job.source(), job.source() / kWaitingSweep}) {
      if (finished_in(place, point, job)) {
        make_room(point);
        copy_run(place / point.name, own);
        return;
      }
    }
    const Plan plan = job.abandonable([&] { return planner.plan(point); }, wrap_up_early);
    const auto run_point = [&] {
      return call.watch(plan.settings, Stage::kRun, static_cast<double>(plan.chains),
                        [&](const Progress& progress) { return run(plan, device, progress); });
    };
    const Result result = job.abandonable(run_point, wrap_up_early);
    make_room(point);
    // `run` cannot read the sweep's file, so each folder gets its own.
    save(plan, result, own,
         configured_provenance(program_name(plan.settings.custom), point.request.values,
                               result.device.kind, folder / point.name));
    job.sum_up(point.name, encode(digest_of_run(own)));
  };
  try {
    for (const GridPoint& point : grid.points) {
      finish(point);
      record(results, point, work);
      call.say(describe_swept_run(results, results.runs.back()));
    }
  } catch (const Interrupted&) {
    if (results.runs.empty()) throw;
  }
  return wrap_up();
}

}  // namespace

SweepOutcome workflows::sweep(const Call& given) {
  if (!given.config) {
    throw InputError("sweep needs a configuration file",
                     "Write: sweep CONFIG.toml, with a [grid] of `option = [values]` in it");
  }
  const auto grid_of = [file = read_sweep_file(*given.config)](const Call& call) {
    return make_grid(file, call.options, call.custom, call.folder);
  };
  const Call call = with_saved_inputs(given, grid_of(given).points.front().request.settings);
  const Grid grid = grid_of(call);
  if (!call.table) refuse_streams(grid);
  const Request& common = grid.points.front().request;
  Device device = call.open_device(common.settings.device);
  SweepResults results{.grid = &grid};
  Planner planner(call);
  const Texts facts_of_rows = check_and_announce(call, results, planner, device);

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
  SweepOutcome outcome;
  job.carry_out([&] {
    job.require_same(facts_of_rows);
    outcome = run_grid(call, results, planner, device, job);
  });
  return outcome;
}

}  // namespace shoal
