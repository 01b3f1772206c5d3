#include "data/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <span>

#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

using SampleRows = std::span<const CsvRecord>;

std::size_t nonempty_cells(const CsvRecord& record) {
  return record.cells.size() - std::ranges::count(record.cells, "");
}

std::size_t filled_width(SampleRows records, std::size_t usual) {
  std::size_t width = 1;
  for (const CsvRecord& record : records) {
    if (record.cells.size() != usual || is_comment(record, usual)) continue;
    width = std::max(width, record.filled());
  }
  return width;
}

// The first record that is mostly filled, as no title is.
std::size_t first_full(SampleRows records, std::size_t width) {
  const auto found = std::ranges::find_if(records, [&](const CsvRecord& record) {
    return record.fault.empty() && record.cells.size() >= width &&
           2 * nonempty_cells(record) > width;
  });
  return found == records.end() ? 0 : found - records.begin();
}

// With no header below it, only a lone text that cannot be a damaged row is a title.
bool is_lone_title(const CsvRecord& record, SampleRows rows, std::size_t width,
                   const ColumnChoice& choice) {
  const std::string& text = record.cells.front();
  if (width == 1 || record.filled() != 1 || !is_word(text)) return false;
  const auto has_it = [&](const TableColumn& column) {
    return std::ranges::count(column.words, category_key(text, choice.spelling_rule())) > 0;
  };
  if (choice.like != nullptr && std::ranges::any_of(choice.like->features, has_it)) return false;
  const std::size_t separators = std::ranges::count_if(text, [](char character) {
    return character == ',' || character == ';' || character == '\t';
  });
  if (separators + 1 >= width && !text.starts_with("sep=")) return false;
  if (record.cells.size() < width || is_written_number(rows.front().cells.front())) return true;
  // A spreadsheet pads its titles with separators, which makes them rows with all else missing.
  return !choice.may_lack_target && std::ranges::none_of(rows, [&](const CsvRecord& row) {
    return row.cells.front() == text;
  });
}

// numpy.savetxt writes the names as a comment, and a column of row numbers may be named "#".
std::optional<CsvRecord> names_in_comment(SampleRows all, std::size_t first_line,
                                          std::size_t width) {
  const auto below = std::ranges::find(all, first_line, &CsvRecord::line);
  if (below == all.begin() || !std::prev(below)->starts_with_hash) return std::nullopt;
  CsvRecord comment = *std::prev(below);
  std::string& first = comment.cells.front();
  if (first != "#") {
    first = std::string(trimmed(std::string_view(first).substr(1)));
  } else if (comment.filled() > width) {
    comment.cells.erase(comment.cells.begin());
  }
  if (comment.filled() != width || !comment.fault.empty()) return std::nullopt;
  comment.cells.resize(width);
  return std::ranges::all_of(comment.cells, is_word) ? std::optional(comment) : std::nullopt;
}

// R's write.table gives the column of row names no cell in the header.
bool lacks_name_of_row_names(const CsvRecord& header, SampleRows rows, std::size_t width) {
  if (header.cells.size() + 1 != width || width < 3 || rows.size() < 3) return false;
  std::set<std::string_view> names;
  for (const CsvRecord& row : rows) {
    const std::string& name = row.cells.front();
    if (is_written_number(name) && name.find_first_of(".,") != std::string::npos) return false;
    names.insert(name);
  }
  return names.size() == rows.size() && std::ranges::all_of(header.cells, is_word);
}

Layout below_header(CsvRecord header, SampleRows rows, std::size_t width,
                    const std::string& source) {
  require_sound_quotes(header.fault, source, header.line);
  if (lacks_name_of_row_names(header, rows, width)) header.cells.insert(header.cells.begin(), "");
  if (header.cells.size() < width) {
    throw InputError(fmt::format("{}, line {}: the header has {} cells, and the rows have {}",
                                 source, header.line, header.cells.size(), width),
                     "Name every column, or set the reading right with --header or --separator");
  }
  header.cells.resize(std::max(width, header.filled()));
  return {header.cells.size(), header.cells, header.line, header.line + 1};
}

// Without names, empty last cells may be trailing separators or missing values.
std::size_t width_to_match(const Columns& like, std::size_t filled, std::size_t usual,
                           const std::string& place) {
  const bool plain = like.target && like.target->index == like.features.size() &&
                     like.count == like.features.size() + 1;
  std::set<std::size_t> widths{like.features.size(), like.count - 1, like.count};
  std::erase_if(widths, [&](std::size_t width) { return width < filled || width > usual; });
  if (widths.size() <= 1 || plain) return widths.empty() ? filled : *widths.begin();
  throw InputError(place + ": the empty cells at the end may be missing values or mere separators",
                   "Add a header, or write NA for a missing value and no separator at the end");
}

std::optional<std::size_t> find_header(SampleRows records, std::size_t start, std::size_t width,
                                       const ColumnChoice& choice, const std::string& source) {
  if (choice.dialect.header == kNoHeader) return std::nullopt;
  for (std::size_t i = start + 1; i-- > 0;) {
    if (has_expected_names(records[i], choice)) return i;
  }
  if (starts_with_header(records.subspan(start), choice, source)) return start;
  if (start > 0 && lacks_name_of_row_names(records[start - 1], records.subspan(start), width)) {
    return start - 1;
  }
  return std::nullopt;
}

}  // namespace

Layout find_layout(const std::vector<CsvRecord>& records, const ColumnChoice& choice,
                   const std::string& source) {
  const std::size_t usual = usual_cell_count(records);
  std::size_t width = filled_width(records, usual);
  if (const std::size_t line = choice.dialect.header.value_or(kNoHeader); line != kNoHeader) {
    if (records.empty() || records.front().line != line) {
      throw InputError(fmt::format("{}, line {}: there are no names there", source, line),
                       "Give --header the line that names the columns, counted from 1");
    }
    return below_header(records.front(), SampleRows(records).subspan(1), width, source);
  }
  std::vector<CsvRecord> table = records;
  std::erase_if(table, [&](const CsvRecord& record) { return is_comment(record, width); });
  if (table.empty()) {
    throw InputError(source + " is empty, or begins with nothing but comments and blank lines",
                     "Give a table, such as a CSV file, with one row for each example");
  }
  const std::size_t start = first_full(table, width);
  if (const auto header = find_header(table, start, width, choice, source)) {
    return below_header(table[*header], SampleRows(table).subspan(*header + 1), width, source);
  }
  std::size_t first = 0;
  while (first < start &&
         is_lone_title(table[first], SampleRows(table).subspan(start), width, choice))
    ++first;
  const std::size_t line = table[first].line;
  if (const auto names = names_in_comment(records, line, width); names && !choice.dialect.header) {
    return {width, names->cells, names->line, line};
  }
  if (choice.like != nullptr) {
    width = width_to_match(*choice.like, width, usual, fmt::format("{}, line {}", source, line));
  }
  return {.width = width, .first_line = line};
}

}  // namespace shoal
