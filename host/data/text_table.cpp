#include "data/formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "data/examine.hpp"
#include "data/layout.hpp"
#include "data/table_builder.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

// The mark that most of the first numbers show, if any shows one.
std::optional<DecimalMark> find_decimal_mark(const std::vector<CsvRecord>& records,
                                             const Layout& layout, const Columns& columns) {
  std::size_t points = 0;
  std::size_t commas = 0;
  for (const CsvRecord& record : records) {
    if (record.line < layout.first_line || is_comment(record, layout.width)) continue;
    const auto vote = [&](const TableColumn& column) {
      if (column.is_text() || column.index >= record.cells.size()) return;
      const auto mark = mark_shown_by(record.cells[column.index]);
      if (mark) ++(mark == DecimalMark::kPoint ? points : commas);
    };
    std::ranges::for_each(columns.features, vote);
    if (columns.target) vote(*columns.target);
  }
  if (points + commas == 0) return std::nullopt;
  return points >= commas ? DecimalMark::kPoint : DecimalMark::kComma;
}

// Turns each record's cells into a row's values.
class RowReader {
 public:
  RowReader(TableBuilder& builder, const ColumnChoice& choice, Separator separator,
            std::optional<DecimalMark> mark)
      : builder_(&builder), choice_(&choice), separator_(separator), mark_(mark) {}

  void add(const RecordView& record) {
    RawTable& table = builder_->table();
    const Columns& columns = table.columns;
    require_sound_quotes(record.fault, table.source, record.line);
    if (record.cells.size() < columns.count || record.filled() > columns.count) {
      throw InputError(
          fmt::format("{}, line {}: the row has {} cells, but the table has {} columns",
                      table.source, record.line, record.cells.size(), columns.count),
          fmt::format("Give every row the same columns, and put quotes round a cell with a {}; "
                      "--separator and --header change how the file is read",
                      name_of(separator_)));
    }
    row_ = builder_->add_row(record.line);
    for (std::size_t i = 0; i < columns.features.size(); ++i) {
      const std::string_view cell = record.cells[columns.features[i].index];
      if (const double value = number(cell, columns.features[i]); !std::isnan(value)) {
        builder_->set_number(row_, i, value);
      } else if (!is_missing(cell)) {
        builder_->set_word(row_, i, cell);
      }
    }
    for (std::size_t i = 0; i < columns.keys.size(); ++i) {
      builder_->set_key(row_, i, record.cells[columns.keys[i].index]);
    }
    if (!columns.target) return;
    const std::string_view label = record.cells[columns.target->index];
    const double value = number(label, *columns.target);
    const bool respell = !std::isnan(value) && value != parse_number(label);
    set_target(table, row_, respell ? fmt::format("{}", value) : label, *choice_);
  }

  [[nodiscard]] bool has_decimal_commas() const { return mark_ == DecimalMark::kComma; }

 private:
  // NaN for a word or a missing value.
  double number(std::string_view cell, const TableColumn& column) {
    if (!mark_ && column.content != Content::kCategorical) settle_mark(cell, column);
    const DecimalMark mark = mark_.value_or(DecimalMark::kPoint);
    const double value = written_number(cell, mark);
    if (std::isnan(value) && column.content != Content::kCategorical && is_written_number(cell))
      refuse_mark(cell, column, mark);
    return value;
  }

  [[noreturn]] void refuse_mark(std::string_view cell, const TableColumn& column,
                                DecimalMark mark) const {
    const bool point = mark == DecimalMark::kPoint;
    throw InputError(fmt::format("{}: {} has a decimal {}, and the table is read with decimal {}s",
                                 builder_->table().place(row_, column.name), in_quotes(cell),
                                 point ? "comma" : "point", point ? "point" : "comma"),
                     fmt::format("Write all numbers one way, or use --decimal, or --categorical {}",
                                 column.index + 1));
  }

  void settle_mark(std::string_view cell, const TableColumn& column) {
    const auto is_mark = [](char character) { return character == '.' || character == ','; };
    if (std::ranges::none_of(cell, is_mark) || !is_written_number(cell)) return;
    mark_ = mark_shown_by(cell);
    // Programs that write 1.234 for a thousand and more separate their cells otherwise.
    const bool plain_file = separator_ != Separator::kSemicolon && separator_ != Separator::kTab;
    if (!mark_ && plain_file && parse_number(cell)) mark_ = DecimalMark::kPoint;
    if (mark_) return;
    throw InputError(
        fmt::format("{}: {} may mean {} or {}", builder_->table().place(row_, column.name),
                    in_quotes(cell), written_number(cell, DecimalMark::kPoint),
                    written_number(cell, DecimalMark::kComma)),
        "Say --decimal point for the first, or --decimal comma for the second");
  }

  TableBuilder* builder_;
  const ColumnChoice* choice_;
  Separator separator_;
  std::optional<DecimalMark> mark_;
  std::size_t row_ = 0;
};

// Features with numbers for names, such as wavelengths, leave only the target's name to go by.
void refuse_unnoticed_header(const RawTable& table) {
  constexpr std::size_t kRowsToJudgeBy = 8;
  const std::string& first = table.targets.front();
  if (table.rows() < kRowsToJudgeBy || !is_word(first)) return;
  const std::string key = folded(first);
  const auto is_first = [&](const std::string& label) { return folded(label) == key; };
  if (std::any_of(table.targets.begin() + 1, table.targets.end(), is_first)) return;
  throw InputError(fmt::format("{}: {} stands only there, so the line may be a header",
                               table.place(0, table.target_name()), in_quotes(first)),
                   fmt::format("Say --header {} or --header none", table.lines.front()));
}

void require_several_columns(const Layout& layout, const std::vector<CsvRecord>& records,
                             const ColumnChoice& choice, const std::string& source) {
  if (layout.width > 1 || (choice.like != nullptr && choice.like->features.size() == 1)) return;
  const CsvRecord& first = records.front();
  require_sound_quotes(first.fault, source, first.line);
  throw InputError(fmt::format("{}, line {}: {} is a single cell", source, first.line,
                               in_quotes(first.cells.front())),
                   "Separate the features and the target with commas, semicolons, tabs or spaces");
}

bool repeats_header(const RecordView& record, const Layout& layout) {
  const auto& names = layout.names;
  return !names.empty() && record.cells.size() >= names.size() &&
         std::equal(names.begin(), names.end(), record.cells.begin()) &&
         std::ranges::any_of(names, is_word);
}

// Returns how many lines with text in them it passed over.
std::size_t read_rows(Lines& lines, Separator separator, const Layout& layout,
                      const ColumnChoice& choice, RowReader& rows) {
  RecordReader reader(lines, character_of(separator));
  std::size_t passed_over = 0;
  std::size_t empty_row = 0;  // its line
  for (RecordView record; reader.next(record);) {
    if (record.line == layout.header_line) continue;
    const bool above = record.line < layout.first_line;
    if (record.filled() == 0 && record.fault.empty()) {
      const bool among_rows =
          record.line > layout.first_line && record.cells.size() >= layout.width;
      if (among_rows && empty_row == 0) empty_row = record.line;
    } else if (above || is_comment(record, layout.width)) {
      ++passed_over;
    } else if (choice.may_lack_target && empty_row > 0) {
      // Passing over it would shift every later answer by a row.
      throw InputError(fmt::format("{}, line {}: the row is empty", lines.source(), empty_row),
                       "Write NA in its cells, or remove it");
    } else if (repeats_header(record, layout)) {
      throw InputError(
          fmt::format("{}, line {}: the header stands here again", lines.source(), record.line),
          "Remove the line");
    } else {
      rows.add(record);
    }
  }
  return passed_over;
}

std::string describe(Separator separator, bool decimal_commas, const Layout& layout,
                     std::size_t passed_over) {
  std::string text =
      fmt::format("{}-separated, {}", name_of(separator), decimal_commas ? "decimal commas, " : "");
  text += layout.names.empty() ? "no header" : fmt::format("header on line {}", layout.header_line);
  if (passed_over == 0) return text;
  return fmt::format("{}, {} line{} of titles or comments passed over", text, passed_over,
                     passed_over == 1 ? "" : "s");
}

}  // namespace

RawTable read_text_table(Lines& lines, const ColumnChoice& choice) {
  const std::string& source = lines.source();
  std::size_t passed_over = 0;
  for (std::string_view line;
       lines.number() + 1 < choice.dialect.header.value_or(0) && lines.next(line);) {
    if (!trimmed(line).empty()) ++passed_over;
  }
  const Lines sample = lines.sample();
  const Separator separator = find_separator(sample, choice);
  const auto records = records_of(sample, separator);
  const Layout layout = find_layout(records, choice, source);
  require_several_columns(layout, records, choice, source);

  const bool named = !layout.names.empty();
  const Columns columns = choose_columns(
      named ? layout.names : std::vector<std::string>(layout.width), named, choice, source);
  TableBuilder builder({.source = source, .columns = columns}, choice);
  const auto given_mark = choice.dialect.decimal;
  RowReader rows(builder, choice, separator,
                 given_mark ? given_mark : find_decimal_mark(records, layout, columns));
  passed_over += read_rows(lines, separator, layout, choice, rows);

  RawTable table = builder.finish();
  if (table.rows() == 0) {
    throw InputError(source + " has a header but no rows", "Add one row for each example");
  }
  if (!named && choice.like == nullptr && !choice.dialect.header) refuse_unnoticed_header(table);
  table.format = describe(separator, rows.has_decimal_commas(), layout, passed_over);
  return table;
}

RawTable parse_csv_table(std::string_view text, const std::string& source,
                         const ColumnChoice& choice) {
  InputFile file = InputFile::in_memory(source, text);
  Lines lines(file);
  RawTable table = read_text_table(lines, choice);
  examine(table, choice);
  return table;
}

}  // namespace shoal
