// The shell command that gives a run's curves again.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "config/value.hpp"
#include "io/save.hpp"

namespace shoal {

struct Invocation {
  std::string_view program;
  std::optional<std::string> config_file;
  Values command_line;
  Values in_force;          // of the command line and the file together
  std::string_view device;  // the one that ran, since another rounds differently
};

// It spells out a configuration file's options, since the file may change, and leaves out those
// that change no result. Paths are as they were given. It names the file only if a list has an
// entry that the command line cannot take, such as a name with a comma.
std::string repeat_command(const Invocation& invocation);

// For a run that `shoal run` repeats from the configuration file in its own folder.
Provenance configured_provenance(std::string_view program, Values values, const std::string& device,
                                 const std::filesystem::path& folder, std::string search_json = "");

// Whether the configuration file is still as configured_provenance gave it, with this command.
bool is_as_written(const std::filesystem::path& file, const std::optional<std::string>& command);

// Quoted, if a shell needs it.
std::string shell_word(std::string_view text);
// Likewise, and so that shoal does not take it for an option.
std::string shell_path(const std::filesystem::path& path);

}  // namespace shoal
