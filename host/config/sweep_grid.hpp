// The runs of a sweep: every combination of its grid, each with its share of delta.
#pragma once

#include <string>
#include <vector>

#include "config/config_file.hpp"
#include "config/options.hpp"

namespace shoal {

struct GridPoint {
  std::string name;                 // of its folder
  std::vector<std::string> values;  // as written, one for each of the grid's options
  Request request;
};

struct Grid {
  std::vector<std::string> options;  // the last varies fastest
  std::vector<GridPoint> points;     // never empty

  // As in: run-002 (beta = 40, eta = 0.1)
  [[nodiscard]] std::string title(const GridPoint& point) const;
};

Grid make_grid(SweepFile file, const Values& command_line, const CustomModel* custom,
               const std::filesystem::path& folder);

// Throws InputError if the points would have to read one twice.
void refuse_streams(const Grid& grid);

// Equal for points that read the same table in the same way.
std::vector<std::vector<std::string>> reading_of(const GridPoint& point);

}  // namespace shoal
