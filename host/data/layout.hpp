// Finds a text table among its titles and comments: its width, its names and its first row.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "data/columns.hpp"
#include "data/csv.hpp"

namespace shoal {

struct Layout {
  std::size_t width = 0;           // without the empty cells that trailing separators leave
  std::vector<std::string> names;  // empty where there is no header
  std::size_t header_line = 0;
  std::size_t first_line = 0;  // no row stands above it
};

// `records` are the first of the text, without the empty ones.
Layout find_layout(const std::vector<CsvRecord>& records, const ColumnChoice& choice,
                   const std::string& source);

// A line that begins with # is a comment unless it could be a row, as one of colours could. So is
// the fence round a table that was copied from Markdown.
template <class Text>
bool is_comment(const BasicRecord<Text>& record, std::size_t width) {
  const std::string_view first = record.cells.front();
  if (!record.starts_with_hash) return first.starts_with("```") && record.filled() == 1;
  if (first == "#N/A") return false;
  const bool fits = record.fault.empty() && record.cells.size() >= width &&
                    record.filled() <= width && record.filled() > 1;
  return !fits || first == "#" || first.starts_with("# ") || first.starts_with("##");
}

}  // namespace shoal
