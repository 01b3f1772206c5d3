// The options of `shoal run`. One table serves the command line, its help and configuration files.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cli/value.hpp"
#include "config/settings.hpp"

namespace shoal::cli {

struct RunRequest {
  Settings settings;
  std::optional<std::filesystem::path> out;
  bool quiet = false;
  double checkpoint_seconds = 60;
  Values values;  // that gave all this
};

struct Option {
  std::string_view group;
  std::string_view name;
  std::string_view form;  // empty for a flag, and kPathForm or kFolderForm for a path
  std::string_view help;
  void (*apply)(RunRequest& request, const Value& value);
};

inline constexpr std::string_view kPathForm = "FILE";
inline constexpr std::string_view kFolderForm = "DIR";

std::span<const Option> run_options();

// Whether it only says where and how one call works, which changes no result.
bool is_of_the_call(std::string_view name);
// Or picks the device, which changes only roundings.
bool may_change_on_resume(std::string_view name);

void drop_those_of_the_call(Values& values);

// Null if there is none.
const Option* find_option(std::string_view name);

// What to tell someone who typed `unknown` where an option belongs.
std::string advice_for_unknown(std::string_view unknown);

// The command line wins, also over another way to set the same thing: --sigma over a file's beta.
RunRequest make_request(Values from_file, const Values& from_command_line,
                        const CustomModel* custom = nullptr);

}  // namespace shoal::cli
