// Reads options from a TOML file.
#pragma once

#include <string>
#include <vector>

#include "cli/options.hpp"

namespace shoal::cli {

// Relative paths in the file start from the file's own folder.
Values read_config_file(const std::string& path, std::span<const Option> own_options = {});

struct GridAxis {
  std::string name;
  std::vector<Value> values;  // never empty
};

struct SweepFile {
  Values options;
  std::vector<GridAxis> grid;  // in the file's order, and never empty
};

// The same, with a [grid] of `option = [values]`.
SweepFile read_sweep_file(const std::string& path);

// The text of a file that gives these options of `run` from any folder.
std::string to_config_file(const Values& values);

}  // namespace shoal::cli
