// A column that may say whose a row is, or from when.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "data/raw_table.hpp"

namespace shoal {

// Dates as people write them.

// Each word's seconds from 1970, by the spelling that fits most of them or else by another, and NaN
// where none does. Empty if too few are dates. The words are in the order of their first rows.
std::vector<double> parse_dates(std::span<const std::string> words);

// As 20240131 and 20240131093000 are.
bool is_date_number(double value);

struct KeyColumn {
  enum class Role : std::uint8_t {
    kNone,
    kId,        // rows that share a value belong together
    kPersonal,  // they need not
    kDate,
    kFreeText,
  };

  TableColumn column;
  std::vector<double> values;  // numbers, or places among the column's words; NaN if missing
  Role role = Role::kNone;
};

// The table's keys, which lose their cells, and those of its features that have a role. In the
// file's order.
std::vector<KeyColumn> take_key_columns(RawTable& table, bool among_features);

// In seconds from 1970 for a date in a known spelling, and otherwise the numbers as they are. Empty
// for other words.
std::vector<double> times_of(const KeyColumn& key);

}  // namespace shoal
