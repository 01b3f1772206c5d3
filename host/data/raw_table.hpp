// A user's table as it was read: not yet shuffled, split, encoded or scaled.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "data/columns.hpp"
#include "data/sparse_cells.hpp"

namespace shoal {

struct RawTable {
  std::string source;
  std::string format;  // in words, with what was passed over
  bool is_idx = false;
  std::vector<std::uint64_t> row_shape;  // of an array with more than two dimensions
  Columns columns;
  // Row-major, with NaN for a missing value. Images of bytes stay bytes, and leave this empty.
  std::vector<float> features;
  // By feature and row, what float32 rounded off a large number. Either list may end early.
  std::vector<std::vector<float>> remainders;
  std::string bytes;
  SparseCells sparse;                // in place of those three
  std::vector<std::string> targets;  // empty strings where there is none
  std::vector<std::size_t> lines;    // where each row stands in its source
  std::string_view row_noun = "line";
  // The last rows, if they came from a file of test data.
  std::size_t test_rows = 0;
  std::string test_source;
  std::string test_format;
  std::vector<std::uint64_t> test_row_shape;
  std::string_view test_row_noun = "line";
  std::vector<Finding> findings;
  std::vector<std::vector<std::string>> key_cells;  // by key and row, until the table is examined
  std::vector<std::vector<std::string>> carried_cells;  // by column and row, as they are written
  // By row, numbered in the order of their first rows. Empty if each row is its own.
  std::vector<std::uint32_t> groups;
  bool lacks_groups = false;  // in rows whose training table had a column of them
  // By row of the training file, with NaN where it is missing. Empty if no column tells.
  std::vector<double> times;
  std::string time_name;
  std::size_t rows_without_target = 0;  // which were left out
  bool ordered = false;                 // whether the latest rows are to be the test rows

  [[nodiscard]] std::size_t rows() const { return targets.size(); }
  [[nodiscard]] std::uint32_t group_of(std::size_t row) const {
    return groups.empty() ? static_cast<std::uint32_t>(row) : groups[row];
  }
  // The groups of the training file.
  [[nodiscard]] std::size_t training_draws() const;
  [[nodiscard]] double feature(std::size_t row, std::size_t index) const {
    if (!sparse.empty()) return sparse.at(row, index);
    const std::size_t cell = row * columns.features.size() + index;
    if (!bytes.empty()) return static_cast<unsigned char>(bytes[cell]);
    const bool rounded = index < remainders.size() && row < remainders[index].size();
    return rounded ? double{features[cell]} + remainders[index][row] : features[cell];
  }
  // Calls visit(index, value) for a row's features that are not zero.
  template <class Visit>
  void for_each_nonzero(std::size_t row, const Visit& visit) const {
    if (!sparse.empty()) {
      for (const auto& [index, value] : sparse.of(row)) visit(index, value);
      return;
    }
    for (std::uint32_t index = 0; index < columns.features.size(); ++index) {
      if (const double value = feature(row, index); value != 0) visit(index, value);
    }
  }
  [[nodiscard]] std::string target_name() const {
    return columns.target ? columns.target->name : "";
  }
  // For a message: a column, some columns, and the place of a cell.
  [[nodiscard]] std::string shown(std::string_view column) const;
  [[nodiscard]] std::string shown(const std::vector<std::string>& names) const;
  [[nodiscard]] std::string place(std::size_t row, std::string_view column) const;

  // By their indices among all columns.
  void drop_features(const std::set<std::size_t>& indices);
  // The test table's columns must have been matched to this one's.
  void append_test_rows(RawTable test);
};

// A text table that is already in memory.
RawTable parse_csv_table(std::string_view text, const std::string& source,
                         const ColumnChoice& choice);

}  // namespace shoal
