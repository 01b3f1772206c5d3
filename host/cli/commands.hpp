// The commands. Each returns the program's exit status, or throws a shoal::Error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/config_file.hpp"
#include "cli/program.hpp"
#include "cli/value.hpp"
#include "engine/device.hpp"

namespace shoal::cli {

enum class ExitStatus : std::uint8_t {
  kDone = 0,
  kCheckFailed = 1,
  kBadInput = 2,
  kDiverged = 3,
  kSystemFailure = 4,
  kRefuted = 5,
  kInterrupted = 130,
};

// A command that runs chains, as it was given.
struct Call {
  std::string command;
  std::optional<ConfigFile> config;
  Values options;
  const CustomModel* custom = nullptr;
  // Of this process, or of all ranks.
  std::function<Device(const DeviceSettings&)> open_device;
  std::optional<std::filesystem::path> resumed_from;

  [[nodiscard]] std::optional<std::string> config_path() const {
    return config ? std::optional(config->path) : std::nullopt;
  }
};

ExitStatus run_command(const Call& call);
ExitStatus certify_command(const Call& call);
ExitStatus sweep_command(const Call& call);
// Whichever of those three the call names.
ExitStatus resumable_command(const Call& call);
// `call` has the options that were given to `resume`.
ExitStatus resume_command(const std::optional<std::string>& folder, const Call& call);
ExitStatus check_gradient_command(const std::optional<std::string>& config_file,
                                  const Values& options, const CustomModel* custom);
ExitStatus flow_command(const std::optional<std::string>& config_file, const Values& options,
                        const CustomModel* custom);
ExitStatus predict_command(const std::optional<std::string>& folder, const Values& options,
                           const CustomModel* custom);
ExitStatus report_command(const std::vector<std::string>& operands, const Values& options);
ExitStatus bench_command(const Call& call);
ExitStatus selftest_command(const Values& options);

}  // namespace shoal::cli
