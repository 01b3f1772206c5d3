#include "analysis/curves.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace shoal {
namespace {

std::string next_cell(double value) { return std::isnan(value) ? "," : fmt::format(",{}", value); }

bool has_standard_error(const Column& column) { return column.error_bar != ErrorBar::kNone; }

}  // namespace

Column Column::withheld(std::string reason) const {
  return {.name = name, .error_bar = error_bar, .note = std::move(reason)};
}

Column Column::given(ColumnKind as, Estimates estimates, std::string condition) const {
  return {name, error_bar, as, std::move(estimates), std::move(condition)};
}

const Column& Curves::column(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) throw std::out_of_range(fmt::format("no column {}", name));
  return *found;
}

Estimates Curves::operator[](std::string_view name) const {
  Estimates values = column(name).values;
  values.resize(times.size());
  return values;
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
      text += next_cell(column.at(time).mean);
      if (has_standard_error(column)) text += next_cell(column.at(time).standard_error);
    }
    text += '\n';
  }
  return text;
}

}  // namespace shoal
