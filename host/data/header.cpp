// A first row is a header if it has words above numbers, if an option names one of its cells, or if
// its words do not recur in columns whose values repeat.
#include "data/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <vector>

#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

using Cells = std::vector<std::string>;

// Each is a number of columns.
struct Evidence {
  std::size_t numbers = 0;  // in the first record
  std::size_t words_above_numbers = 0;
  std::size_t recurring = 0;  // words of the first record that are also values
  std::size_t novel = 0;      // those that are not, although the column's values repeat
};

std::set<std::string_view> known_words(const ColumnChoice& choice) {
  std::set<std::string_view> known;
  if (choice.like == nullptr) return known;
  for (const TableColumn& column : choice.like->features) {
    known.insert(column.words.begin(), column.words.end());
  }
  return known;
}

Evidence weigh(std::span<const CsvRecord> records, const ColumnChoice& choice) {
  const Cells& first = records.front().cells;
  const auto known = known_words(choice);
  Evidence evidence;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (is_written_number(first[i])) ++evidence.numbers;
    if (!is_word(first[i])) continue;
    std::size_t numbers = 0;
    std::size_t words = 0;
    std::set<std::string> distinct;
    for (const CsvRecord& record : records.subspan(1)) {
      if (i >= record.cells.size() || is_missing(record.cells[i])) continue;
      const bool number = is_written_number(record.cells[i]);
      ++(number ? numbers : words);
      if (!number) distinct.insert(folded(record.cells[i]));
    }
    const std::string key = folded(first[i]);
    if (numbers > words) {
      ++evidence.words_above_numbers;
    } else if (distinct.contains(key) ||
               known.contains(category_key(first[i], choice.spelling_rule()))) {
      ++evidence.recurring;
    } else if (words > 0 && 2 * distinct.size() <= words) {
      ++evidence.novel;
    }
  }
  return evidence;
}

// The numbers among the cells, if they are whole and each is one more than the last.
std::vector<double> counting_numbers(const Cells& cells) {
  std::vector<double> numbers;
  for (const std::string& cell : cells) {
    const auto number = parse_number(cell);
    if (!number) continue;
    const bool whole = cell.find_first_not_of("0123456789") == std::string::npos;
    if (!whole || (!numbers.empty() && *number != numbers.back() + 1)) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

// Empty where it is in doubt.
std::optional<bool> judge_numbers(const Cells& first) {
  constexpr std::size_t kLongCount = 6;
  constexpr double kFirstYear = 1900;
  const auto counting = counting_numbers(first);
  if (counting.size() < 3) return false;
  // A data frame without names is saved so.
  if (counting.size() == first.size() && counting.size() > 3 && counting.front() == 0) return true;
  if (counting.size() >= kLongCount || counting.front() >= kFirstYear) return std::nullopt;
  return false;
}

// Under an empty cell, as a data frame's rows are.
bool has_numbered_rows(std::span<const CsvRecord> records) {
  constexpr std::size_t kRowsToJudgeBy = 4;
  if (records.size() <= kRowsToJudgeBy || !records.front().cells.front().empty()) return false;
  for (std::size_t row = 0; row < kRowsToJudgeBy; ++row) {
    if (records[row + 1].cells.front() != std::to_string(row)) return false;
  }
  return true;
}

std::optional<bool> judge(std::span<const CsvRecord> records, const ColumnChoice& choice) {
  const Cells& first = records.front().cells;
  if (has_numbered_rows(records)) return true;
  const Evidence seen = weigh(records, choice);
  if (seen.words_above_numbers > 0) {
    // A stray word in a row must be reported as one, and not cost the row in silence.
    const bool one_odd_word = seen.words_above_numbers == 1 && seen.novel < seen.recurring;
    return seen.words_above_numbers + seen.novel > seen.numbers && !one_odd_word;
  }
  if (seen.numbers > 0) return judge_numbers(first);
  if (seen.novel > 3 * seen.recurring) return true;
  if (seen.recurring > 3 * seen.novel) return false;
  if (std::ranges::none_of(first, is_word)) return false;
  if (records.size() == 1 && choice.like == nullptr) return true;
  return std::nullopt;
}

}  // namespace

bool has_expected_names(const CsvRecord& record, const ColumnChoice& choice) {
  std::set<std::string> present;
  for (const std::string& cell : record.cells) present.insert(name_key(cell));
  const auto has = [&](const std::string& name) { return present.contains(name_key(name)); };
  if (choice.like != nullptr) {
    return choice.like->named &&
           std::ranges::all_of(choice.like->features, has, &TableColumn::name);
  }
  const auto has_word = [&](const std::string& name) { return is_word(name) && has(name); };
  return std::ranges::any_of(choice.named_columns(), has_word);
}

bool starts_with_header(std::span<const CsvRecord> records, const ColumnChoice& choice,
                        const std::string& source) {
  if (const auto verdict = judge(records, choice)) return *verdict;
  const CsvRecord& first = records.front();
  throw InputError(fmt::format("{}, line {}: {} may be a header or a row", source, first.line,
                               quoted_list(first.cells)),
                   fmt::format("Say --header {} or --header none", first.line));
}

}  // namespace shoal
