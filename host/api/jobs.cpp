// shoal::run and shoal::certify: the commands' steps, without their words.
#include <algorithm>
#include <exception>
#include <utility>

#include "api/request.hpp"
#include "cli/config_file.hpp"
#include "cli/repeat_command.hpp"
#include "cli/search_summary.hpp"
#include "workflows/run_plan.hpp"

namespace shoal {
namespace {

constexpr std::string_view kProgramName = "shoal";

// Calls work(progress). A callback that has cancelled or thrown is not called again, and its
// exception waits until the work has stopped its threads.
template <class Work>
auto watched(const OnProgress& on_progress, Stage stage, double whole, const Work& work) {
  bool cancelled = false;
  double share = 0;
  std::exception_ptr thrown;
  const Progress progress = [&](double done) {
    if (cancelled || !on_progress) return !cancelled;
    share = std::clamp(done / whole, share, 1.0);
    try {
      cancelled = !on_progress(stage, share);
    } catch (...) {
      thrown = std::current_exception();
      cancelled = true;
    }
    return !cancelled;
  };
  try {
    auto product = work(progress);
    if (!progress(whole)) throw Interrupted();
    return product;
  } catch (const Interrupted&) {
    if (thrown) std::rethrow_exception(thrown);
    throw;
  }
}

Result run_watched(const Plan& plan, const Device& device, const OnProgress& on_progress) {
  require_room(plan, device);
  return watched(on_progress, Stage::kRun, static_cast<double>(plan.chains),
                 [&](const Progress& progress) { return run(plan, device, progress); });
}

}  // namespace

Outcome v1::run(const Options& options, const OnProgress& on_progress) {
  const auto given = Options::Contents::of(options);
  const cli::RunRequest request = api::run_request(given);
  Plan plan = make_plan(request.settings, api::rows_of(given, request.settings));
  Result result = run_watched(plan, open_device(request.settings.device), on_progress);

  cli::Values set = given.values;
  if (given.table) set["data"] = request.values.at("data");
  const std::string command =
      cli::repeat_command({kProgramName, given.file, set, request.values, result.device.kind});
  return Outcome::Contents::wrap(
      {std::move(plan), std::move(result),
       [command](const std::filesystem::path& /*folder*/) { return Provenance{command}; },
       cli::inputs_of(given.file, request.values)});
}

Outcome v1::certify(const Options& options, const OnProgress& on_progress) {
  const auto given = Options::Contents::of(options);
  const cli::CertifyRequest request = api::certify_request(given);
  search::require_valid(request.search);
  const InputRows rows = api::rows_of(given, request.run.settings);
  const Device device = open_device(request.run.settings.device);
  const search::Outcome found =
      watched(on_progress, Stage::kSearch, 1, [&](const Progress& progress) {
        return search::choose_settings(request.search, rows.table, progress);
      });

  const cli::RunRequest chosen = cli::chosen_run(request.run, found.settings);
  Plan plan = make_plan(chosen.settings, rows);
  Result result = run_watched(plan, device, on_progress);

  const auto provenance =
      [values = chosen.values, kind = result.device.kind,
       search = cli::search_json(found, request.search)](const std::filesystem::path& folder) {
        return cli::configured_provenance(kProgramName, values, kind, folder, search);
      };
  return Outcome::Contents::wrap({std::move(plan), std::move(result), provenance,
                                  cli::inputs_of(given.file, request.run.values)});
}

}  // namespace shoal
