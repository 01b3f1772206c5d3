#include "data/raw_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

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

bool has_every_name(const Cells& cells, const Columns& like) {
  const std::set<std::string_view> present(cells.begin(), cells.end());
  return std::ranges::all_of(
      like.features, [&](const TableColumn& feature) { return present.contains(feature.name); });
}

// Features with numbers for names, such as wavelengths, leave only the target's name to go by.
void refuse_unnoticed_header(const RawTable& table) {
  constexpr std::size_t kRowsToJudgeBy = 8;
  const std::string& first = table.targets.front();
  if (table.rows() < kRowsToJudgeBy || !is_word(first) ||
      std::ranges::count(table.targets, first) > 1)
    return;
  throw InputError(fmt::format("{}: {} stands only there, so the line may be a header",
                               table.place(0, table.target_name()), in_quotes(first)),
                   "If it is, give that name to --target; if not, add a header");
}

// A header has words above numbers. A stray word among many numbers is a fault in a data row,
// which must be reported and not dropped.
bool is_header(const Cells& first, const Cells& second, const ColumnChoice& choice) {
  if (is_word(choice.target) || std::ranges::any_of(choice.ignore, is_word)) return true;
  if (choice.like != nullptr && choice.like->named && has_every_name(first, *choice.like))
    return true;
  std::size_t numbers = 0;
  std::size_t words_above_numbers = 0;
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    if (!parse_number(second[i])) continue;
    ++numbers;
    if (is_word(first[i])) ++words_above_numbers;
  }
  // With no second row to go by, a single word may be the label of a row to predict.
  if (numbers == 0 && choice.like != nullptr) return std::ranges::all_of(first, is_word);
  if (numbers == 0) return std::ranges::any_of(first, is_word);
  return 2 * words_above_numbers >= numbers || counts_from_zero(first);
}

void add_row(RawTable& table, const CsvRecord& record, bool may_lack_target) {
  const Columns& columns = table.columns;
  if (record.cells.size() != columns.count) {
    throw InputError(fmt::format("{}, line {}: the row has {} cells, but the first has {}",
                                 table.source, record.line, record.cells.size(), columns.count),
                     "Give every row the same columns, and put quotes round a cell with a comma");
  }
  const std::size_t row = table.rows();
  table.lines.push_back(record.line);
  const auto missing = [&](const std::string& column) {
    return InputError(table.place(row, column) + ": the value is missing",
                      "Fill it in, or remove the row");
  };
  for (const TableColumn& column : columns.features) {
    const std::string& cell = record.cells[column.index];
    const auto number = parse_number(cell);
    if (!number && is_missing(cell)) throw missing(column.name);
    if (!number) {
      throw InputError(fmt::format("{}: {} is not a finite number", table.place(row, column.name),
                                   in_quotes(cell)),
                       fmt::format("Write it as 12.5 is written; or, if the column holds words, "
                                   "use --ignore {0} or --target {0}",
                                   column.index + 1));
    }
    table.features.push_back(*number);
  }
  const bool known = columns.target && !is_missing(record.cells[columns.target->index]);
  if (columns.target && !known && !may_lack_target) throw missing(columns.target->name);
  table.targets.push_back(known ? record.cells[columns.target->index] : "");
}

}  // namespace

std::string RawTable::place(std::size_t row, std::string_view column) const {
  return fmt::format("{}, {} {}, column {}",
                     row + test_rows < rows() || test_rows == 0 ? source : test_source,
                     is_idx ? "entry" : "line", lines[row],
                     columns.named ? in_quotes(column) : std::string(column));
}

RawTable parse_csv_table(std::string_view text, const std::string& source,
                         const ColumnChoice& choice) {
  CsvReader reader(text, source);
  CsvRecord first;
  CsvRecord record;
  if (!reader.next(first)) {
    throw InputError(source + " is empty", "Give a CSV file with one row for each example");
  }
  if (first.cells.size() < 2 && (choice.like == nullptr || choice.like->features.size() > 1)) {
    throw InputError(fmt::format("{}, line {}: {} is a single cell", source, first.line,
                                 in_quotes(first.cells[0])),
                     "Separate the features and the target with commas, not with semicolons, tabs "
                     "or spaces, and put no title or comment above the table");
  }
  bool more = reader.next(record);
  const bool named = is_header(first.cells, record.cells, choice);
  RawTable table{.source = source, .columns = choose_columns(first.cells, named, choice, source)};
  if (!named) add_row(table, first, choice.may_lack_target);
  for (; more; more = reader.next(record)) {
    // Passing over it would shift every later answer by a row.
    if (choice.may_lack_target && record.empty_row_above.cells == first.cells.size() &&
        table.rows() > 0) {
      throw InputError(
          fmt::format("{}, line {}: the row is empty", source, record.empty_row_above.line),
          "Fill it in, or remove it");
    }
    add_row(table, record, choice.may_lack_target);
  }
  if (table.rows() == 0) {
    throw InputError(source + " has a header but no rows", "Add one row for each example");
  }
  if (!named && choice.like == nullptr) refuse_unnoticed_header(table);
  return table;
}

}  // namespace shoal
