#include <fmt/core.h>

#include <optional>
#include <utility>

#include "analysis/guarantee.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/flow_files.hpp"
#include "cli/flow_options.hpp"
#include "cli/flow_summary.hpp"
#include "io/destination.hpp"

namespace shoal::cli {
namespace {

flow::FlowResult solve_with_progress(const flow::FlowPlan& plan, bool quiet) {
  std::optional<Watch> watch;
  std::optional<flow::Phase> shown;
  return flow::solve_flow(plan, [&](flow::Phase stage, double share_done) {
    if (std::exchange(shown, stage) != stage) watch.emplace(1, quiet);
    return !watch || (*watch)(share_done);
  });
}

}  // namespace

ExitStatus flow_command(const std::optional<std::string>& config_file, const Values& options,
                        const CustomModel* custom) {
  const auto [request, flow_settings] = read_flow_request(config_file, options, custom);
  const flow::FlowPlan plan = flow::make_flow_plan(request.settings, flow_settings);
  const Destination destination(request.out);
  const auto& folder = destination.folder();
  const Inputs inputs = inputs_of(config_file, request.values);
  require_room_for_flow(folder, inputs);

  say(describe_flow_plan(plan));
  warn(texts_of(plan.run.findings));
  const flow::FlowResult result = solve_with_progress(plan, request.quiet);
  say(describe_flow(result));
  warn(result.warnings);

  require_room_for_flow(folder, inputs);
  save_flow(plan, result, folder);
  say(fmt::format("Wrote flow.csv, flow.json and flow.npz to {}\n", folder.string()));
  return ExitStatus::kDone;
}

}  // namespace shoal::cli
