// The commands. Each returns the program's exit status, or throws a shoal::Error.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/program.hpp"
#include "cli/value.hpp"

namespace shoal::cli {

enum class ExitStatus : std::uint8_t {
  kDone = 0,
  kCheckFailed = 1,
  kBadInput = 2,
  kDiverged = 3,
  kSystemFailure = 4,
  kInterrupted = 130,
};

ExitStatus run_command(const std::optional<std::string>& config_file, const Values& options,
                       const OwnModel* own);
ExitStatus certify_command(const std::optional<std::string>& config_file, const Values& options,
                           const OwnModel* own);
ExitStatus sweep_command(const std::optional<std::string>& config_file, const Values& options,
                         const OwnModel* own);
ExitStatus check_gradient_command(const std::optional<std::string>& config_file,
                                  const Values& options, const OwnModel* own);
ExitStatus flow_command(const std::optional<std::string>& config_file, const Values& options,
                        const OwnModel* own);
ExitStatus predict_command(const std::optional<std::string>& folder, const Values& options,
                           const OwnModel* own);
ExitStatus report_command(const std::vector<std::string>& operands, const Values& options);
ExitStatus bench_command(Values options);
ExitStatus selftest_command(const Values& options);

}  // namespace shoal::cli
