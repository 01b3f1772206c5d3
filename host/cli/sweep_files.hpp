// The files at the top of a sweep's folder (docs/sweep.md).
#pragma once

#include <filesystem>

#include "cli/sweep_results.hpp"

namespace shoal::cli {

// Throws InputError if the folder holds results that are not an earlier sweep's.
void require_replaceable(const std::filesystem::path& folder);

// Removes only the files that shoal writes, and run folders that this leaves empty.
void remove_earlier_sweep(const std::filesystem::path& folder);

// sweep.csv and sweep.json.
void write_sweep_tables(const SweepResults& results, const std::filesystem::path& folder);

void write_sweep_report(const SweepResults& results, const std::filesystem::path& folder);

}  // namespace shoal::cli
