// Numbers as people write them: with a decimal point or comma, and marks between the thousands.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace shoal {

enum class DecimalMark : std::uint8_t { kPoint, kComma };
inline constexpr std::array<std::string_view, 2> kDecimalMarkNames{"point", "comma"};

// NaN unless the whole text is one finite number: an optional would halve the speed of loading.
// The other mark, a space or an apostrophe may stand between the groups of three digits.
double written_number(std::string_view text, DecimalMark mark);

// With either mark.
bool is_written_number(std::string_view text);

// Neither a number nor a missing value.
bool is_word(std::string_view cell);

// The mark with which alone the text is a number, if there is such a mark.
std::optional<DecimalMark> mark_shown_by(std::string_view text);

}  // namespace shoal
