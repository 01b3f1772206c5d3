// Pieces of the JSON that the page's script reads (page/types.d.ts).
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

inline constexpr int kAllDigits = 0;

std::string json_text(std::string_view text);

// NaN is null, and infinity a number too large for a double, which JavaScript reads as infinite.
std::string json_numbers(std::span<const double> values, int digits);

std::string json_list(std::span<const std::string> items);

// About `most` of the indices below `count`, rising, with both ends and all of `needed`. They lie
// closer near the start, where chains move fastest and a logarithmic axis has room.
std::vector<std::size_t> thinned(std::size_t count, std::size_t most,
                                 std::vector<std::size_t> needed);

}  // namespace shoal
