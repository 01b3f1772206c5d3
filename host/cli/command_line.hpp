// The commands, their help, and the reading of the program's arguments.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shoal/program.hpp"

namespace shoal::cli {

struct CommandLine {
  std::string command;
  std::optional<std::string> config;
  std::vector<std::filesystem::path> folders;
  std::map<std::string, std::string> options;
};

// None if it asked for the help or the version, which is then printed.
std::optional<CommandLine> read_command_line(int argc, char** argv, const CustomModel* custom);

}  // namespace shoal::cli
