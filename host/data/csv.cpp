#include "data/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

std::string_view take_until_separator(std::string_view& text) {
  const auto* end =
      std::ranges::find_if(text, [](char c) { return c == ',' || c == '\n' || c == '\r'; });
  const std::string_view taken(text.begin(), end);
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace

CsvReader::CsvReader(std::string_view text, std::string source)
    : rest_(text), source_(std::move(source)) {
  take(rest_, "\xEF\xBB\xBF");
}

bool CsvReader::next(CsvRecord& record) {
  record.empty_row_above = {};
  while (!rest_.empty()) {
    record.cells.clear();
    record.line = line_;
    do {
      record.cells.push_back(read_cell());
    } while (take(rest_, ","));
    take_line_end();
    if (!std::ranges::all_of(record.cells, &std::string::empty)) return true;
    if (record.cells.size() > record.empty_row_above.cells)
      record.empty_row_above = {record.cells.size(), record.line};
  }
  return false;
}

std::string CsvReader::read_cell() {
  while (take(rest_, " ") || take(rest_, "\t")) {
  }
  if (take(rest_, "\"")) return read_quoted_cell();
  return std::string(trimmed(take_until_separator(rest_)));
}

std::string CsvReader::read_quoted_cell() {
  const std::size_t opened = line_;
  std::string cell;
  while (true) {
    if (rest_.empty()) {
      throw InputError(fmt::format("{}, line {}: a quote is never closed", source_, opened),
                       "Close it, and write a quote inside a cell as \"\"");
    }
    if (take(rest_, "\"\"")) {
      cell += '"';
    } else if (take(rest_, "\"")) {
      break;
    } else if (take_line_end()) {
      cell += '\n';
    } else {
      cell += rest_.front();
      rest_.remove_prefix(1);
    }
  }
  if (const auto after = trimmed(take_until_separator(rest_)); !after.empty()) {
    throw InputError(
        fmt::format("{}, line {}: {} follows a closing quote", source_, line_, in_quotes(after)),
        "Separate cells with commas, and write a quote inside a cell as \"\"");
  }
  return std::string(trimmed(cell));
}

bool CsvReader::take_line_end() {
  if (!take(rest_, "\r\n") && !take(rest_, "\n") && !take(rest_, "\r")) return false;
  ++line_;
  return true;
}

}  // namespace shoal
