// Puts a run's result in a folder, in place of an earlier one.
#pragma once

#include <array>
#include <filesystem>

#include "io/overwrite.hpp"
#include "io/report/report.hpp"
#include "io/save.hpp"

namespace shoal {

// The last says that the others are whole.
inline constexpr std::array kRunFiles{kReportFile,     "curves.csv",       "samples.npy",
                                      "densities.npz", kConfigurationFile, "result.json"};
inline constexpr const char* kSweepIndexFile = "sweep.json";

bool holds_sweep(const std::filesystem::path& folder);

// Whether its name is of the form run-001.
bool is_named_as_swept(const std::filesystem::path& folder);

// Those below throw InTheWay.

// A sweep's tables and report speak for its runs, so nothing else may go to their folders.
void refuse_part_of_sweep(const std::filesystem::path& folder);

// For `run`, and for `certify`, which writes run.toml too.
void require_room_for_run(const std::filesystem::path& folder, bool with_configuration,
                          const Inputs& inputs);

// For a sweep, in one of its runs' folders.
void require_room_for_swept_run(const std::filesystem::path& folder, const Inputs& inputs);

void copy_run_files(const std::filesystem::path& from, const std::filesystem::path& to);

// Checks again, saves, and removes a run.toml that belonged to the earlier result.
void replace_run(const Plan& plan, const Result& result, const std::filesystem::path& folder,
                 const Provenance& provenance, const Inputs& inputs);

}  // namespace shoal
