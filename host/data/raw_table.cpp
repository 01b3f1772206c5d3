#include "data/raw_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "data/csv.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

using Cells = std::vector<std::string>;

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 7> kMarks{"", "?", "na", "n/a", "#n/a", "nan", "null"};
  const auto lower = [](unsigned char c) { return static_cast<char>(std::tolower(c)); };
  return std::ranges::any_of(
      kMarks, [&](std::string_view mark) { return std::ranges::equal(cell, mark, {}, lower); });
}

bool is_word(const std::string& cell) { return !is_missing(cell) && !parse_number(cell); }

// The column labels that a data frame without names is saved with.
bool counts_from_zero(const Cells& cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i)) return false;
  }
  return cells.size() > 3;
}

// A header has words above numbers. A stray word among many numbers is a fault in a data row,
// which must be reported and not dropped.
bool is_header(const Cells& first, const Cells& second, const ColumnChoice& choice) {
  if (is_word(choice.target) || std::ranges::any_of(choice.ignore, is_word)) return true;
  std::size_t numbers = 0;
  std::size_t words_above_numbers = 0;
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    if (!parse_number(second[i])) continue;
    ++numbers;
    if (is_word(first[i])) ++words_above_numbers;
  }
  if (numbers == 0) return std::ranges::any_of(first, is_word);
  return 2 * words_above_numbers >= numbers || counts_from_zero(first);
}

std::size_t find_column(const Cells& names, const std::string& wanted, std::string_view option,
                        const std::string& source) {
  const auto matches = std::ranges::count(names, wanted);
  if (matches == 1) return std::ranges::find(names, wanted) - names.begin();
  if (matches > 1) {
    throw InputError(fmt::format("{} has {} columns named {}", source, matches, in_quotes(wanted)),
                     fmt::format("Give {} the column's number, from 1", option));
  }
  const double number = parse_number(wanted).value_or(0);
  if (number >= 1 && number <= static_cast<double>(names.size()) && number == std::floor(number)) {
    return static_cast<std::size_t>(number) - 1;
  }
  throw InputError(fmt::format("{} has no column {}", source, in_quotes(wanted)),
                   fmt::format("Give {} a number from 1 to {}, or one of {}", option, names.size(),
                               quoted_list(names)));
}

struct Layout {
  std::size_t columns = 0;
  std::size_t target = 0;
  std::vector<std::size_t> features;
};

Layout choose_columns(const Cells& names, const ColumnChoice& choice, const std::string& source) {
  std::vector<bool> ignored(names.size());
  for (const auto& name : choice.ignore)
    ignored[find_column(names, name, "--ignore", source)] = true;
  Layout layout{.columns = names.size(),
                .target = choice.target.empty()
                              ? names.size() - 1
                              : find_column(names, choice.target, "--target", source)};
  if (ignored[layout.target]) {
    throw InputError(fmt::format("--ignore names the target, {}", in_quotes(names[layout.target])),
                     "Name another column with --target");
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (ignored[i]) continue;
    // A data frame's row numbers are saved so, and in a sorted file they give the labels away.
    if (names[i].empty()) {
      throw InputError(fmt::format("{}: column {} has no name in the header", source, i + 1),
                       fmt::format("Name it, or leave it out with --ignore {}; if that line is a "
                                   "title above the header, remove it",
                                   i + 1));
    }
    if (i != layout.target) layout.features.push_back(i);
  }
  return layout;
}

void add_row(RawTable& table, const CsvRecord& record, const Layout& layout) {
  if (record.cells.size() != layout.columns) {
    throw InputError(fmt::format("{}, line {}: the row has {} cells, but the first has {}",
                                 table.source, record.line, record.cells.size(), layout.columns),
                     "Give every row the same columns, and put quotes round a cell with a comma");
  }
  const std::size_t row = table.rows();
  table.lines.push_back(record.line);
  const auto missing = [&](const std::string& column) {
    return InputError(table.place(row, column) + ": the value is missing",
                      "Fill it in, or remove the row");
  };
  for (std::size_t i = 0; i < layout.features.size(); ++i) {
    const std::string& cell = record.cells[layout.features[i]];
    const auto number = parse_number(cell);
    if (!number && is_missing(cell)) throw missing(table.feature_names[i]);
    if (!number) {
      throw InputError(fmt::format("{}: {} is not a finite number",
                                   table.place(row, table.feature_names[i]), in_quotes(cell)),
                       fmt::format("Write it as 12.5 is written; or, if the column holds words, "
                                   "use --ignore {0} or --target {0}",
                                   layout.features[i] + 1));
    }
    table.features.push_back(*number);
  }
  if (is_missing(record.cells[layout.target])) throw missing(table.target_name);
  table.targets.push_back(record.cells[layout.target]);
}

}  // namespace

std::string RawTable::place(std::size_t row, std::string_view column) const {
  return fmt::format("{}, line {}, column {}", source, lines[row],
                     has_header ? in_quotes(column) : std::string(column));
}

RawTable parse_csv_table(std::string_view text, const std::string& source,
                         const ColumnChoice& choice) {
  CsvReader reader(text, source);
  CsvRecord first;
  CsvRecord record;
  if (!reader.next(first)) {
    throw InputError(source + " is empty", "Give a CSV file with one row for each example");
  }
  if (first.cells.size() < 2) {
    throw InputError(fmt::format("{}, line {}: {} is a single cell", source, first.line,
                                 in_quotes(first.cells[0])),
                     "Separate the features and the target with commas, not with semicolons, tabs "
                     "or spaces, and put no title or comment above the table");
  }
  bool more = reader.next(record);
  RawTable table{.source = source, .has_header = is_header(first.cells, record.cells, choice)};
  Cells names = first.cells;
  if (!table.has_header) {
    for (std::size_t i = 0; i < names.size(); ++i) names[i] = std::to_string(i + 1);
  }
  const Layout layout = choose_columns(names, choice, source);
  for (const std::size_t column : layout.features) table.feature_names.push_back(names[column]);
  table.target_name = names[layout.target];

  if (!table.has_header) add_row(table, first, layout);
  for (; more; more = reader.next(record)) add_row(table, record, layout);
  if (table.rows() == 0) {
    throw InputError(source + " has a header but no rows", "Add one row for each example");
  }
  return table;
}

}  // namespace shoal
