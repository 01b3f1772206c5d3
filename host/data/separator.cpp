#include "data/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

// Lines that begin with # have no say, unless nearly all do, as in a first column of colours.
std::vector<const CsvRecord*> voters(const std::vector<CsvRecord>& records) {
  const bool enough = std::ranges::count(records, false, &CsvRecord::starts_with_hash) >= 2;
  std::vector<const CsvRecord*> chosen;
  for (const CsvRecord& record : records) {
    if (!record.starts_with_hash || !enough) chosen.push_back(&record);
  }
  return chosen;
}

struct Fit {
  Separator separator = Separator::kComma;
  double score = 0;
  std::size_t line = 0;  // the first that it cuts into the usual number of cells
};

// The right separator cuts the lines alike, into numbers and into words that hold no other one.
Fit fit_of(const Lines& sample, Separator separator) {
  constexpr double kPlainWord = 0.75;
  constexpr double kWordWithSeparator = 0.25;
  const auto records = records_of(sample, separator);
  const auto voting = voters(records);
  const std::size_t usual = usual_cell_count(records);
  Fit fit{separator};
  for (const CsvRecord* record : voting) {
    if (record->cells.size() != usual || record->filled() < 2 || !record->fault.empty()) continue;
    double sum = 0;
    bool leaves_separator = false;
    for (const std::string& cell : record->cells) {
      const bool word = is_word(cell);
      const bool uncut = word && cell.find_first_of(",;\t|") != std::string::npos;
      leaves_separator |= uncut;
      sum += uncut ? kWordWithSeparator : (word ? kPlainWord : 1);
    }
    // Spaces also stand in text, so they count for little beside any other separator.
    if (separator == Separator::kSpace && leaves_separator) sum *= kWordWithSeparator;
    fit.score += sum / static_cast<double>(usual * voting.size());
    if (fit.line == 0) fit.line = record->line;
  }
  return fit;
}

}  // namespace

std::vector<CsvRecord> records_of(Lines sample, Separator separator) {
  RecordReader reader(sample, character_of(separator));
  std::vector<CsvRecord> records;
  for (CsvRecord record; reader.next(record);) {
    if (record.filled() > 0) records.push_back(record);
  }
  return records;
}

std::size_t usual_cell_count(const std::vector<CsvRecord>& records) {
  std::map<std::size_t, std::size_t, std::greater<>> votes{{1, 0}};
  for (const CsvRecord* record : voters(records)) {
    if (record->cells.size() > 1 && record->fault.empty()) ++votes[record->cells.size()];
  }
  return std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; })->first;
}

Separator find_separator(const Lines& sample, const ColumnChoice& choice) {
  if (choice.dialect.separator) return *choice.dialect.separator;
  std::vector<Fit> fits;
  for (const auto separator :
       {Separator::kComma, Separator::kSemicolon, Separator::kTab, Separator::kBar}) {
    fits.push_back(fit_of(sample, separator));
  }
  std::ranges::stable_sort(fits, std::greater{}, &Fit::score);
  // Spaces must win clearly: they cut wherever tabs do, but lose the empty cells.
  const bool one_text_column = choice.like != nullptr && choice.like->features.size() == 1 &&
                               choice.like->features.front().is_text();
  const double spaces = one_text_column ? 0 : fit_of(sample, Separator::kSpace).score;
  if (spaces > 0 && spaces * (fits[0].separator == Separator::kTab ? 0.5 : 1) > fits[0].score) {
    return Separator::kSpace;
  }
  constexpr double kAlike = 0.95;
  if (fits[1].score <= kAlike * fits[0].score) return fits[0].separator;
  const auto trained =
      choice.like == nullptr ? std::nullopt : choice.like->reading.dialect.separator;
  if (trained && (trained == fits[0].separator || trained == fits[1].separator)) return *trained;
  throw InputError(
      fmt::format("{}, line {}: the cells may be separated by {}s or by {}s", sample.source(),
                  fits[0].line, name_of(fits[0].separator), name_of(fits[1].separator)),
      fmt::format("Say --separator {} or --separator {}", name_of(fits[0].separator),
                  name_of(fits[1].separator)));
}

}  // namespace shoal
