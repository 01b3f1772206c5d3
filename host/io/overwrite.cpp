#include "io/overwrite.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/options.hpp"
#include "data/input_file.hpp"
#include "io/own_files.hpp"

namespace shoal {
namespace {

namespace fs = std::filesystem;

Inputs::const_iterator find_input(const fs::path& file, const Inputs& inputs) {
  std::error_code ignored;
  return std::ranges::find_if(inputs, [&](const fs::path& input) {
    return fs::equivalent(file, input == kStandardInput ? "/dev/stdin" : input, ignored);
  });
}

void require_own(const fs::path& file, std::string_view kind, const Inputs& inputs,
                 std::string_view other, std::string_view header = {}) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(file, ignored);
  if (!fs::exists(status)) return;
  if (const auto input = find_input(file, inputs); input != inputs.end()) {
    const bool same_name =
        fs::absolute(*input).lexically_normal() == fs::absolute(file).lexically_normal();
    throw InTheWay(
        fmt::format("the output would overwrite {}, which is an input{}", file.string(),
                    same_name || *input == kStandardInput ? "" : " as " + input->string()),
        fmt::format("Give --out another {}", other));
  }
  // Scripts make an empty file to claim a name, and it holds nothing to lose.
  if (is_own_file(file, kind, header) ||
      (fs::is_regular_file(status) && fs::is_empty(file, ignored))) {
    return;
  }
  throw InTheWay(fmt::format("the output would overwrite {}, which is not shoal's earlier output "
                             "of that kind",
                             file.string()),
                 fmt::format("Give --out another {}, or move what is in the way", other));
}

}  // namespace

Inputs inputs_of(const std::optional<std::string>& config_file, const Values& values,
                 const fs::path& folder) {
  Inputs inputs;
  const auto add = [&](const std::string& path) {
    inputs.push_back(path == kStandardInput ? fs::path(path) : fs::absolute(path));
  };
  if (config_file) add(located(*config_file, folder));
  for (const auto& [name, value] : values) {
    const Option* option = find_option(name);
    if (option != nullptr && option->is_input()) add(value.path());
  }
  return inputs;
}

bool is_input(const fs::path& file, const Inputs& inputs) {
  return find_input(file, inputs) != inputs.end();
}

void require_replaceable(const fs::path& file, const Inputs& inputs) {
  require_own(file, file.filename().string(), inputs, "folder");
}

void refuse_to_overwrite(const fs::path& out, std::string_view kind, const Inputs& inputs,
                         std::string_view header) {
  std::error_code ignored;
  if (fs::is_directory(out, ignored) || !out.has_filename()) {
    throw InputError("--out names a folder, " + out.string(), "Give it a file");
  }
  // Writing renames a new file into place, which would replace /dev/stdout and its like.
  if (fs::exists(out, ignored) && !fs::is_regular_file(fs::symlink_status(out, ignored))) {
    throw InputError(out.string() + " is a link or a device", "Give --out a plain file");
  }
  // The folders on the way are made later, and "new/../x" is x by then.
  const fs::path reached = fs::weakly_canonical(fs::absolute(out).parent_path()) / out.filename();
  require_own(fs::exists(out, ignored) ? out : reached, kind, inputs, "file", header);
}

}  // namespace shoal
