// When two spellings are one label, or one category.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "shoal/errors.hpp"
#include "shoal/finding.hpp"

namespace shoal {

enum class Spellings : std::uint8_t { kMerge, kKeep };
inline constexpr std::array<std::string_view, 2> kSpellingsNames{"merge", "keep"};

// Without --spellings, words are merged, and codes such as 0117 and 117 are not.
using SpellingRule = std::optional<Spellings>;

std::string category_key(std::string_view word, SpellingRule rule);

// Of two spellings that --spellings merge takes for one: whether the difference may be the point,
// as in "Aa" and "aa", or "3.1" and "3.10".
bool may_differ(std::string_view one, std::string_view other);

// `place` is that of `one`.
Finding merged_spellings(const std::string& place, std::string_view one, std::string_view other);
InputError doubtful_spellings(const std::string& place, std::string_view one,
                              std::string_view other);

}  // namespace shoal
