// A run's output folder (docs/reference/formats.md).
#pragma once

#include <filesystem>
#include <string>

#include "analysis/result.hpp"
#include "base/version.hpp"
#include "plan/plan.hpp"

namespace shoal {

struct Provenance {
  std::string command;  // that repeats the run
  // If a search chose the settings.
  std::string search_json;
  std::string configuration;
};

inline constexpr const char* kConfigurationFile = "run.toml";

void save(const Plan& plan, const Result& result, const std::filesystem::path& folder,
          const Provenance& provenance = {});

}  // namespace shoal
