#include "report/curves.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace shoal {
namespace {

std::string next_cell(double value) {
  return std::isfinite(value) ? fmt::format(",{}", value) : ",";
}

bool has_standard_error(const Column& column) { return column.kind != ColumnKind::kCertified; }

}  // namespace

const std::vector<Estimate>& Curves::operator[](std::string_view name) const {
  const auto column = std::ranges::find(columns, name, &Column::name);
  if (column == columns.end()) throw std::out_of_range(fmt::format("no column {}", name));
  return column->values;
}

std::string to_csv(const Curves& curves) {
  std::string text = "t";
  for (const Column& column : curves.columns) {
    text += "," + column.name;
    if (has_standard_error(column)) text += "," + column.name + "_se";
  }
  text += '\n';
  for (std::size_t time = 0; time < curves.times.size(); ++time) {
    text += fmt::format("{}", curves.times[time]);
    for (const Column& column : curves.columns) {
      text += next_cell(column.values[time].mean);
      if (has_standard_error(column)) text += next_cell(column.values[time].standard_error);
    }
    text += '\n';
  }
  return text;
}

}  // namespace shoal
