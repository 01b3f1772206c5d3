#include "data/raw_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "data/text.hpp"

namespace shoal {
namespace {

void widen_bytes(RawTable& table) {
  for (const char byte : table.bytes) table.features.push_back(static_cast<unsigned char>(byte));
  table.bytes.clear();
}

template <class List>
void append(List& to, const List& from) {
  to.insert(to.end(), from.begin(), from.end());
}

}  // namespace

std::string RawTable::shown(std::string_view column) const {
  return columns.named ? in_quotes(column) : std::string(column);
}

std::string RawTable::place(std::size_t row, std::string_view column) const {
  const bool training = row + test_rows < rows() || test_rows == 0;
  return fmt::format("{}, {} {}, column {}", training ? source : test_source,
                     training ? row_noun : test_row_noun, lines[row], shown(column));
}

void RawTable::append_test_rows(RawTable test) {
  if (bytes.empty() != test.bytes.empty()) {
    widen_bytes(*this);
    widen_bytes(test);
  }
  for (std::size_t i = 0; i < columns.features.size(); ++i) {
    // The test table began with this one's words, and may have added to them.
    columns.features[i].content = test.columns.features[i].content;
    columns.features[i].words = std::move(test.columns.features[i].words);
  }
  remainders.resize(std::max(remainders.size(), test.remainders.size()));
  for (std::size_t i = 0; i < test.remainders.size(); ++i) {
    if (test.remainders[i].empty()) continue;
    remainders[i].resize(rows());
    append(remainders[i], test.remainders[i]);
  }
  append(features, test.features);
  append(bytes, test.bytes);
  append(targets, test.targets);
  append(lines, test.lines);
  append(warnings, test.warnings);
  test_rows = test.rows();
  test_source = test.source;
  test_format = test.format;
  test_row_noun = test.row_noun;
}

}  // namespace shoal
