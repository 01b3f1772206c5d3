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

void add_rows(SparseCells& to, const RawTable& from) {
  for (std::size_t row = 0; row < from.rows(); ++row) {
    from.for_each_nonzero(
        row, [&](std::uint32_t index, double value) { to.cells.push_back({index, value}); });
    to.end_row();
  }
}

template <class List>
void append(List& to, const List& from) {
  to.insert(to.end(), from.begin(), from.end());
}

}  // namespace

std::string RawTable::shown(std::string_view column) const {
  return columns.named ? in_quotes(column) : std::string(column);
}

std::string RawTable::shown(const std::vector<std::string>& names) const {
  return names.size() == 1 ? "column " + shown(names.front()) : "columns " + quoted_list(names);
}

std::size_t RawTable::training_draws() const {
  // The test file's groups are numbered on from those.
  if (test_rows > 0) return group_of(rows() - test_rows);
  return groups.empty() ? rows() : std::ranges::max(groups) + 1;
}

void RawTable::drop_features(const std::set<std::size_t>& indices) {
  const std::size_t width = columns.features.size();
  std::vector<std::size_t> kept;
  for (std::size_t i = 0; i < width; ++i) {
    if (!indices.contains(columns.features[i].index)) kept.push_back(i);
  }
  if (kept.size() == width) return;
  std::size_t cells = 0;
  for (std::size_t row = 0; row < rows(); ++row) {
    for (const std::size_t i : kept) features[cells++] = features[row * width + i];
  }
  features.resize(cells);
  remainders.resize(width);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    std::swap(columns.features[i], columns.features[kept[i]]);
    std::swap(remainders[i], remainders[kept[i]]);
  }
  columns.features.resize(kept.size());
  remainders.resize(kept.size());
}

std::string RawTable::place(std::size_t row, std::string_view column) const {
  const bool training = row + test_rows < rows() || test_rows == 0;
  return fmt::format("{}, {} {}, column {}", training ? source : test_source,
                     training ? row_noun : test_row_noun, lines[row], shown(column));
}

void RawTable::append_test_rows(RawTable test) {
  if (!sparse.empty() || !test.sparse.empty()) {
    if (sparse.empty()) {
      SparseCells own;
      add_rows(own, *this);
      sparse = std::move(own);
    }
    add_rows(sparse, test);
    features = test.features = {};
    remainders = test.remainders = {};
    bytes = test.bytes = {};
  }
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
  if (!groups.empty() || !test.groups.empty()) {
    const auto first = static_cast<std::uint32_t>(training_draws());
    while (groups.size() < rows()) groups.push_back(static_cast<std::uint32_t>(groups.size()));
    for (std::size_t row = 0; row < test.rows(); ++row)
      groups.push_back(first + test.group_of(row));
  }
  lacks_groups = test.lacks_groups;
  append(features, test.features);
  append(bytes, test.bytes);
  append(targets, test.targets);
  append(lines, test.lines);
  append(findings, test.findings);
  test_rows = test.rows();
  test_source = test.source;
  test_format = test.format;
  test_row_shape = test.row_shape;
  test_row_noun = test.row_noun;
}

}  // namespace shoal
