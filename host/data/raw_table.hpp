// A user's table as it was read: not yet shuffled, split or scaled.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "data/columns.hpp"

namespace shoal {

struct RawTable {
  std::string source;
  bool is_idx = false;
  Columns columns;
  // Row-major. Images of bytes stay bytes, and leave `features` empty.
  std::vector<double> features;
  std::string bytes;
  std::vector<std::string> targets;  // empty strings where there is none
  std::vector<std::size_t> lines;    // where each row stands in its source
  // The last rows, if they came from a file of test data.
  std::size_t test_rows = 0;
  std::string test_source;

  [[nodiscard]] std::size_t rows() const { return targets.size(); }
  [[nodiscard]] double feature(std::size_t row, std::size_t index) const {
    const std::size_t cell = row * columns.features.size() + index;
    return bytes.empty() ? features[cell] : static_cast<unsigned char>(bytes[cell]);
  }
  [[nodiscard]] std::string target_name() const {
    return columns.target ? columns.target->name : "";
  }
  // The place of a cell, for a message.
  [[nodiscard]] std::string place(std::size_t row, std::string_view column) const;
};

RawTable parse_csv_table(std::string_view text, const std::string& source,
                         const ColumnChoice& choice);

}  // namespace shoal
