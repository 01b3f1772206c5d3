// The files at the top of a sweep's folder (docs/sweep.md).
#pragma once

#include <filesystem>

#include "io/sweep_results.hpp"

namespace shoal {

inline constexpr const char* kSweepTableFile = "sweep.csv";

// sweep.csv and sweep.json.
void write_sweep_tables(const SweepResults& results, const std::filesystem::path& folder);

void write_sweep_report(const SweepResults& results, const std::filesystem::path& folder);

}  // namespace shoal
