// A user's table as it was read: not yet shuffled, split or scaled.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

struct RawTable {
  std::string source;
  bool has_header = false;
  std::vector<std::string> feature_names;
  std::string target_name;
  std::vector<double> features;  // row-major
  std::vector<std::string> targets;
  std::vector<std::size_t> lines;  // where each row stands in the source

  [[nodiscard]] std::size_t rows() const { return targets.size(); }
  // The place of a cell, for a message.
  [[nodiscard]] std::string place(std::size_t row, std::string_view column) const;
};

// Columns are given by name, or by number from 1.
struct ColumnChoice {
  std::string target;  // empty for the last column
  std::vector<std::string> ignore;
};

RawTable parse_csv_table(std::string_view text, const std::string& source,
                         const ColumnChoice& choice);

}  // namespace shoal
