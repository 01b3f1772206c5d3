#include <fmt/core.h>

#include <functional>

#include "cli/commands.hpp"
#include "cli/config_file.hpp"
#include "cli/console.hpp"
#include "cli/facts.hpp"
#include "cli/job.hpp"
#include "cli/options.hpp"
#include "cli/repeat_command.hpp"
#include "cli/run_steps.hpp"
#include "cli/summary.hpp"
#include "io/save.hpp"
#include "plan/gradient_check.hpp"
#include "shoal/errors.hpp"
#include "workflows/run_plan.hpp"

namespace shoal::cli {
namespace {

RunRequest read_request(const std::optional<ConfigFile>& config_file, const Values& options,
                        const CustomModel* custom) {
  return make_request(config_file ? read_config_file(*config_file) : Values{}, options, custom);
}

}  // namespace

ExitStatus check_gradient_command(const std::optional<std::string>& config_file,
                                  const Values& options, const CustomModel* custom) {
  const Plan plan = make_plan(read_request(config_file, options, custom).settings);
  if (!plan.model().is_custom()) {
    throw InputError("check-gradient is for this program's own model", "Leave --model out");
  }
  const GradientCheck check = check_gradient(plan);
  say(check.fault
          ? fmt::format("FAILED: {}.\n", *check.fault)
          : fmt::format("ok: {} derivatives agree with finite differences.\n", check.compared));
  return check.fault ? ExitStatus::kCheckFailed : ExitStatus::kDone;
}

Result announce_and_run(const Plan& plan, const Device& device, bool quiet) {
  require_room(plan, device);
  say(describe_plan(plan, device));
  warn(texts_of(plan.findings));
  Watch watch(static_cast<double>(plan.chains), quiet);
  return run(plan, device, std::ref(watch));
}

ExitStatus conclude(const Result& result, const std::filesystem::path& folder) {
  say(fmt::format(
      "Wrote report.html, curves.csv, result.json, densities.npz and samples.npy to {}\n",
      folder.string()));
  for (const auto& [kind, text] : result.findings) {
    if (kind == kRefuted || kind == kDiverged) complain(text);
  }
  return finished_status(result.refuted(), result.diverged);
}

ExitStatus run_command(const Call& call) {
  const RunRequest request = read_request(call.config, call.options, call.custom);
  const Plan plan = make_plan(request.settings);
  Device device = call.open_device(request.settings.device);
  Job job(call, request, facts_of(request.values), device);
  return job.carry_out([&] {
    job.require_same(facts_of(plan, request.values));
    const Result result = announce_and_run(plan, device, request.quiet);
    say(describe_result(plan, result));
    job.save(plan, result,
             {.command = repeat_command({program_name(call.custom), call.config_path(),
                                         call.options, request.values, result.device.kind})});
    return conclude(result, job.folder());
  });
}

}  // namespace shoal::cli
