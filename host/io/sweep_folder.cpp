#include "io/sweep_folder.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <ranges>

#include "io/output_folder.hpp"
#include "io/run_folder.hpp"

namespace shoal {
namespace {

namespace fs = std::filesystem;

constexpr std::array kSweepFiles{kSweepIndexFile, kSweepTableFile, kReportFile};

InTheWay not_of_a_sweep(const fs::path& path) {
  return {path.string() + " is not from an earlier sweep, and would pass for this one's",
          "Give --out another folder"};
}

std::size_t planned_runs(const fs::path& folder) {
  auto index = nlohmann::json::parse(std::ifstream(folder / kSweepIndexFile), nullptr, false);
  const bool says = index.is_object() && index["planned_runs"].is_number_unsigned();
  return says ? index["planned_runs"].get<std::size_t>() : 0;
}

void require_sweep_files(const fs::path& folder, const Inputs& inputs) {
  if (fs::exists(folder / "result.json")) throw not_of_a_sweep(folder / "result.json");
  for (const char* name : kSweepFiles) require_replaceable(folder / name, inputs);
  for (const fs::path& run : run_folders_in(folder)) {
    if (!holds_sweep(folder) || !fs::is_directory(fs::symlink_status(run))) {
      throw not_of_a_sweep(run);
    }
    require_room_for_swept_run(run, inputs);
  }
}

void remove_run(const fs::path& folder) {
  for (const char* name : kRunFiles | std::views::reverse) fs::remove(folder / name);
}

// The index goes last, since it marks the folders as a sweep's. A folder with a user's files stays.
void remove_all_but_index(const fs::path& folder) {
  for (const char* name : {kReportFile, kSweepTableFile}) fs::remove(folder / name);
  for (const fs::path& run : run_folders_in(folder)) {
    remove_run(run);
    if (fs::is_empty(run)) fs::remove(run);
  }
}

}  // namespace

std::vector<fs::path> run_folders_in(const fs::path& folder) {
  std::vector<fs::path> found;
  if (!fs::exists(folder)) return found;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (is_named_as_swept(entry)) found.push_back(entry.path());
  }
  return found;
}

void require_room_for_sweep(const fs::path& folder, const Inputs& inputs) {
  refuse_part_of_sweep(folder);
  require_sweep_files(folder, inputs);
  const std::size_t planned = planned_runs(folder);
  for (const fs::path& run : run_folders_in(folder)) {
    const std::size_t number = std::stoul(run.filename().string().substr(4));
    if ((number == 0 || number > planned) && fs::exists(run / "result.json")) {
      throw not_of_a_sweep(run);
    }
  }
  const fs::path waiting = folder / kWaitingSweep;
  const fs::file_status status = fs::symlink_status(waiting);
  if (fs::exists(status) && !fs::is_directory(status)) throw not_of_a_sweep(waiting);
  require_sweep_files(waiting, inputs);
}

bool holds_whole_run(const fs::path& folder) {
  return std::ranges::all_of(kRunFiles, [&](std::string_view name) {
    return name == kReportFile || fs::is_regular_file(folder / name);
  });
}

void copy_run(const fs::path& from, const fs::path& to) {
  fs::create_directories(to);
  remove_run(to);  // copying over a file would also change its hard links
  for (const char* name : kRunFiles) {
    if (fs::exists(from / name)) fs::copy_file(from / name, to / name);
  }
}

// It frees more space than it takes. If it is cut short, `resume` finds each whole run in either
// place.
void replace_with_waiting_sweep(const SweepResults& results, const fs::path& folder) {
  const fs::path waiting = folder / kWaitingSweep;
  remove_all_but_index(folder);
  write_sweep_tables(results, folder);  // the waiting index must go on marking its runs
  for (const SweptRun& run : results.runs) {
    const fs::path from = waiting / run.point->name;
    const fs::path to = folder / run.point->name;
    fs::create_directory(to);
    for (const char* name : kRunFiles) {
      if (fs::exists(from / name)) fs::rename(from / name, to / name);
    }
  }
  fs::rename(waiting / kReportFile, folder / kReportFile);
}

void remove_waiting_sweep(const fs::path& folder) {
  const fs::path waiting = folder / kWaitingSweep;
  if (!fs::exists(waiting)) return;
  remove_partial_files(waiting);
  remove_all_but_index(waiting);
  fs::remove(waiting / kSweepIndexFile);
  if (fs::is_empty(waiting)) fs::remove(waiting);
}

}  // namespace shoal
