#include <fmt/core.h>

#include <functional>

#include "cli/certify_options.hpp"
#include "cli/config_file.hpp"
#include "cli/console.hpp"
#include "cli/facts.hpp"
#include "cli/job.hpp"
#include "cli/repeat_command.hpp"
#include "cli/run_steps.hpp"
#include "cli/search_summary.hpp"
#include "cli/summary.hpp"
#include "io/save.hpp"

namespace shoal::cli {
namespace {

ExitStatus search_and_run(const CertifyRequest& asked, const InputRows& rows, const Device& device,
                          Job& job) {
  const RunRequest& request = asked.run;
  const search::Request& wanted = asked.search;
  const CustomModel* custom = request.settings.custom;
  const search::Outcome outcome = [&] {
    Watch watch(1, request.quiet);
    return search::choose_settings(wanted, rows.table, std::ref(watch), device.journal);
  }();
  say(describe_search(outcome, wanted));

  const RunRequest chosen = chosen_run(request, outcome.settings);
  const Plan plan = make_plan(chosen.settings, rows);
  job.require_same(facts_of(plan, chosen.values));
  const Result result = announce_and_run(plan, device, request.quiet);
  say(describe_result(plan, result) + describe_comparison(outcome, plan, result));

  const auto& folder = job.folder();
  const Provenance provenance =
      configured_provenance(program_name(custom), chosen.values, result.device.kind, folder,
                            search_json(outcome, wanted));
  job.save(plan, result, provenance);
  say(fmt::format("\n`{} run {}` repeats the run. That file is:\n\n{}\n",
                  shell_word(program_name(custom)), shell_path(folder / kConfigurationFile),
                  provenance.configuration));
  return conclude(result, folder);
}

}  // namespace

ExitStatus certify_command(const Call& call) {
  const CertifyRequest asked = read_certify_request(call.config, call.options, call.custom);
  search::require_valid(asked.search);
  const InputRows rows = read_rows(asked.run.settings);
  Device device = call.open_device(asked.run.settings.device);
  Texts facts = facts_of(asked.run.values);
  facts["--budget"] = fmt::format("{}", asked.search.budget);
  Job job(call, asked.run, facts, device);
  return job.carry_out([&] { return search_and_run(asked, rows, device, job); });
}

}  // namespace shoal::cli
