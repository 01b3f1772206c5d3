#include "data/table_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

// As "$1,200", "45 %" and "12.5 kg" are, but not "P17" or "10-19".
bool is_number_with_unit(std::string_view word) {
  constexpr std::string_view kNumerals = "0123456789";
  const std::size_t first = word.find_first_of(kNumerals);
  if (first == std::string_view::npos) return false;
  return word.find_first_of("abcdefghijklmnopqrstuvwxyz#") > first &&
         is_written_number(word.substr(first, word.find_last_of(kNumerals) + 1 - first));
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
  if (!is_missing(cell)) table_.key_cells[key][row] = cell;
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
  if (column.content == Content::kCategorical) {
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
  std::string key = folded(word);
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
  // Letter case is mostly a slip, but in a genotype it is the point.
  const std::string& first = seen.spellings[entry->second];
  if (first != word && !first.empty() && !std::exchange(seen.respelt, true)) {
    column.findings.push_back(
        {"spelling",
         fmt::format("{}: {} is read as {}. If they differ, rename one.",
                     table_.place(row, column.name), in_quotes(word), in_quotes(first))});
  }
  if (column.words.size() > kMostWordsInColumn) {
    throw InputError(fmt::format("{}: the column has more than {} different words",
                                 table_.place(row, column.name), kMostWordsInColumn),
                     fmt::format("Leave it out with --ignore {}", column.index + 1));
  }
  cell(row, feature) = static_cast<float>(entry->second);
}

// As categories, such values would lose their order. A few may well be meant so.
void TableBuilder::refuse_quantities(std::size_t feature) const {
  constexpr std::size_t kFewestQuantities = 11;
  const TableColumn& column = table_.columns.features[feature];
  if (column.content != Content::kWords || choice_->like != nullptr) return;
  const std::size_t quantities = std::ranges::count_if(column.words, is_number_with_unit);
  if (quantities < kFewestQuantities || 10 * quantities < 9 * column.words.size()) return;
  throw InputError(
      fmt::format("{}: {} and the values below it look like numbers with a unit or a sign",
                  table_.place(seen_[feature].first_row, column.name),
                  in_quotes(seen_[feature].spellings.front())),
      fmt::format("Write them as 12.5 is written, or use --categorical {0} or --ignore {0}",
                  column.index + 1));
}

RawTable TableBuilder::finish() {
  constexpr double kNarrowest = 1e-4;  // about a thousand steps of float32
  for (std::size_t i = 0; i < seen_.size(); ++i) {
    refuse_quantities(i);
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
