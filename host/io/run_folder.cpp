#include "io/run_folder.hpp"

#include <fmt/core.h>

#include <deque>
#include <fstream>
#include <nlohmann/json.hpp>

#include "data/input_file.hpp"
#include "io/output_folder.hpp"
#include "io/own_files.hpp"
#include "io/repeat_command.hpp"

namespace shoal {
namespace {

namespace fs = std::filesystem;

// Users name their own files run.toml, and edit shoal's. So it is shoal's only while it says what
// the result beside it says, and a search or a sweep made that result.
bool has_own_configuration(const fs::path& folder, bool swept) {
  const fs::path file = folder / kConfigurationFile;
  if (!is_own_file(file, kConfigurationFile)) return false;
  if (!is_own_file(folder / "result.json", "result.json")) {
    return swept && is_as_written(file, std::nullopt);
  }
  auto result = nlohmann::json::parse(std::ifstream(folder / "result.json"), nullptr, false);
  return result.is_object() && result["command"].is_string() &&
         (swept || !result["search"].is_null()) &&
         is_as_written(file, result["command"].get<std::string>());
}

void require_run_files(const fs::path& folder, const Inputs& inputs) {
  for (const std::string_view name : kRunFiles) {
    if (name != kConfigurationFile) require_replaceable(folder / name, inputs);
  }
}

void require_configuration(const fs::path& folder, bool swept, const Inputs& inputs) {
  const fs::path file = folder / kConfigurationFile;
  require_replaceable(file, inputs);
  std::error_code ignored;
  if (!is_own_file(file, kConfigurationFile) || has_own_configuration(folder, swept)) return;
  throw InTheWay(fmt::format("the output would overwrite {}, which is not as shoal wrote it for a "
                             "result there",
                             file.string()),
                 "Give --out another folder, or move what is in the way");
}

}  // namespace

bool holds_sweep(const fs::path& folder) {
  return is_own_file(folder / kSweepIndexFile, kSweepIndexFile);
}

bool is_named_as_swept(const fs::path& folder) {
  const std::string name = folder.filename();
  return name.size() == 7 && name.starts_with("run-") &&
         name.find_first_not_of("0123456789", 4) == std::string::npos;
}

void refuse_part_of_sweep(const fs::path& folder) {
  std::error_code ignored;
  const fs::path real = fs::canonical(folder, ignored);
  if (!is_named_as_swept(real) || !holds_sweep(real.parent_path())) return;
  throw InTheWay(
      fmt::format("{} belongs to the sweep in {}", folder.string(), real.parent_path().string()),
      "Give --out another folder");
}

void require_room_for_run(const fs::path& folder, bool with_configuration, const Inputs& inputs) {
  if (holds_sweep(folder)) {
    throw InTheWay(folder.string() + " holds a sweep, whose report a run would overwrite",
                   "Give --out another folder");
  }
  refuse_part_of_sweep(folder);
  require_run_files(folder, inputs);
  if (with_configuration) require_configuration(folder, false, inputs);
}

void require_room_for_swept_run(const fs::path& folder, const Inputs& inputs) {
  require_run_files(folder, inputs);
  require_configuration(folder, true, inputs);
}

void copy_run_files(const fs::path& from, const fs::path& to) {
  const bool with_configuration = has_own_configuration(from, false);
  require_room_for_run(to, with_configuration, {});
  const bool stale = !with_configuration && has_own_configuration(to, false);
  std::deque<std::string> contents;
  std::vector<OutputFile> files;
  for (const std::string_view name : kRunFiles) {
    if (name == kConfigurationFile ? !with_configuration : !fs::exists(from / name)) continue;
    contents.push_back(InputFile(from / name, "run's file").read(SIZE_MAX));
    files.push_back({std::string(name), {contents.back()}});
  }
  write_files(to, files);
  if (stale) fs::remove(to / kConfigurationFile);
}

void replace_run(const Plan& plan, const Result& result, const fs::path& folder,
                 const Provenance& provenance, const Inputs& inputs) {
  const fs::path configuration = folder / kConfigurationFile;
  const bool with_configuration = !provenance.configuration.empty();
  require_room_for_run(folder, with_configuration, inputs);
  const bool stale = !with_configuration && has_own_configuration(folder, false) &&
                     !is_input(configuration, inputs);
  save(plan, result, folder, provenance);
  if (stale) fs::remove(configuration);
}

}  // namespace shoal
