#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <optional>
#include <utility>

#include "cli/commands.hpp"
#include "cli/flow_files.hpp"
#include "cli/flow_options.hpp"
#include "cli/flow_summary.hpp"
#include "cli/progress_bar.hpp"
#include "report/output_folder.hpp"

namespace shoal::cli {
namespace {

constexpr const char* kDefaultParent = "shoal-runs";

std::atomic<bool> interrupted = false;

extern "C" void note_flow_interrupt(int /*signal*/) { interrupted = true; }

void say(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

void warn(const std::vector<std::string>& warnings) {
  for (const auto& warning : warnings) {
    std::fputs(fmt::format("shoal: warning: {}\n", warning).c_str(), stderr);
  }
}

flow::FlowResult solve_with_progress(const flow::FlowPlan& plan, bool quiet) {
  std::signal(SIGINT, note_flow_interrupt);
  std::optional<ProgressBar> bar;
  std::optional<flow::Stage> shown;
  return flow::solve_flow(plan, [&](flow::Stage stage, double share_done) {
    if (std::exchange(shown, stage) != stage) bar.emplace(1);
    if (bar && !quiet) bar->show(share_done);
    return !interrupted;
  });
}

}  // namespace

ExitStatus flow_command(const std::optional<std::string>& config_file, const Values& options,
                        const OwnModel* own) {
  const auto [request, flow_settings] = read_flow_request(config_file, options, own);
  const flow::FlowPlan plan = flow::make_flow_plan(request.settings, flow_settings);
  check_writable(request.out.value_or(kDefaultParent));

  std::signal(SIGPIPE, SIG_IGN);  // a reader that leaves, as `head` does, must not cost the files
  say(describe_flow_plan(plan));
  warn(plan.run.warnings);
  const flow::FlowResult result = solve_with_progress(plan, request.quiet);
  say(describe_flow(result));
  warn(result.warnings);

  const auto folder = request.out ? *request.out : claim_numbered_folder(kDefaultParent);
  save_flow(plan, result, folder);
  say(fmt::format("Wrote flow.csv, flow.json and flow.npz to {}\n", folder.string()));
  return ExitStatus::kDone;
}

}  // namespace shoal::cli
