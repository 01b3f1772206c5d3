#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/config_file.hpp"
#include "cli/options.hpp"
#include "cli/progress_bar.hpp"
#include "cli/repeat_command.hpp"
#include "cli/summary.hpp"
#include "report/output_folder.hpp"
#include "run/gradient_check.hpp"
#include "run/run.hpp"
#include "run/save.hpp"
#include "shoal/errors.hpp"

namespace shoal::cli {
namespace {

constexpr const char* kDefaultParent = "shoal-runs";

std::atomic<bool> interrupted = false;

extern "C" void note_interrupt(int /*signal*/) { interrupted = true; }

void say(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

Result run_with_progress(const Plan& plan, const Device& device, bool quiet) {
  std::signal(SIGINT, note_interrupt);
  ProgressBar bar(static_cast<double>(plan.chains));
  return run(plan, device, [&](double chains_done) {
    if (!quiet) bar.show(chains_done);
    return !interrupted;
  });
}

RunRequest read_request(const std::optional<std::string>& config_file, const Values& options,
                        const OwnModel* own) {
  return make_request(config_file ? read_config_file(*config_file) : Values{}, options, own);
}

}  // namespace

ExitStatus check_gradient_command(const std::optional<std::string>& config_file,
                                  const Values& options, const OwnModel* own) {
  const Plan plan = make_plan(read_request(config_file, options, own).settings);
  if (plan.model != ModelKind::kOwn) {
    throw InputError("check-gradient is for this program's own model", "Leave --model out");
  }
  const GradientCheck check = check_gradient(plan);
  say(check.fault
          ? fmt::format("FAILED: {}.\n", *check.fault)
          : fmt::format("ok: {} derivatives agree with finite differences.\n", check.compared));
  return check.fault ? ExitStatus::kCheckFailed : ExitStatus::kDone;
}

ExitStatus run_command(const std::optional<std::string>& config_file, const Values& options,
                       const OwnModel* own) {
  const RunRequest request = read_request(config_file, options, own);
  Plan plan = make_plan(request.settings);
  // Only a warning: the bounds hold for any gradient, a surrogate's too.
  if (const auto fault =
          plan.model == ModelKind::kOwn ? check_gradient(plan).fault : std::nullopt) {
    plan.warnings.push_back(*fault + ".");
  }
  const Device device = open_device(request.settings.device);
  require_room(plan, device);
  check_writable(request.out.value_or(kDefaultParent));

  std::signal(SIGPIPE, SIG_IGN);  // a reader that leaves, as `head` does, must not cost the files
  say(describe_plan(plan, device));
  for (const auto& warning : plan.warnings) fmt::print(stderr, "shoal: warning: {}\n", warning);
  const Result result = run_with_progress(plan, device, request.quiet);
  say(describe_result(plan, result));

  const auto folder = request.out ? *request.out : claim_numbered_folder(kDefaultParent);
  save(plan, result, folder,
       repeat_command({own == nullptr ? "shoal" : own->name, config_file, options, request.values,
                       result.device.kind}));
  say(fmt::format(
      "Wrote report.html, curves.csv, result.json, densities.npz and samples.npy to {}\n",
      folder.string()));
  if (result.diverged == 0) return ExitStatus::kDone;
  fmt::print(stderr, "shoal: {}\n", describe_divergence(plan, result));
  return ExitStatus::kDiverged;
}

}  // namespace shoal::cli
