// Reading users' text, and quoting it back to them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace shoal {

std::string_view trimmed(std::string_view text);

// Empty unless the whole text is one finite number.
std::optional<double> parse_number(std::string_view text);

bool is_utf8(std::string_view text);

// One spelling for words that differ only in letter case, spacing, a final full stop, or the way
// that Unicode composes them.
std::string folded(std::string_view word);
// The same, but with its letter case.
std::string evened(std::string_view word);

std::string_view without_single_quotes(std::string_view text);

// Empty, or one of the usual marks for a missing value.
bool is_missing(std::string_view cell);

// In quotes, shortened, and without the control characters that a terminal would obey.
std::string in_quotes(std::string_view text);

// The first few, each in quotes.
std::string quoted_list(std::span<const std::string> items);

}  // namespace shoal
