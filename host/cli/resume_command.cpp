#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/certify_options.hpp"
#include "cli/console.hpp"
#include "cli/job.hpp"
#include "data/input_file.hpp"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;

void refuse_other_commands_options(const std::string& command, const Values& given) {
  const std::vector<Option> of_certify = certify_options();
  for (const auto& [name, value] : given) {
    if (command == "certify" ? std::ranges::count(of_certify, name, &Option::name) > 0
                             : find_option(name) != nullptr) {
      continue;
    }
    throw InputError(fmt::format("{} does not apply to `shoal {}`", value.origin, command),
                     "Leave it out");
  }
}

// The recorded paths start from the folder in which the work was begun.
void return_to(const fs::path& working_folder, fs::path& checkpoint_folder, Values& given) {
  std::error_code ignored;
  if (!fs::is_directory(working_folder, ignored) || fs::equivalent(working_folder, ".", ignored))
    return;
  checkpoint_folder = fs::absolute(checkpoint_folder);
  for (auto& [name, value] : given) {
    const Option* option = find_option(name);
    if (option == nullptr || (option->form != kPathForm && option->form != kFolderForm)) continue;
    if (!value.names_stream()) value.written = fs::absolute(value.text());
  }
  fs::current_path(working_folder, ignored);
}

}  // namespace

ExitStatus resumable_command(const Call& call) {
  if (call.command == "certify") return certify_command(call);
  return call.command == "sweep" ? sweep_command(call) : run_command(call);
}

ExitStatus resume_command(const std::optional<std::string>& folder, const Call& call) {
  if (!folder)
    throw InputError("resume needs a folder",
                     "Write: resume DIR, with the --out of the unfinished run");
  fs::path from = *folder;
  std::error_code ignored;
  if (from.filename() == kCheckpointFile) from = from.has_parent_path() ? from.parent_path() : ".";
  if (!fs::exists(from / kCheckpointFile, ignored)) {
    if (!fs::exists(from / "result.json", ignored) && !fs::exists(from / "sweep.json", ignored)) {
      throw InputError(fmt::format("{} has no {}", from.string(), kCheckpointFile),
                       "Name the --out of an unfinished run, or start the run anew");
    }
    say(fmt::format("{} has results and no checkpoint, so there is nothing to resume.\n",
                    from.string()));
    return ExitStatus::kDone;
  }
  auto [resumed, working_folder] = recorded_call(read_checkpoint(from), call.custom);
  Values given = call.options;
  refuse_other_commands_options(resumed.command, given);
  return_to(working_folder, from, given);

  // A file that has been edited since is compared, and one that is gone is not missed.
  if (resumed.config && fs::is_regular_file(resumed.config->path, ignored)) {
    resumed.config->text = read_file(resumed.config->path, "configuration file");
  }
  if (given.contains("device")) {
    for (const char* name : {"threads", "simd", "gpus"}) resumed.options.erase(name);
  }
  given.try_emplace("out", Value{"DIR", from});
  given.merge(resumed.options);
  resumed.options = std::move(given);
  resumed.open_device = call.open_device;
  resumed.resumed_from = from;
  return resumable_command(resumed);
}

}  // namespace shoal::cli
