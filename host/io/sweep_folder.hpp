// Puts a sweep in a folder, in place of an earlier one.
#pragma once

#include <filesystem>
#include <vector>

#include "io/overwrite.hpp"
#include "io/sweep_results.hpp"

namespace shoal {

// The files at the top of a sweep's folder (docs/reference/formats.md).

inline constexpr const char* kSweepTableFile = "sweep.csv";

// sweep.csv and sweep.json.
void write_sweep_tables(const SweepResults& results, const std::filesystem::path& folder);

void write_sweep_report(const SweepResults& results, const std::filesystem::path& folder);

// Inside the folder. A sweep works there while an earlier one has its place.
inline constexpr const char* kWaitingSweep = ".new-sweep";

std::vector<std::filesystem::path> run_folders_in(const std::filesystem::path& folder);

// Throws InTheWay unless all that a sweep writes or removes there is an earlier sweep's.
void require_room_for_sweep(const std::filesystem::path& folder, const Inputs& inputs);

// Whether it has every file that cannot be made from the others.
bool holds_whole_run(const std::filesystem::path& folder);

void copy_run(const std::filesystem::path& from, const std::filesystem::path& to);

// Removes the earlier sweep, and moves the waiting one's files to its place.
void replace_with_waiting_sweep(const SweepResults& results, const std::filesystem::path& folder);

void remove_waiting_sweep(const std::filesystem::path& folder);

}  // namespace shoal
