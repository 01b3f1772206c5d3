#include "data/made_csv.hpp"

#include <utility>

#include "data/formats.hpp"

namespace shoal {

void append_quoted(std::string& csv, std::string_view cell) {
  csv += '"';
  for (const char character : cell) {
    if (character == '"') csv += '"';
    csv += character == '\n' || character == '\r' || character == '\0' ? ' ' : character;
  }
  csv += '"';
}

RawTable read_made_csv(std::string name, const std::function<bool(std::string&)>& add_line,
                       ColumnChoice choice) {
  std::string made = "\xEF\xBB\xBF";  // the byte-order mark settles the encoding
  std::size_t taken = 0;
  InputFile file(std::move(name), "data file", [&](char* to, std::size_t most) {
    if (taken == made.size()) {
      made.clear();
      taken = 0;
      while (made.size() < most && add_line(made)) made += '\n';
    }
    const std::size_t got = made.copy(to, most, taken);
    taken += got;
    return got;
  });
  Lines lines(file);
  choice.dialect.separator = Separator::kComma;
  RawTable table = read_text_table(lines, choice);
  constexpr std::string_view kSeparated = "comma-separated, ";
  if (table.format.starts_with(kSeparated)) table.format.erase(0, kSeparated.size());
  return table;
}

}  // namespace shoal
