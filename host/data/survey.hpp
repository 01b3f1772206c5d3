// Tells from some of a column's cells whether it holds numbers, and in what unit.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "data/columns.hpp"

namespace shoal {

// As "-$1,200", "CHF 25", "45 %" and "12.5 kg" are, but not "P17" or "10-19".
struct Amount {
  std::string number;  // as it is written, with its sign
  std::string unit;    // folded, and empty for a bare number

  // A currency may be left off, and so may any unit of a zero.
  [[nodiscard]] bool is_in(std::string_view wanted) const;
};

std::optional<Amount> amount_of(std::string_view cell);

bool is_currency(std::string_view unit);

// A dash, "unknown" and the like, which are missing values only among numbers.
bool stands_for_no_number(std::string_view cell);

struct Survey {
  // Also kNumbers if a few words stand among them, which are then faults.
  Content content = Content::kUnknown;
  std::string unit;
  std::size_t words = 0;     // cells that are no amounts in that unit
  std::size_t distinct = 0;  // not counted among bare numbers alone
};

Survey survey_cells(std::span<const std::string> cells);

}  // namespace shoal
