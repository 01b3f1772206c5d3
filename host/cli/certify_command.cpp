#include <fmt/core.h>

#include <functional>

#include "cli/certify_options.hpp"
#include "cli/config_file.hpp"
#include "cli/console.hpp"
#include "cli/repeat_command.hpp"
#include "cli/run_steps.hpp"
#include "cli/search_summary.hpp"
#include "cli/summary.hpp"
#include "run/save.hpp"

namespace shoal::cli {
namespace {

// All that `shoal run` needs, and nothing that is about this call alone.
Values options_of_run(const Values& given, const Settings& chosen) {
  Values values = chosen_options(chosen);
  values.merge(Values(given));
  for (const char* name : {"out", "quiet", "threads", "no-warm-start"}) values.erase(name);
  return values;
}

}  // namespace

ExitStatus certify_command(const std::optional<std::string>& config_file, const Values& options,
                           const OwnModel* own) {
  const auto [request, wanted] = read_certify_request(config_file, options, own);
  search::require_valid(wanted);
  const InputRows rows = read_rows(request.settings);
  const Device device = open_device(request.settings.device);
  const Destination destination(request.out);

  const search::Outcome outcome = [&, &asked = wanted, quiet = request.quiet] {
    Watch watch(1, quiet);
    return search::choose_settings(asked, rows.table, std::ref(watch));
  }();
  say(describe_search(outcome, wanted));

  // The run is made from the very options that are written down.
  Values values = options_of_run(request.values, outcome.settings);
  Settings settings = make_request({}, values, own).settings;
  settings.device = request.settings.device;
  const Plan plan = make_plan(settings, rows);
  const Result result = announce_and_run(plan, device, request.quiet);
  say(describe_result(plan, result) + describe_comparison(outcome, plan, result));

  const auto folder = destination.claim();
  values["device"] = {.written = result.device.kind};
  const std::string file = folder / kConfigurationFile;
  const std::string configuration = to_config_file(values);
  save(plan, result, folder,
       {repeat_command({program_name(own), file, {}, values, result.device.kind}),
        search_json(outcome, wanted), configuration});
  say(fmt::format("\n`{} run {}` repeats the run. That file is:\n\n{}\n", program_name(own), file,
                  configuration));
  return conclude(plan, result, folder);
}

}  // namespace shoal::cli
