#include <fmt/core.h>

#include <utility>

#include "data/input_file.hpp"
#include "workflows/job.hpp"
#include "workflows/workflows.hpp"

namespace shoal::workflows {

namespace fs = std::filesystem;

std::variant<std::monostate, FinishedRun, SweepOutcome> resume(fs::path from, Call call) {
  if (from.empty()) {
    throw InputError("resume needs a folder",
                     "Write: resume DIR, with the --out of the unfinished run");
  }
  std::error_code ignored;
  if (from.filename() == kCheckpointFile) from = from.has_parent_path() ? from.parent_path() : ".";
  if (!fs::exists(from / kCheckpointFile, ignored)) {
    if (!fs::exists(from / "result.json", ignored) && !fs::exists(from / "sweep.json", ignored)) {
      throw InputError(fmt::format("{} has no {}", from.string(), kCheckpointFile),
                       "Name the --out of an unfinished run, or start the run anew");
    }
    call.say(fmt::format("{} has results and no checkpoint, so there is nothing to resume.\n",
                         from.string()));
    return {};
  }
  Values given = call.options;
  recall(read_checkpoint(from), call);
  given.try_emplace("out", Value{"DIR", from});
  for (auto& [name, value] : given) {
    const Option* option = find_option(name, Command::named(call.command));
    if (option == nullptr) {
      throw InputError(fmt::format("{} does not apply to `shoal {}`", value.origin, call.command),
                       "Leave it out");
    }
    // The recorded paths start from the folder in which the work was begun, and these from here.
    if (option->is_path() && !call.folder.empty() && !value.names_stream())
      value.written = fs::absolute(value.text());
  }
  // A file that has been edited since is compared, and one that is gone is not missed.
  if (call.config && fs::is_regular_file(call.folder / call.config->path, ignored)) {
    call.config->text = read_file(call.folder / call.config->path, "configuration file");
  }
  if (given.contains("device")) {
    for (const char* name : {"threads", "simd", "gpus"}) call.options.erase(name);
  }
  given.merge(call.options);
  call.options = std::move(given);
  call.resumed_from = from;
  if (call.command == "sweep") return sweep(call);
  return call.command == "certify" ? certify(call) : run(call);
}

}  // namespace shoal::workflows
