// A user's text as one cell of a CSV file.
#pragma once

#include <string>

#include "data/text.hpp"

namespace shoal {

inline bool looks_like_formula(const std::string& text) {
  return text.find_first_of("=+-@\t\r") == 0 && !parse_number(text);
}

// A spreadsheet would run a formula, so that gets an apostrophe.
inline std::string csv_text_cell(const std::string& text) {
  std::string cell = looks_like_formula(text) ? "'" : "";
  for (const char character : text) cell.append(character == '"' ? 2 : 1, character);
  return cell.find_first_of(",\"\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace shoal
