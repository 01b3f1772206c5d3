// Which of a table's columns are the features, and which is the target.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/dialect.hpp"
#include "data/limits.hpp"
#include "shoal/finding.hpp"

namespace shoal {

// Numbers are categories in a column that the user has called categorical, or that mixes them with
// many words.
enum class Content : std::uint8_t { kUnknown, kNumbers, kWords, kCategorical, kMixed };
inline constexpr std::array<std::string_view, 5> kContentNames{"unknown", "numbers", "words",
                                                               "categorical", "mixed"};

// What --ignore or --use says of a column.
enum class Wish : std::uint8_t { kNone, kIgnore, kUse };

struct TableColumn {
  std::string name;       // its number, from 1, where there is no header
  std::size_t index = 0;  // from 0
  Content content = Content::kUnknown;
  std::vector<std::string> words;  // by category_key. A cell holds its word's place in this list
  Wish wish = Wish::kNone;
  std::vector<Finding> findings;            // until the column is known to be no id
  std::shared_ptr<const InputError> doubt;  // the same

  [[nodiscard]] bool takes_any_cell() const {
    return content == Content::kCategorical || content == Content::kMixed;
  }
  [[nodiscard]] bool is_text() const { return content == Content::kWords || takes_any_cell(); }
};

// What makes rows one independent draw.
struct Grouping {
  std::optional<TableColumn> column;
  bool copies = false;
  bool given = false;  // by --group, and so not looked for

  [[nodiscard]] bool any() const { return column || copies; }
};

struct Columns {
  bool named = false;
  std::size_t count = 0;  // ignored ones included
  std::vector<TableColumn> features;
  std::optional<TableColumn> target;
  // Whether the features are LIBSVM's indices, whose range no file states.
  bool sparse = false;
  Grouping grouping;
  std::optional<TableColumn> order;  // the one that --order-by names
  // Those that may say whose a row is, or from when. Any cell will do in them, and some are
  // features too.
  std::vector<TableColumn> keys;
  std::vector<TableColumn> carried;  // by --carry. They are among the keys
  std::size_t only_carried = 0;      // so many of the last keys say nothing of groups
  Reading reading;

  // So many features, and nothing else.
  static Columns numbered(std::size_t features);
};

inline constexpr std::string_view kNoGroups = "none";
inline constexpr std::string_view kByRow = "row";

// Columns are given by name, or by number from 1.
struct ColumnChoice {
  std::string target;  // empty for the last column
  std::vector<std::string> ignore;
  std::vector<std::string> categorical;
  std::vector<std::string> use;
  std::string group;          // or kNoGroups, or empty to find them
  std::string order_by;       // or kByRow, or empty
  bool plain_inputs = false;  // one for each column of numbers and each LIBSVM index, and no other
  // In place of all those: the columns of the training table, to be found again in this one.
  const Columns* like = nullptr;
  bool may_lack_target = false;  // in some rows
  Dialect dialect;
  std::size_t most_values = kMostValues;
  SpellingRule spellings;
  std::vector<std::string> carry;

  [[nodiscard]] SpellingRule spelling_rule() const {
    return like == nullptr ? spellings : like->reading.spellings;
  }
  // All that the options give.
  [[nodiscard]] std::vector<std::string> named_columns() const;
};

// One spelling for "mean_radius" and "Mean Radius".
std::string name_key(std::string_view name);

// `first_row` holds the names if `named`, and otherwise only shows how many columns there are.
Columns choose_columns(std::vector<std::string> first_row, bool named, const ColumnChoice& choice,
                       const std::string& source);

}  // namespace shoal
