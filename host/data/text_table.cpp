#include "data/formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/wording.hpp"
#include "data/examine.hpp"
#include "data/survey.hpp"
#include "data/table_body.hpp"
#include "data/table_builder.hpp"
#include "data/targets.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

// How a column's cells are read, as its first rows or the training table show.
struct CellRule {
  Content content = Content::kUnknown;
  std::string unit;
};

struct CellRules {
  std::vector<CellRule> features;
  CellRule target;
  std::optional<DecimalMark> mark;
};

std::string unit_in_training(const Columns& like, const TableColumn& column) {
  const auto found = like.reading.units.find(column.index);
  return found == like.reading.units.end() ? "" : found->second;
}

CellRule rule_of_feature(const Survey& survey, const TableColumn& column, std::size_t feature,
                         const Columns* like) {
  if (column.content == Content::kUnknown) {
    return {survey.content, survey.content == Content::kNumbers ? survey.unit : ""};
  }
  if (column.is_text() || like == nullptr) return {};
  const std::string unit = unit_in_training(*like, like->features[feature]);
  return {Content::kNumbers, unit.empty() && is_currency(survey.unit) ? survey.unit : unit};
}

// A few values such as "36 months" are labels, and keep their spelling.
CellRule rule_of_target(const Survey& survey, const Columns* like) {
  const bool numbers = survey.content == Content::kNumbers;
  if (like != nullptr && like->target)
    return {survey.content, unit_in_training(*like, *like->target)};
  const bool quantity =
      is_currency(survey.unit) || survey.unit == "%" || survey.distinct > kMostLikelyClasses;
  return {numbers && !quantity && !survey.unit.empty() ? Content::kWords : survey.content,
          numbers && quantity ? survey.unit : ""};
}

// The decimal mark is the one that most of the first numbers show, if any shows one.
CellRules find_rules(const std::vector<CsvRecord>& rows, const Columns& columns,
                     const ColumnChoice& choice) {
  std::size_t points = 0;
  std::size_t commas = 0;
  std::vector<std::string> cells(rows.size());
  const auto survey = [&](const TableColumn& column) {
    if (column.is_text()) return Survey{};
    std::ranges::transform(rows, cells.begin(),
                           [&](const CsvRecord& row) { return row.cells[column.index]; });
    Survey found = survey_cells(cells);
    if (found.content != Content::kNumbers) return found;
    for (const std::string& cell : cells) {
      const auto mark =
          mark_shown_by(found.unit.empty() ? cell : amount_of(cell).value_or(Amount{}).number);
      if (mark) ++(mark == DecimalMark::kPoint ? points : commas);
    }
    return found;
  };
  CellRules rules{.mark = choice.dialect.decimal};
  for (const TableColumn& column : columns.features) {
    rules.features.push_back(
        rule_of_feature(survey(column), column, rules.features.size(), choice.like));
  }
  if (columns.target) rules.target = rule_of_target(survey(*columns.target), choice.like);
  if (!rules.mark && points + commas > 0) {
    rules.mark = points >= commas ? DecimalMark::kPoint : DecimalMark::kComma;
  }
  return rules;
}

// As numbers, the codes 0117 and 117 would be one.
void doubt_padded_codes(const std::vector<CsvRecord>& rows, const CellRules& rules,
                        RawTable& table) {
  for (std::size_t i = 0; i < rules.features.size(); ++i) {
    TableColumn& column = table.columns.features[i];
    if (rules.features[i].content != Content::kNumbers) continue;
    std::map<std::string_view, std::string_view> padded;  // by their digits without the zeros
    for (const CsvRecord& row : rows) {
      const std::string_view cell = row.cells[column.index];
      const std::size_t zeros = cell.find_first_not_of('0');
      const bool whole =
          zeros > 0 && cell.find_first_not_of("0123456789") == std::string_view::npos;
      if (whole && zeros != std::string_view::npos) padded.try_emplace(cell.substr(zeros), cell);
    }
    const auto bare = std::ranges::find_if(
        rows, [&](const CsvRecord& row) { return padded.contains(row.cells[column.index]); });
    if (bare == rows.end()) continue;
    const std::string& cell = bare->cells[column.index];
    column.doubt = std::make_shared<const InputError>(
        fmt::format("{}, line {}, column {}: {} and {} may be two codes, or one number",
                    table.source, bare->line, table.shown(column.name), in_quotes(cell),
                    in_quotes(padded.at(cell))),
        fmt::format("Say --categorical {} for codes, or --spellings merge for numbers",
                    column.index + 1));
  }
}

bool has_mark(std::string_view cell) {
  return std::ranges::any_of(cell, [](char one) { return one == '.' || one == ','; });
}

// With a decimal point and no other marks. The zeros of a code such as 3,10 stay.
std::string respelt(std::string_view cell, double value) {
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  return parse_number(text) == value ? text : fmt::format("{}", value);
}

// Turns each record's cells into a row's values.
class RowReader {
 public:
  RowReader(TableBuilder& builder, const ColumnChoice& choice, Separator separator, CellRules rules)
      : builder_(&builder), choice_(&choice), separator_(separator), rules_(std::move(rules)) {
    auto& features = builder.table().columns.features;
    for (std::size_t i = 0; i < features.size(); ++i) {
      const CellRule& rule = rules_.features[i];
      if (rule.content == Content::kMixed) features[i].content = Content::kMixed;
      const bool bare = rule.content == Content::kNumbers && rule.unit.empty();
      bare_numbers_.push_back(bare ? features[i].index : kOtherwise);
    }
  }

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
    const bool labelled = columns.target && has_label(record, columns.target->index);
    if (columns.target && !labelled && !choice_->may_lack_target)
      return builder_->skip_row(record.line);
    row_ = builder_->add_row(record.line);
    // Nearly all the time goes here, on bare numbers.
    for (std::size_t i = 0; const std::size_t index : bare_numbers_) {
      const double value = index == kOtherwise ? NAN : undoubted_number(record.cells[index]);
      if (std::isnan(value)) {
        add_feature(record, i++);
      } else {
        builder_->set_number(row_, i++, value);
      }
    }
    for (std::size_t i = 0; i < columns.keys.size(); ++i) {
      builder_->set_key(row_, i, record.cells[columns.keys[i].index]);
    }
    if (labelled) table.targets[row_] = label(record, *columns.target);
  }

  // Notes in the table what new rows must be read by.
  void finish() const {
    RawTable& table = builder_->table();
    Reading& reading = table.columns.reading;
    reading.dialect.separator = separator_;
    reading.dialect.decimal = rules_.mark;
    for (std::size_t i = 0; i < rules_.features.size(); ++i) {
      const std::string& unit = rules_.features[i].unit;
      if (!unit.empty()) reading.units[table.columns.features[i].index] = unit;
    }
    if (table.columns.target && !rules_.target.unit.empty()) {
      reading.units[table.columns.target->index] = rules_.target.unit;
    }
  }

 private:
  static constexpr std::size_t kOtherwise = SIZE_MAX;

  // Among words, a quoted "NA" is North America, and not R's mark for a missing value.
  [[nodiscard]] bool has_label(const RecordView& record, std::size_t index) const {
    const std::string_view cell = record.cells[index];
    if (!is_missing(cell)) return true;
    const bool words = rules_.target.content != Content::kNumbers;
    return words && record.is_quoted(index) && (folded(cell) == "na" || folded(cell) == "null");
  }

  std::string label(const RecordView& record, const TableColumn& column) {
    const std::string_view cell = record.cells[column.index];
    const bool amounts = !rules_.target.unit.empty();
    const bool word = rules_.target.content == Content::kWords && cell.front() >= 'A';
    const bool digits =
        std::ranges::all_of(cell, [](char one) { return one >= '0' && one <= '9'; });
    if (!amounts && (word || digits))
      return std::string(word ? record.verbatim(column.index) : cell);
    const double value = amounts ? amount(cell, column, rules_.target.unit) : number(cell, column);
    if (std::isnan(value)) return std::string(record.verbatim(column.index));
    return respelt(cell, value);
  }

  void add_feature(const RecordView& record, std::size_t feature) {
    TableColumn& column = builder_->table().columns.features[feature];
    const CellRule& rule = rules_.features[feature];
    const std::string_view cell = record.cells[column.index];
    if (rule.content == Content::kWords && is_written_number(cell))
      column.content = Content::kMixed;
    const double value = rule.unit.empty() ? number(cell, column) : amount(cell, column, rule.unit);
    if (!std::isnan(value)) {
      if (column.takes_any_cell()) return builder_->set_word(row_, feature, respelt(cell, value));
      return builder_->set_number(row_, feature, value);
    }
    if (is_missing(cell)) return;
    if (rule.content == Content::kNumbers) {
      if (stands_for_no_number(cell)) return;
      const double other = amount(cell, column, rule.unit);
      if (!std::isnan(other)) return builder_->set_number(row_, feature, other);
    }
    builder_->set_word(row_, feature, record.verbatim(column.index));
  }

  [[nodiscard]] double undoubted_number(std::string_view cell) const {
    if (rules_.mark) return written_number(cell, *rules_.mark);
    return has_mark(cell) ? NAN : written_number(cell, DecimalMark::kPoint);
  }

  // NaN for a word or a missing value.
  double number(std::string_view cell, const TableColumn& column) {
    if (!rules_.mark && !column.takes_any_cell()) settle_mark(cell, column);
    const DecimalMark mark = rules_.mark.value_or(DecimalMark::kPoint);
    const double value = written_number(cell, mark);
    if (std::isnan(value) && !column.takes_any_cell() && is_written_number(cell))
      refuse_mark(cell, column, mark);
    return value;
  }

  double amount(std::string_view cell, const TableColumn& column, const std::string& unit) {
    const auto found = amount_of(cell);
    if (!found) return NAN;
    if (found->is_in(unit)) return number(found->number, column) / (unit == "%" ? 100 : 1);
    throw InputError(
        fmt::format("{}: {} stands among numbers {}", builder_->table().place(row_, column.name),
                    in_quotes(cell), unit.empty() ? "without a unit" : "in " + in_quotes(unit)),
        choice_->like != nullptr
            ? "Write the column as the training table does"
            : fmt::format("Give them all one unit, or use --categorical {0} or --ignore {0}",
                          column.index + 1));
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

  // For a number such as 1.234, in a file that has shown no mark.
  [[nodiscard]] std::optional<DecimalMark> presumed_mark(std::string_view cell) const {
    if (choice_->like != nullptr) {
      const Dialect& trained = choice_->like->reading.dialect;
      if (trained.decimal && trained.separator == separator_) return trained.decimal;
      if (trained.decimal == DecimalMark::kComma) return std::nullopt;
    }
    // Programs that write 1.234 for a thousand and more separate their cells otherwise.
    if (separator_ == Separator::kSemicolon || separator_ == Separator::kTab) return std::nullopt;
    return parse_number(cell) ? std::optional(DecimalMark::kPoint) : std::nullopt;
  }

  void settle_mark(std::string_view cell, const TableColumn& column) {
    if (!has_mark(cell) || !is_written_number(cell)) return;
    rules_.mark = mark_shown_by(cell);
    if (!rules_.mark) rules_.mark = presumed_mark(cell);
    if (rules_.mark) return;
    throw InputError(
        fmt::format("{}: {} may mean {} or {}", builder_->table().place(row_, column.name),
                    in_quotes(cell), written_number(cell, DecimalMark::kPoint),
                    written_number(cell, DecimalMark::kComma)),
        "Say --decimal point for the first, or --decimal comma for the second");
  }

  TableBuilder* builder_;
  const ColumnChoice* choice_;
  Separator separator_;
  CellRules rules_;
  std::vector<std::size_t> bare_numbers_;  // by feature, its column's index or kOtherwise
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

// The sound ones among the first rows.
std::vector<CsvRecord> first_rows_of(Lines sample, Separator separator, const Layout& layout,
                                     std::span<const CsvRecord> records,
                                     const ColumnChoice& choice) {
  std::vector<CsvRecord> rows;
  for_each_row(sample, separator, layout, records, choice, [&](const RecordView& row) {
    if (row.fault.empty() && row.cells.size() >= layout.width && row.filled() <= layout.width) {
      rows.push_back(row.as<std::string>());
    }
  });
  return rows;
}

std::string describe(const Reading& reading, Separator separator, const Layout& layout,
                     std::size_t passed_over) {
  const Dialect& dialect = reading.dialect;
  std::string text = dialect.encoding.empty() ? "" : dialect.encoding + ", ";
  text += fmt::format("{}-separated, {}", name_of(separator),
                      dialect.decimal == DecimalMark::kComma ? "decimal commas, " : "");
  text += layout.names.empty() ? "no header" : fmt::format("header on line {}", layout.header_line);
  for (const auto& [index, unit] : reading.units) {
    text += fmt::format(", column {} in {}", index + 1, in_quotes(unit));
  }
  if (passed_over == 0) return text;
  return fmt::format("{}, {} of titles or comments passed over", text,
                     counted(passed_over, "line"));
}

}  // namespace

std::string encoding_for(InputFile& file, const ColumnChoice& choice) {
  constexpr std::size_t kJudgedBytes = std::size_t{1} << 20U;
  if (!choice.dialect.encoding.empty() || choice.like == nullptr) return choice.dialect.encoding;
  const std::string& trained = choice.like->reading.dialect.encoding;
  if (trained.empty() || folded(trained).starts_with("utf")) return trained;
  std::string_view start = file.peek(kJudgedBytes);
  start = start.substr(0, start.rfind('\n'));
  const bool ascii = std::ranges::all_of(start, [](unsigned char byte) { return byte < 0x80U; });
  if (ascii || !is_utf8(start) || start.starts_with("\uFEFF")) return trained;
  throw InputError(
      fmt::format("{} may be UTF-8, and the training file was {}", file.path(), trained),
      "Say --encoding utf-8 or --encoding " + trained);
}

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
  const auto start = first_rows_of(sample, separator, layout, records, choice);
  const CellRules rules = find_rules(start, columns, choice);
  if (choice.like == nullptr && choice.spellings != Spellings::kMerge)
    doubt_padded_codes(start, rules, builder.table());
  RowReader rows(builder, choice, separator, rules);
  PassedOver passed = for_each_row(lines, separator, layout, records, choice,
                                   [&](const RecordView& record) { rows.add(record); });
  if (const std::size_t line = builder.drop_row_of_sums(); line > 0) passed.footer_line = line;
  rows.finish();

  RawTable table = builder.finish();
  if (table.rows() == 0) {
    throw InputError(source + " has a header but no rows", "Add one row for each example");
  }
  if (!named && choice.like == nullptr && !choice.dialect.header) refuse_unnoticed_header(table);
  table.columns.reading.dialect.encoding = lines.given_encoding();
  table.format = describe(table.columns.reading, separator, layout, passed_over + passed.lines);
  if (passed.footer_line == 0) return table;
  table.findings.push_back(
      {"footer",
       fmt::format("{}: what stands from line {} on is taken for totals or notes, and left "
                   "out. If it is a row, move it up.",
                   source, passed.footer_line)});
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
