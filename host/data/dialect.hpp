// What a user may say about a text table whose content leaves it in doubt.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "data/numbers.hpp"
#include "data/spellings.hpp"

namespace shoal {

enum class Separator : std::uint8_t { kComma, kSemicolon, kTab, kBar, kSpace };
inline constexpr std::array<std::string_view, 5> kSeparatorNames{"comma", "semicolon", "tab", "bar",
                                                                 "space"};

inline char character_of(Separator separator) {
  return std::string_view(",;\t| ").at(static_cast<std::size_t>(separator));
}
inline std::string_view name_of(Separator separator) {
  return kSeparatorNames.at(static_cast<std::size_t>(separator));
}

inline constexpr std::size_t kNoHeader = 0;

struct Dialect {
  std::optional<std::size_t> header;  // its line, from 1, or kNoHeader
  std::optional<Separator> separator;
  std::optional<DecimalMark> decimal;
  std::string encoding;  // as iconv names it, and empty for UTF-8
};

// How the training table was read, and so how new rows are.
struct Reading {
  Dialect dialect;  // without the header, which new rows may lack
  SpellingRule spellings;
  std::map<std::size_t, std::string> units;  // by the column's index
};

}  // namespace shoal
