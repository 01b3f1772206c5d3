// Reads options from a TOML file.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "config/options.hpp"

namespace shoal {

// A checkpoint holds the text too, in case the file is gone by the time that it is resumed.
struct ConfigFile {
  ConfigFile(std::string name);  // reads it, and refuses one that sets nothing
  ConfigFile(std::string name, std::string content)
      : path(std::move(name)), text(std::move(content)) {}

  std::string path;
  std::string text;
};

// Relative paths in the file start from the file's own folder.
Values read_config_file(const ConfigFile& file, std::string_view command = "run");

struct GridAxis {
  std::string name;
  std::vector<Value> values;  // never empty
};

struct SweepFile {
  Values options;
  std::vector<GridAxis> grid;  // in the file's order, and never empty
};

// The same, with a [grid] of `option = [values]`.
SweepFile read_sweep_file(const ConfigFile& config);

// The text of a file that gives these options of `run` from any folder.
std::string to_config_file(const Values& values);

}  // namespace shoal
