// Cuts text into records and cells (RFC 4180, with any separator).
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "data/lines.hpp"
#include "data/text.hpp"

namespace shoal {

template <class Text>
struct BasicRecord {
  std::vector<Text> cells;  // without quotes or surrounding spaces
  std::size_t line = 0;
  bool starts_with_hash = false;
  // What is wrong with its quotes. That is no error yet: the line may be a title or a comment.
  std::string fault;
  std::vector<Text> quoted;  // what stands between each cell's double quotes. It may end early

  [[nodiscard]] bool is_quoted(std::size_t cell) const {
    return cell < quoted.size() && !quoted[cell].empty();
  }
  // With the spaces that its quotes hold.
  [[nodiscard]] std::string_view verbatim(std::size_t cell) const {
    return is_quoted(cell) && trimmed(quoted[cell]) == cells[cell] ? quoted[cell] : cells[cell];
  }

  template <class Other>
  [[nodiscard]] BasicRecord<Other> as() const {
    return {{cells.begin(), cells.end()},
            line,
            starts_with_hash,
            fault,
            {quoted.begin(), quoted.end()}};
  }

  // The number of cells, less the empty ones at the end.
  [[nodiscard]] std::size_t filled() const {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].empty()) --count;
    return count;
  }
};
using RecordView = BasicRecord<std::string_view>;
using CsvRecord = BasicRecord<std::string>;

// The separator ' ' stands for any run of spaces and tabs.
class RecordReader {
 public:
  RecordReader(Lines& lines, char separator) : lines_(&lines), separator_(separator) {}

  // The cells are valid until the next call. False at the end of the text.
  bool next(RecordView& record);
  bool next(CsvRecord& record);

 private:
  void split_plain(std::string_view line, RecordView& record) const;
  void split_quoted(std::string_view line, RecordView& record);
  void read_quoted_cell(std::string_view& rest, RecordView& record);
  [[nodiscard]] std::size_t cell_size(std::string_view rest) const;
  bool take_separator(std::string_view& rest) const;
  void require_few_cells(std::size_t cells) const;

  Lines* lines_;
  char separator_;
  std::string unquoted_;
  std::vector<std::pair<std::size_t, bool>>
      ends_;  // of the cells in it, and whether each is quoted
};

// Throws InputError if the record's quotes are at fault.
void require_sound_quotes(const std::string& fault, const std::string& source, std::size_t line);

// For the comma-separated files that shoal itself writes. Passes over empty records.
class CsvReader {
 public:
  CsvReader(std::string_view text, std::string source);
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;

  // False at the end of the text.
  bool next(CsvRecord& record);

 private:
  InputFile file_;
  Lines lines_;
  RecordReader records_;
};

}  // namespace shoal
