// Cuts comma-separated text (RFC 4180) into records, keeping the line numbers for messages.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

struct CsvRecord {
  std::vector<std::string> cells;  // without quotes or surrounding spaces
  std::size_t line = 0;
  // The longest of the empty records that were passed over on the way to this one.
  struct {
    std::size_t cells = 0;
    std::size_t line = 0;
  } empty_row_above;
};

// Takes a byte-order mark and any line ends, and passes over records whose cells are all empty.
class CsvReader {
 public:
  CsvReader(std::string_view text, std::string source);

  // False at the end of the text.
  bool next(CsvRecord& record);

 private:
  std::string read_cell();
  std::string read_quoted_cell();
  bool take_line_end();

  std::string_view rest_;
  std::string source_;
  std::size_t line_ = 1;
};

}  // namespace shoal
