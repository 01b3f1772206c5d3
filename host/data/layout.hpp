// Finds a text table among its titles and comments: its width, its names and its first row.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/columns.hpp"
#include "data/csv.hpp"

namespace shoal {

// Tells from a table's first lines what separates its cells.

// Those that are not empty.
std::vector<CsvRecord> records_of(Lines sample, Separator separator);

// The commonest number of cells among the records that have several, or else 1.
std::size_t usual_cell_count(const std::vector<CsvRecord>& records);

// Throws InputError where two separators fit alike.
Separator find_separator(const Lines& sample, const ColumnChoice& choice);

// Tells whether a table's first record names the columns or is a row.

// Whether it has the names that the options or the training table lead one to expect.
bool has_expected_names(const CsvRecord& record, const ColumnChoice& choice);

// Judges the first record by those below it. Throws InputError where they leave it in doubt.
bool starts_with_header(std::span<const CsvRecord> records, const ColumnChoice& choice,
                        const std::string& source);

struct Layout {
  std::size_t width = 0;           // without the empty cells that trailing separators leave
  std::vector<std::string> names;  // empty where there is no header
  std::size_t header_line = 0;
  std::size_t first_line = 0;  // no row stands above it
};

// `records` are the first of the text, without the empty ones.
Layout find_layout(const std::vector<CsvRecord>& records, const ColumnChoice& choice,
                   const std::string& source);

inline bool is_plain_comment(std::string_view first_cell) {
  return first_cell == "#" || first_cell.starts_with("# ") || first_cell.starts_with("##");
}

// A line that begins with # is a comment unless it could be a row, as one of colours could. So is
// the fence round a table that was copied from Markdown.
template <class Text>
bool is_comment(const BasicRecord<Text>& record, std::size_t width) {
  const std::string_view first = record.cells.front();
  if (!record.starts_with_hash) return first.starts_with("```") && record.filled() == 1;
  if (first == "#N/A") return false;
  const bool fits = record.fault.empty() && record.cells.size() >= width &&
                    record.filled() <= width && record.filled() > 1;
  return !fits || is_plain_comment(first);
}

}  // namespace shoal
