// Puts cells into a RawTable, for every format alike, and refuses those that do not belong.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "data/raw_table.hpp"

namespace shoal {

bool fits_limits(double rows, double columns, const ColumnChoice& choice);
// The message begins with `place`.
void require_within_limits(double rows, double columns, const ColumnChoice& choice,
                           const std::string& place);

// An empty label is a missing one.
void set_target(RawTable& table, std::size_t row, std::string_view label,
                const ColumnChoice& choice);

class TableBuilder {
 public:
  static constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();
  // From here on, float32 would round by more than 0.002, so the remainder is kept too.
  static constexpr double kLargeNumber = 65536;

  // `table` has its source and its columns.
  TableBuilder(RawTable table, const ColumnChoice& choice);

  // Returns the row's place. Its features are all `value` until they are set.
  std::size_t add_row(std::size_t line, float value = kMissing);

  void set_number(std::size_t row, std::size_t feature, double value) {
    Seen& seen = seen_[feature];
    const bool usual = table_.columns.features[feature].content == Content::kNumbers &&
                       std::abs(value) < kLargeNumber;
    if (!usual) return set_unusual_number(row, feature, value);
    seen.note(value);
    cell(row, feature) = static_cast<float>(value);
  }
  void set_word(std::size_t row, std::size_t feature, std::string_view word);
  void set_key(std::size_t row, std::size_t key, std::string_view cell);

  // Counts a row that is left out, since it has no target.
  void skip_row(std::size_t line);
  // Takes the last row off if it sums the target and a feature. Returns its line, or else 0.
  std::size_t drop_row_of_sums();

  RawTable& table() { return table_; }
  RawTable finish();

 private:
  struct Seen {
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -std::numeric_limits<double>::infinity();
    bool rounded = false;
    std::size_t first_row = 0;           // the one that settled the column's content
    std::vector<std::string> spellings;  // the first of each word
    bool respelt = false;
    std::unordered_map<std::string, std::uint32_t> codes;  // by category_key

    void note(double value) {
      lowest = value < lowest ? value : lowest;
      highest = value > highest ? value : highest;
      rounded |= static_cast<float>(value) != value;
    }
  };

  float& cell(std::size_t row, std::size_t feature) {
    return table_.features[row * table_.columns.features.size() + feature];
  }
  void set_unusual_number(std::size_t row, std::size_t feature, double value);
  [[noreturn]] void refuse_word(std::size_t feature, std::string_view word, std::size_t word_row,
                                std::size_t number_row) const;
  void refuse_quantities(std::size_t feature) const;
  void note_skipped_rows();

  RawTable table_;
  const ColumnChoice* choice_;
  std::vector<Seen> seen_;
  std::size_t first_skipped_ = 0;  // its line
};

}  // namespace shoal
