// The functions of shoal/shoal.hpp.
#include <exception>
#include <mutex>
#include <utility>

#include "api/contents.hpp"
#include "io/destination.hpp"
#include "io/report/page.hpp"
#include "io/run_folder.hpp"
#include "io/verdict.hpp"

namespace shoal {
namespace {

// Returns work(call). A callback that has cancelled or thrown is not called again, and its
// exception waits until the work has stopped its threads and saved its checkpoint.
template <class Work>
auto watched(Call call, const OnProgress& on_progress, const Work& work) {
  bool cancelled = false;
  std::exception_ptr thrown;
  std::mutex one_at_a_time;  // a search calls both from several threads
  call.on_message = [&, on_message = call.on_message](Topic topic, const std::string& text) {
    const std::scoped_lock lock(one_at_a_time);
    if (on_message) on_message(topic, text);
  };
  call.on_progress = [&](Stage stage, double share) {
    const std::scoped_lock lock(one_at_a_time);
    try {
      cancelled = cancelled || (on_progress && !on_progress(stage, share));
    } catch (...) {
      thrown = std::current_exception();
      cancelled = true;
    }
    return !cancelled;
  };
  try {
    return work(call);
  } catch (const Interrupted&) {
    if (thrown) std::rethrow_exception(thrown);
    throw;
  }
}

}  // namespace

Outcome v1::run(const Options& options, const OnProgress& on_progress) {
  return Outcome::Contents::wrap(watched(call_of(options, "run"), on_progress, workflows::run),
                                 options);
}

Outcome v1::certify(const Options& options, const OnProgress& on_progress) {
  return Outcome::Contents::wrap(
      watched(call_of(options, "certify"), on_progress, workflows::certify), options);
}

FlowOutcome v1::solve_flow(const Options& options, const OnProgress& on_progress) {
  return watched(call_of(options, "flow"), on_progress, workflows::flow);
}

SweepOutcome v1::sweep(const Options& options, const OnProgress& on_progress) {
  return watched(call_of(options, "sweep"), on_progress, workflows::sweep);
}

Resumed v1::resume(const std::filesystem::path& folder, const Options& options,
                   const OnProgress& on_progress) {
  auto finished = watched(call_of(options, "resume"), on_progress,
                          [&](const Call& call) { return workflows::resume(folder, call); });
  if (auto* one = std::get_if<workflows::FinishedRun>(&finished))
    return Outcome::Contents::wrap(std::move(*one), options);
  if (auto* swept = std::get_if<SweepOutcome>(&finished)) return std::move(*swept);
  return {};
}

Predictions v1::predict(const std::filesystem::path& folder, const Options& options) {
  return workflows::predict(folder, call_of(options, "predict"));
}

std::string v1::headline(const std::filesystem::path& folder) {
  const Verdict verdict = verdict_of(read_run(folder).result);
  return verdict.sentence + (verdict.divergence.empty() ? "" : ' ' + verdict.divergence);
}

void v1::copy_run(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (to.empty()) throw InputError("the folder to save to has no name", "Give it one");
  static_cast<void>(read_run(from));
  const Destination locked(to);
  copy_run_files(from, to);
}

std::filesystem::path v1::report(const std::vector<std::filesystem::path>& folders,
                                 const Options& options) {
  return workflows::report(folders, call_of(options, "report"));
}

}  // namespace shoal
