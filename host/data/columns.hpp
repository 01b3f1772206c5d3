// Which of a table's columns are the features, and which is the target.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace shoal {

struct TableColumn {
  std::string name;       // its number, from 1, where there is no header
  std::size_t index = 0;  // from 0
};

struct Columns {
  bool named = false;
  std::size_t count = 0;  // ignored ones included
  std::vector<TableColumn> features;
  std::optional<TableColumn> target;

  // So many features, and nothing else.
  static Columns numbered(std::size_t features);
};

// Columns are given by name, or by number from 1.
struct ColumnChoice {
  std::string target;  // empty for the last column
  std::vector<std::string> ignore;
  // In place of those two: the columns of the training table, to be found again in this one.
  const Columns* like = nullptr;
  bool may_lack_target = false;  // in some rows
};

// `first_row` holds the names if `named`, and otherwise only shows how many columns there are.
Columns choose_columns(std::vector<std::string> first_row, bool named, const ColumnChoice& choice,
                       const std::string& source);

}  // namespace shoal
