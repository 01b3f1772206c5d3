#include <fmt/core.h>

#include <cstdio>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "engine/device.hpp"
#include "engine/pool.hpp"
#include "workflows/selftest.hpp"

namespace shoal::cli {

ExitStatus selftest_command(const Values& options) {
  const Device device = open_device(make_request({}, options).settings.device);
  warn(device.warnings);
  int passed = 0;
  int failed = 0;
  const auto report = [&](const Check& check) {
    ++(check.failure ? failed : passed);
    fmt::print("{:<6} {}: {}{}\n", check.failure ? "FAILED" : "ok", check.device, check.name,
               check.failure ? ": " + *check.failure : "");
    std::fflush(stdout);
  };
  check_cpu(report);
  if (device.reference) {
    for (const Backend* gpu : members_of(*device.backend)) check_backend(*gpu, report);
  } else {
    fmt::print("No GPU was checked{}.\n",
               device.why_no_gpu.empty() ? "" : ": " + device.why_no_gpu);
  }
  fmt::print("{} passed, {} failed\n", passed, failed);
  return failed == 0 ? ExitStatus::kDone : ExitStatus::kSystemFailure;
}

}  // namespace shoal::cli
