// Dates as people write them.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace shoal {

// Each word's seconds from 1970, by the one spelling that fits most of them, and NaN where it does
// not. Empty if it fits too few. The words are folded, and in the order of their first rows.
std::vector<double> parse_dates(std::span<const std::string> words);

// As 20240131 is.
bool is_date_number(double value);

}  // namespace shoal
