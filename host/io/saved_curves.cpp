#include "io/saved_curves.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "data/csv.hpp"
#include "data/text.hpp"
#include "io/damaged.hpp"

namespace shoal {
namespace {

std::optional<double> parse_cell(std::string_view cell) {
  using Limits = std::numeric_limits<double>;
  if (cell.empty()) return Limits::quiet_NaN();
  if (cell == "inf") return Limits::infinity();
  if (cell == "-inf") return -Limits::infinity();
  return parse_number(cell);
}

void append_row(SavedCurves& curves, const CsvRecord& row, const std::string& file) {
  if (row.cells.size() != curves.columns.size() + 1) {
    throw damaged_file(file, fmt::format("line {} has {} cells, and the header {}", row.line,
                                         row.cells.size(), curves.columns.size() + 1));
  }
  const auto time = parse_number(row.cells[0]);
  if (!time || (!curves.times.empty() && *time <= curves.times.back())) {
    throw damaged_file(file, fmt::format("line {} has t = {}, where a later time belongs", row.line,
                                         in_quotes(row.cells[0])));
  }
  curves.times.push_back(*time);
  for (std::size_t i = 0; i < curves.columns.size(); ++i) {
    const auto value = parse_cell(row.cells[i + 1]);
    if (!value) {
      throw damaged_file(file, fmt::format("line {}, column {} is {}, not a number", row.line,
                                           i + 2, in_quotes(row.cells[i + 1])));
    }
    curves.columns[i].values.push_back(*value);
  }
}

}  // namespace

const SavedColumn* SavedCurves::find(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &SavedColumn::name);
  return found == columns.end() ? nullptr : &*found;
}

SavedCurves parse_curves(std::string_view csv, const std::string& file) {
  CsvReader reader(csv, file);
  CsvRecord record;
  if (!reader.next(record) || record.cells[0] != "t") {
    throw damaged_file(file, "it does not begin with the column t");
  }
  // A file cut within its last number would otherwise read as whole.
  if (!csv.ends_with('\n')) throw damaged_file(file, "its last line is cut short");
  SavedCurves curves;
  for (std::size_t i = 1; i < record.cells.size(); ++i) curves.columns.push_back({record.cells[i]});
  while (reader.next(record)) append_row(curves, record, file);
  return curves;
}

}  // namespace shoal
