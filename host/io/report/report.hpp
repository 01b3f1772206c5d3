// report.html: one page, with no links to anything else, made from a run's files alone.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "io/npz.hpp"

namespace shoal {

inline constexpr const char* kReportFile = "report.html";

// The page of a run whose files are about to be written.
std::string run_report(std::string_view curves_csv, std::string_view result_json,
                       std::span<const NamedArray> densities);

// The same page, from the folder. Throws InputError if that is damaged, or of a newer format.
std::string folder_report(const std::filesystem::path& folder);

// A page that compares the runs, each named by its path from `parent`. It throws likewise.
std::string overlay_report(std::span<const std::filesystem::path> folders,
                           const std::filesystem::path& parent = {});

}  // namespace shoal
