#include "data/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "data/limits.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

bool is_blank(char character) { return character == ' ' || character == '\t'; }

// Quick where there is nothing to take off.
std::string_view tidy(std::string_view cell) {
  const bool bare = !cell.empty() && cell.front() > '\'' && cell.back() > ' ';
  return bare ? cell : without_single_quotes(trimmed(cell));
}

}  // namespace

bool RecordReader::next(RecordView& record) {
  std::string_view line;
  if (!lines_->next(line)) return false;
  record.cells.clear();
  record.quoted.clear();
  record.fault.clear();
  record.line = lines_->number();
  record.starts_with_hash = trimmed(line).starts_with('#');
  if (separator_ == ' ') line = trimmed(line);
  if (line.find('"') == std::string_view::npos) {
    split_plain(line, record);
  } else {
    split_quoted(line, record);
  }
  return true;
}

bool RecordReader::next(CsvRecord& record) {
  RecordView view;
  if (!next(view)) return false;
  record = view.as<std::string>();
  return true;
}

std::size_t RecordReader::cell_size(std::string_view rest) const {
  if (separator_ == ' ') return std::ranges::find_if(rest, is_blank) - rest.begin();
  return std::min(rest.find(separator_), rest.size());
}

bool RecordReader::take_separator(std::string_view& rest) const {
  if (rest.empty()) return false;
  rest.remove_prefix(1);
  while (separator_ == ' ' && !rest.empty() && is_blank(rest.front())) rest.remove_prefix(1);
  return separator_ != ' ' || !rest.empty();
}

void RecordReader::require_few_cells(std::size_t cells) const {
  if (cells <= kMostColumns) return;
  throw InputError(fmt::format("{}, line {}: the row has more than {} cells", lines_->source(),
                               lines_->number(), kMostColumns),
                   "Give a table with fewer columns, and a line for each row");
}

void RecordReader::split_plain(std::string_view line, RecordView& record) const {
  do {
    const std::size_t size = cell_size(line);
    record.cells.push_back(tidy(line.substr(0, size)));
    line.remove_prefix(size);
  } while (record.cells.size() <= kMostColumns && take_separator(line));
  require_few_cells(record.cells.size());
}

void RecordReader::split_quoted(std::string_view line, RecordView& record) {
  unquoted_.clear();
  ends_.clear();
  do {
    while (!line.empty() && is_blank(line.front()) && line.front() != separator_) {
      line.remove_prefix(1);
    }
    const bool quoted = line.starts_with('"');
    if (quoted) read_quoted_cell(line, record);
    const std::string_view plain = line.substr(0, cell_size(line));
    if (quoted && !trimmed(plain).empty() && record.fault.empty()) {
      record.fault = fmt::format("in column {}, {} follows a closing quote", ends_.size() + 1,
                                 in_quotes(plain));
    }
    if (!quoted) unquoted_ += plain;
    line.remove_prefix(plain.size());
    ends_.emplace_back(unquoted_.size(), quoted);
    require_few_cells(ends_.size());
  } while (take_separator(line));
  std::size_t begin = 0;
  for (const auto& [end, quoted] : ends_) {
    const std::string_view text = std::string_view(unquoted_).substr(begin, end - begin);
    record.cells.push_back(tidy(text));
    record.quoted.push_back(quoted ? text : "");
    begin = end;
  }
}

void RecordReader::read_quoted_cell(std::string_view& rest, RecordView& record) {
  rest.remove_prefix(1);
  while (true) {
    const std::size_t quote = rest.find('"');
    unquoted_ += rest.substr(0, quote);
    if (quote != std::string_view::npos) {
      rest.remove_prefix(quote + 1);
      if (!rest.starts_with('"')) return;
      unquoted_ += '"';
      rest.remove_prefix(1);
      continue;
    }
    unquoted_ += '\n';
    // A quote in a comment must not swallow the rows below it.
    if (record.starts_with_hash || unquoted_.size() > kMostRowBytes || !lines_->next(rest)) break;
  }
  rest = {};
  record.fault = fmt::format("a quote is never closed in column {}", ends_.size() + 1);
}

void require_sound_quotes(const std::string& fault, const std::string& source, std::size_t line) {
  if (fault.empty()) return;
  throw InputError(fmt::format("{}, line {}: {}", source, line, fault),
                   "Close each quoted cell at its end, and write a quote inside it as \"\"");
}

CsvReader::CsvReader(std::string_view text, std::string source)
    : file_(InputFile::in_memory(std::move(source), text)), lines_(file_), records_(lines_, ',') {}

bool CsvReader::next(CsvRecord& record) {
  while (records_.next(record)) {
    require_sound_quotes(record.fault, lines_.source(), record.line);
    if (record.filled() > 0) return true;
  }
  return false;
}

}  // namespace shoal
