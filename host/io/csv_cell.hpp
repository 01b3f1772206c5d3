// A user's text as one cell of a CSV file.
#pragma once

#include <string>

#include "data/text.hpp"

namespace shoal {

// A spreadsheet would run a text that looks like a formula.
inline std::string csv_text_cell(const std::string& text) {
  const bool formula = text.find_first_of("=+-@\t\r") == 0 && !parse_number(text);
  std::string cell = formula ? "'" : "";
  for (const char character : text) cell.append(character == '"' ? 2 : 1, character);
  return cell.find_first_of(",\"\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace shoal
