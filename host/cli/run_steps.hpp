// The parts of `shoal run` that other commands take too.
#pragma once

#include <filesystem>
#include <string_view>

#include "cli/commands.hpp"
#include "workflows/run_plan.hpp"

namespace shoal::cli {

// Says what it is about to do, gives the plan's findings, and shows progress.
Result announce_and_run(const Plan& plan, const Device& device, bool quiet);

inline ExitStatus finished_status(bool refuted, std::uint64_t diverged) {
  if (refuted) return ExitStatus::kRefuted;
  return diverged > 0 ? ExitStatus::kDiverged : ExitStatus::kDone;
}

// Says where the files are, and whether chains diverged or rows refute the certificate.
ExitStatus conclude(const Result& result, const std::filesystem::path& folder);

}  // namespace shoal::cli
