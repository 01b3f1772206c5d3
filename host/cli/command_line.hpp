// The commands, their help, and the reading of the program's arguments.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/value.hpp"
#include "shoal/models/custom_model.hpp"

namespace shoal::cli {

struct CommandLine {
  std::string command;
  std::optional<std::string> operand;
  std::vector<std::string> folders;  // of `report`
  Values options;
};

// None if it asked for the help or the version, which is then printed.
std::optional<CommandLine> read_command_line(int argc, char** argv, const CustomModel* custom);

}  // namespace shoal::cli
