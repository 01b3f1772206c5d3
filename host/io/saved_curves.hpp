// curves.csv, read back.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shoal {

struct SavedColumn {
  std::string name;
  std::vector<double> values;  // NaN for an empty cell
};

struct SavedCurves {
  std::vector<double> times;
  std::vector<SavedColumn> columns;  // standard errors among them, but not t

  // Null if there is none.
  [[nodiscard]] const SavedColumn* find(std::string_view name) const;
};

// Throws InputError, naming `file` and the line.
SavedCurves parse_curves(std::string_view csv, const std::string& file);

}  // namespace shoal
