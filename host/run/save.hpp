// A run's output folder (docs/formats.md).
#pragma once

#include <filesystem>
#include <string_view>

#include "run/plan.hpp"
#include "run/result.hpp"

namespace shoal {

// The version of the folder's layout, which result.json and a configuration file carry.
inline constexpr int kFormatVersion = 1;

// The `settings` of result.json, as JSON text.
std::string resolved_settings(const Plan& plan);

// `command` repeats the run.
void save(const Plan& plan, const Result& result, const std::filesystem::path& folder,
          std::string_view command = "");

}  // namespace shoal
