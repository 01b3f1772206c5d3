#include <fmt/core.h>

#include "io/destination.hpp"
#include "io/flow_files.hpp"
#include "io/summary/summary.hpp"
#include "workflows/workflows.hpp"

namespace shoal::workflows {

FlowOutcome flow(const Call& call) {
  const auto [settings, values] = call.request();
  const flow::FlowPlan plan = flow::make_flow_plan(settings, call.read_rows(settings));
  const Inputs inputs = inputs_of(call.config_path(), values);
  std::optional<Destination> destination;
  if (call.writes(settings))
    require_room_for_flow(destination.emplace(settings.out).folder(), inputs);
  call.say(describe_flow_plan(plan));
  call.warn(texts_of(plan.run.findings));
  const flow::FlowResult result = flow::solve_flow(plan, [&](flow::Phase phase, double share) {
    return call.report(plan.run.settings,
                       phase == flow::Phase::kTabulating ? Stage::kTabulate : Stage::kRun, share);
  });
  call.say(describe_flow(result));
  call.warn(result.warnings);

  FlowOutcome outcome{.times = result.curves.times,
                      .densities = flow_densities(result),
                      .warnings = result.warnings};
  for (const Column& column : result.curves.columns) {
    for (std::size_t time = 0; time < outcome.times.size(); ++time)
      outcome.curves[column.name].push_back(column.at(time).mean);
  }
  if (!destination) return outcome;
  outcome.folder = destination->folder();
  require_room_for_flow(outcome.folder, inputs);
  save_flow(plan, result, outcome.densities, outcome.folder);
  call.say(fmt::format("Wrote flow.csv, flow.json and flow.npz to {}\n", outcome.folder.string()));
  return outcome;
}

}  // namespace shoal::workflows
