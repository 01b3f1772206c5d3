#include "data/table_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/wording.hpp"
#include "data/survey.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

// Whether `last` is the sum of the values before it, and larger than each.
template <class Value>
bool is_sum_of_others(std::size_t last, const Value& value) {
  constexpr double kRounding = 1e-4;
  const double total = value(last);
  double sum = 0;
  for (std::size_t row = 0; row < last; ++row) {
    const double one = value(row);
    if (std::abs(one) >= std::abs(total)) return false;
    sum += std::isnan(one) ? 0 : one;
  }
  return std::abs(sum - total) < kRounding * std::abs(total);
}

}  // namespace

bool fits_limits(double rows, double columns, const ColumnChoice& choice) {
  return rows <= kMostRows && columns <= kMostColumns &&
         rows * columns <= static_cast<double>(choice.most_values);
}

void require_within_limits(double rows, double columns, const ColumnChoice& choice,
                           const std::string& place) {
  if (fits_limits(rows, columns, choice)) return;
  throw InputError(fmt::format("{}: {:.0f} rows of {:.0f} columns are too many. The limits are {} "
                               "rows, {} columns and {} values",
                               place, rows, columns, kMostRows, kMostColumns, choice.most_values),
                   "Give a random subset of the rows, or fewer columns");
}

void set_target(RawTable& table, std::size_t row, std::string_view label,
                const ColumnChoice& choice) {
  if (!is_missing(label)) {
    table.targets[row] = label;
  } else if (!choice.may_lack_target) {
    throw InputError(table.place(row, table.target_name()) + ": the value is missing",
                     "Fill it in, or remove the row: a target cannot be guessed");
  }
}

TableBuilder::TableBuilder(RawTable table, const ColumnChoice& choice)
    : table_(std::move(table)), choice_(&choice), seen_(table_.columns.features.size()) {
  table_.key_cells.resize(table_.columns.keys.size());
  for (std::size_t i = 0; i < seen_.size(); ++i) {
    const auto& words = table_.columns.features[i].words;
    seen_[i].spellings.resize(words.size());
    for (std::uint32_t code = 0; code < words.size(); ++code) seen_[i].codes[words[code]] = code;
    // Results of 0.1.0 kept single quotes in their categories.
    for (std::uint32_t code = 0; code < words.size(); ++code) {
      const std::string_view bare = without_single_quotes(words[code]);
      if (bare != words[code])
        seen_[i].codes.try_emplace(category_key(bare, choice.spelling_rule()), code);
    }
  }
}

std::size_t TableBuilder::add_row(std::size_t line, float value) {
  const auto rows = static_cast<double>(table_.rows() + 1);
  const auto columns = static_cast<double>(seen_.size());
  if (!fits_limits(rows, columns, *choice_)) {
    require_within_limits(rows, columns, *choice_,
                          fmt::format("{}, {} {}", table_.source, table_.row_noun, line));
  }
  table_.features.resize(table_.features.size() + seen_.size(), value);
  table_.targets.emplace_back();
  for (auto& cells : table_.key_cells) cells.emplace_back();
  table_.lines.push_back(line);
  return table_.rows() - 1;
}

void TableBuilder::set_key(std::size_t row, std::size_t key, std::string_view cell) {
  table_.key_cells[key][row] = cell;
}

void TableBuilder::refuse_word(std::size_t feature, std::string_view word, std::size_t word_row,
                               std::size_t number_row) const {
  const TableColumn& column = table_.columns.features[feature];
  const std::string fault = fmt::format("{}: {} is not a finite number",
                                        table_.place(word_row, column.name), in_quotes(word));
  if (choice_->like != nullptr) {
    throw InputError(fault + ", and the column holds numbers",
                     "Write it as 12.5 is written, or leave the cell empty");
  }
  std::string remedy = fmt::format(
      "Write it as 12.5 is written, or leave the cell empty; or, if the column holds categories, "
      "use --categorical {0}, --ignore {0} or --target {0}",
      column.index + 1);
  if (word_row == 0) {
    remedy += fmt::format(
        ". If that line names the columns, say --header {}; if it gives their units, remove it",
        table_.lines.front());
  }
  throw InputError(fmt::format("{}, and line {} has one there", fault, table_.lines[number_row]),
                   remedy);
}

void TableBuilder::set_unusual_number(std::size_t row, std::size_t feature, double value) {
  TableColumn& column = table_.columns.features[feature];
  Seen& seen = seen_[feature];
  if (std::isnan(value)) {
    cell(row, feature) = kMissing;
    return;
  }
  if (column.takes_any_cell()) {
    return set_word(row, feature, fmt::format("{}", value + 0.0));  // the sum turns -0 into 0
  }
  if (column.content == Content::kWords) {
    if (choice_->like == nullptr) refuse_word(feature, seen.spellings.front(), seen.first_row, row);
    throw InputError(fmt::format("{}: {} is a number, and the column holds words",
                                 table_.place(row, column.name), value),
                     "Correct it, or train with --categorical for that column");
  }
  if (std::abs(value) > std::numeric_limits<float>::max()) {
    throw InputError(fmt::format("{}: {} is not a finite number in float32",
                                 table_.place(row, column.name), value),
                     "Correct the value, or rescale the column");
  }
  if (std::exchange(column.content, Content::kNumbers) == Content::kUnknown) seen.first_row = row;
  seen.note(value);
  const float rounded = cell(row, feature) = static_cast<float>(value);
  if (std::abs(value) < kLargeNumber || rounded == value) return;
  table_.remainders.resize(seen_.size());
  auto& remainders = table_.remainders[feature];
  remainders.resize(std::max(remainders.size(), row + 1));
  remainders[row] = static_cast<float>(value - rounded);
}

void TableBuilder::set_word(std::size_t row, std::size_t feature, std::string_view word) {
  TableColumn& column = table_.columns.features[feature];
  Seen& seen = seen_[feature];
  std::string key = category_key(word, choice_->spelling_rule());
  if (key.empty()) return;  // it had only spaces of other kinds
  if (column.content == Content::kNumbers) refuse_word(feature, word, row, seen.first_row);
  if (column.content == Content::kUnknown) {
    column.content = Content::kWords;
    seen.first_row = row;
  }
  const auto [entry, is_new] = seen.codes.try_emplace(std::move(key), column.words.size());
  if (is_new) {
    column.words.push_back(entry->first);
    seen.spellings.emplace_back(word);
  }
  const std::string& first = seen.spellings[entry->second];
  if (first != word && !first.empty() && !column.doubt) {
    if (choice_->like == nullptr && !choice_->spellings && may_differ(word, first)) {
      column.doubt = std::make_shared<const InputError>(
          doubtful_spellings(table_.place(row, column.name), word, first));
    } else if (!std::exchange(seen.respelt, true)) {
      column.findings.push_back(merged_spellings(table_.place(row, column.name), word, first));
    }
  }
  if (column.words.size() > kMostWordsInColumn) {
    throw InputError(fmt::format("{}: the column has more than {} different words",
                                 table_.place(row, column.name), kMostWordsInColumn),
                     fmt::format("Leave it out with --ignore {}", column.index + 1));
  }
  cell(row, feature) = static_cast<float>(entry->second);
}

// As categories, such values would lose their order. A few may well be meant so, and ids end in
// letters of all kinds.
void TableBuilder::refuse_quantities(std::size_t feature) const {
  constexpr std::size_t kFewestQuantities = 11;
  constexpr std::size_t kMostUnits = 5;
  const TableColumn& column = table_.columns.features[feature];
  if (column.content == Content::kCategorical || choice_->like != nullptr) return;
  std::map<std::string, std::string_view> units;  // each with its first cell
  std::size_t quantities = 0;
  std::size_t others = 0;
  for (const std::string& word : seen_[feature].spellings) {
    const auto amount = amount_of(word);
    if (amount) units.try_emplace(amount->unit, word);
    if (!amount || !amount->unit.empty()) ++(amount ? quantities : others);
  }
  if (quantities < kFewestQuantities || quantities < 9 * others || units.size() > kMostUnits)
    return;
  std::vector<std::string> examples;
  examples.reserve(units.size());
  for (const auto& [unit, word] : units) examples.emplace_back(word);
  throw InputError(
      fmt::format("{}: column {} has amounts such as {}, but not in one unit throughout",
                  table_.source, table_.shown(column.name), quoted_list(examples)),
      fmt::format("Give them all one unit, or use --categorical {0} or --ignore {0}",
                  column.index + 1));
}

std::size_t TableBuilder::drop_row_of_sums() {
  constexpr std::size_t kFewestRows = 8;
  if (table_.rows() < kFewestRows) return 0;
  const std::size_t last = table_.rows() - 1;
  const auto target = [&](std::size_t row) {
    return parse_number(table_.targets[row]).value_or(NAN);
  };
  if (!is_sum_of_others(last, target)) return 0;
  bool summed = false;
  for (std::size_t i = 0; i < seen_.size() && !summed; ++i) {
    summed = !table_.columns.features[i].is_text() &&
             is_sum_of_others(last, [&](std::size_t row) { return table_.feature(row, i); });
  }
  if (!summed) return 0;
  const std::size_t line = table_.lines.back();
  table_.features.resize(last * seen_.size());
  for (auto& remainders : table_.remainders) remainders.resize(std::min(remainders.size(), last));
  for (auto& cells : table_.key_cells) cells.pop_back();
  table_.targets.pop_back();
  table_.lines.pop_back();
  return line;
}

void TableBuilder::skip_row(std::size_t line) {
  if (table_.rows_without_target++ == 0) first_skipped_ = line;
}

void TableBuilder::note_skipped_rows() {
  if (table_.rows_without_target == 0) return;
  const std::string target = table_.shown(table_.target_name());
  if (table_.rows() == 0) {
    throw InputError(
        fmt::format("{}: the target, column {}, is missing in every row", table_.source, target),
        "Fill it in, or name another column with --target");
  }
  table_.findings.push_back(
      {"no_target",
       fmt::format("{}: column {} has no target in {}, first on {} {}. Such rows are left out. If "
                   "NA is a class there, put it in double quotes.",
                   table_.source, target, counted(table_.rows_without_target, "row"),
                   table_.row_noun, first_skipped_)});
}

RawTable TableBuilder::finish() {
  constexpr double kNarrowest = 1e-4;  // about a thousand steps of float32
  note_skipped_rows();
  for (std::size_t i = 0; i < seen_.size(); ++i) {
    refuse_quantities(i);
    TableColumn& column = table_.columns.features[i];
    if (column.content == Content::kMixed && choice_->like == nullptr &&
        std::ranges::any_of(column.words, is_written_number)) {
      column.findings.push_back(
          {"mixed",
           fmt::format("Column {} mixes words and numbers, so each value is a category. If "
                       "it is a quantity, replace its words or leave those cells empty.",
                       table_.shown(column.name))});
    }
    const Seen& seen = seen_[i];
    const double size =
        std::clamp<double>(std::abs(seen.highest), std::numeric_limits<float>::min(), kLargeNumber);
    const double range = seen.highest - seen.lowest;
    const bool blurred = seen.rounded && size < kLargeNumber && range < kNarrowest * size;
    if (!blurred || range <= 0 || choice_->like != nullptr) continue;
    table_.columns.features[i].findings.push_back(
        {"precision",
         fmt::format("The column {} runs only from {} to {}, and float32 blurs such small "
                     "differences. Subtract a "
                     "constant from it, or rescale it.",
                     table_.shown(table_.columns.features[i].name), seen.lowest, seen.highest)});
  }
  return std::move(table_);
}

}  // namespace shoal
