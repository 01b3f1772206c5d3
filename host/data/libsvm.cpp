#include "data/formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <optional>
#include <utility>

#include "data/table_builder.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

// Empty at the end of the line, or where its comment begins.
std::string_view take_token(std::string_view& line) {
  const auto is_blank = [](char character) { return character == ' ' || character == '\t'; };
  const auto* begin = std::ranges::find_if_not(line, is_blank);
  const std::string_view token(begin, std::find_if(begin, line.end(), is_blank));
  line = {token.end(), line.end()};
  // A comment may touch a value, but a label may be C#.
  const std::size_t comment = token.starts_with('#') ? 0 : token.find('#', token.find(':'));
  if (comment != std::string_view::npos) line = {};
  return token.substr(0, comment);
}

struct Pair {
  std::size_t index = 0;  // saturated, so that it cannot wrap round
  std::optional<double> value;
};

// Empty unless the token begins with digits and a colon.
std::optional<Pair> parse_pair(std::string_view token) {
  constexpr std::size_t kHuge = 1'000'000'000'000'000;
  Pair pair;
  std::size_t at = 0;
  for (; at < token.size() && token[at] >= '0' && token[at] <= '9'; ++at) {
    pair.index = std::min(kHuge, 10 * pair.index + (token[at] - '0'));
  }
  if (at == 0 || at == token.size() || token[at] != ':') return std::nullopt;
  const std::string_view value = token.substr(at + 1);
  pair.value = parse_number(value);
  if (!pair.value && !value.empty() && is_missing(value)) pair.value = std::nan("");
  return pair;
}

// The width is known only at the end, so the values wait here. Its blocks are so large that each
// goes back to the system as soon as it has been emptied.
class EntryQueue {
 public:
  void push(std::size_t index, double value) {
    if (blocks_.back().size() == kBlock) blocks_.emplace_back().reserve(kBlock);
    const bool large = std::abs(value) >= TableBuilder::kLargeNumber;
    blocks_.back().emplace_back(index, large ? HUGE_VALF : static_cast<float>(value));
    if (large) large_values_.push_back(value);
  }

  std::pair<std::size_t, double> pop() {
    if (taken_ == kBlock) {
      blocks_.pop_front();
      taken_ = 0;
    }
    const auto [index, value] = blocks_.front()[taken_++];
    if (!std::isinf(value)) return {index, value};
    const double large = large_values_.front();
    large_values_.pop_front();
    return {index, large};
  }

 private:
  static constexpr std::size_t kBlock = std::size_t{1} << 22U;

  std::deque<std::vector<std::pair<std::uint32_t, float>>> blocks_{1};
  std::size_t taken_ = 0;
  std::deque<double> large_values_;  // each stands for an infinity among the others
};

struct SparseRows {
  struct Row {
    std::size_t line = 0;
    std::size_t size = 0;
    std::string label;
  };
  std::deque<Row> rows;
  EntryQueue entries;
  std::size_t lowest = 1;
  std::size_t highest = 0;
  std::size_t pairs = 0;
  std::vector<bool> occurs = std::vector<bool>(kMostColumns + 1);  // by index

  void add(std::size_t index, double value) {
    entries.push(index, value);
    ++pairs;
    occurs[index] = true;
    lowest = std::min(lowest, index);
    highest = std::max(highest, index);
  }
};

void read_row(std::string_view line, const Lines& lines, SparseRows& sparse,
              std::vector<std::size_t>& indices) {
  std::string_view token = take_token(line);
  if (token.empty()) return;
  const auto fault = [&](const std::string& what, const std::string& remedy) {
    return InputError(fmt::format("{}, line {}{}", lines.source(), lines.number(), what), remedy);
  };
  const bool labelled = token.find(':') == std::string_view::npos;
  if (labelled && token.find(',') != std::string_view::npos) {
    throw fault(fmt::format(": {} is a list of labels", in_quotes(token)), "Give each row one");
  }
  sparse.rows.push_back({.line = lines.number(), .label = std::string(labelled ? token : "")});
  indices.clear();
  for (token = labelled ? take_token(line) : token; !token.empty(); token = take_token(line)) {
    if (token.starts_with("qid:")) continue;
    const auto pair = parse_pair(token);
    if (!pair || !pair->value || std::abs(*pair->value) > std::numeric_limits<float>::max()) {
      throw fault(fmt::format(", pair {}: {} is not an index and a finite number",
                              indices.size() + 1, in_quotes(token)),
                  "Write it as 3:12.5 is written");
    }
    if (pair->index > kMostColumns) {
      throw fault(fmt::format(", pair {}: the index of {} is past the limit of {} columns",
                              indices.size() + 1, in_quotes(token), kMostColumns),
                  "Number the features from 1, without long gaps");
    }
    indices.push_back(pair->index);
    sparse.add(pair->index, *pair->value);
  }
  sparse.rows.back().size = indices.size();
  if (!std::ranges::is_sorted(indices)) std::ranges::sort(indices);
  if (const auto twice = std::ranges::adjacent_find(indices); twice != indices.end()) {
    throw fault(fmt::format(", column {}: the index stands twice", *twice), "Give it once");
  }
}

// The indices that are features, in order. Those that no row has are left out, but for the first
// ones, which an encoding may want.
std::vector<std::size_t> feature_indices(const SparseRows& sparse, const ColumnChoice& choice) {
  std::vector<std::size_t> indices;
  if (const Columns* like = choice.like) {
    for (const TableColumn& column : like->features) {
      const auto named = like->sparse ? parse_number(column.name) : std::nullopt;
      indices.push_back(named
                            ? static_cast<std::size_t>(std::clamp<double>(*named, 0, kMostColumns))
                            : indices.size() + 1);
    }
    return indices;
  }
  for (std::size_t index = sparse.lowest; index <= sparse.highest; ++index) {
    if (choice.plain_inputs || index <= kGaplessIndices || sparse.occurs[index])
      indices.push_back(index);
  }
  return indices;
}

Columns columns_for(const std::vector<std::size_t>& indices, const Columns* like) {
  const std::size_t count = indices.empty() ? 0 : std::ranges::max(indices) + 1 - indices.front();
  Columns columns{.count = count + 1, .target = TableColumn{"label", count}, .sparse = true};
  columns.features.reserve(indices.size());
  for (const std::size_t index : indices) {
    columns.features.push_back(like != nullptr ? like->features[columns.features.size()]
                                               : TableColumn{});
    columns.features.back().name = std::to_string(index);
    columns.features.back().index = index - indices.front();
  }
  return columns;
}

// The training rows of a LIBSVM file may well lack an index, but a table states all its columns.
void note_other_indices(RawTable& table, const SparseRows& sparse,
                        const std::vector<std::size_t>& indices, const Columns& like) {
  const std::size_t first = !indices.empty() && indices.front() == 0 ? 0 : 1;
  const std::size_t end = indices.empty() ? first : indices.back() + 1;
  if (like.sparse && sparse.lowest >= first && sparse.highest < end) return;
  const std::string ranges =
      fmt::format("{} has indices from {} to {}, and the features are {} to {}", table.source,
                  sparse.lowest, sparse.highest, first, end - 1);
  if (like.sparse) {
    table.findings.push_back({"indices", ranges + ". The others are left out."});
  } else if (sparse.lowest < first || sparse.highest >= end) {
    throw InputError(ranges, "Number them from 1, in the training table's order");
  } else if (std::ranges::any_of(like.features, &TableColumn::is_text)) {
    throw InputError(table.source + " is LIBSVM text, and the training table has categories",
                     "Give it as a table with the same columns");
  }
}

SparseRows read_all_rows(Lines& lines, const ColumnChoice& choice) {
  SparseRows sparse;
  std::vector<std::size_t> indices;
  for (std::string_view line; lines.next(line);) {
    read_row(line, lines, sparse, indices);
    const auto rows = static_cast<double>(sparse.rows.size());
    if (fits_limits(rows, 1, choice) && sparse.pairs <= choice.most_values) continue;
    throw InputError(fmt::format("{}, line {}: the file has more than {} rows or {} pairs",
                                 lines.source(), lines.number(), kMostRows, choice.most_values),
                     "Give a random subset of the rows");
  }
  return sparse;
}

RawTable as_table(SparseRows sparse, const std::string& source, const char* format,
                  const ColumnChoice& choice) {
  const std::vector<std::size_t> indices = feature_indices(sparse, choice);
  constexpr auto kNoFeature = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> feature_of(sparse.highest + 1, kNoFeature);
  for (std::uint32_t i = 0; i < indices.size(); ++i) {
    if (indices[i] < feature_of.size()) feature_of[indices[i]] = i;
  }
  constexpr std::size_t kFewCells = 1 << 22;
  const std::size_t cells = sparse.rows.size() * indices.size();
  const bool stays_sparse =
      cells > std::min(std::max(kFewCells, 8 * sparse.pairs), choice.most_values);

  Columns columns = columns_for(indices, choice.like);
  std::vector<TableColumn> features;  // which the builder must not know of, or it would fill them
  if (stays_sparse) std::swap(features, columns.features);
  TableBuilder builder({.source = source, .format = format, .columns = std::move(columns)}, choice);
  RawTable& table = builder.table();
  if (choice.like != nullptr) note_other_indices(table, sparse, indices, *choice.like);
  SparseCells kept;
  stays_sparse ? kept.cells.reserve(sparse.pairs) : table.features.reserve(cells);
  for (; !sparse.rows.empty(); sparse.rows.pop_front()) {
    const SparseRows::Row& waiting = sparse.rows.front();
    const std::size_t row = builder.add_row(waiting.line, 0);
    set_target(table, row, waiting.label, choice);
    for (std::size_t i = 0; i < waiting.size; ++i) {
      const auto [index, value] = sparse.entries.pop();
      const std::uint32_t feature = feature_of[index];
      if (feature == kNoFeature) continue;
      if (!stays_sparse) builder.set_number(row, feature, value);
      if (stays_sparse && value != 0) kept.cells.push_back({feature, value});
    }
    if (stays_sparse) kept.end_row();
  }
  RawTable whole = builder.finish();
  if (stays_sparse) whole.columns.features = std::move(features);
  whole.sparse = std::move(kept);
  return whole;
}

}  // namespace

bool is_libsvm(Lines sample) {
  std::size_t pairs = 0;
  std::size_t others = 0;
  for (std::string_view line; sample.next(line);) {
    bool first = true;
    for (auto token = take_token(line); !token.empty(); token = take_token(line), first = false) {
      const auto pair = parse_pair(token);
      if ((pair && pair->value) || token.starts_with("qid:")) {
        ++pairs;
      } else if (!first || token.find_first_of(",;|") != std::string_view::npos) {
        ++others;
      }
    }
  }
  // One column of times of day makes at most half of a table's cells look so.
  return pairs > others;
}

RawTable read_libsvm(Lines& lines, const ColumnChoice& choice) {
  return as_table(read_all_rows(lines, choice), lines.source(), "LIBSVM text", choice);
}

RawTable read_sparse_rows(const SparseTable& rows,
                          const std::function<std::string(std::size_t)>& label,
                          const std::string& source, const ColumnChoice& choice) {
  if (rows.values.size() > choice.most_values) {
    throw InputError(fmt::format("{} has more than {} values", source, choice.most_values),
                     "Give a random subset of the rows");
  }
  SparseRows sparse;
  for (std::size_t row = 0; row + 1 < rows.starts.size(); ++row) {
    const auto begin = static_cast<std::size_t>(rows.starts[row]);
    const auto end = static_cast<std::size_t>(rows.starts[row + 1]);
    sparse.rows.push_back({row + 1, end - begin, label(row)});
    for (std::size_t i = begin; i < end; ++i) {
      const auto index = static_cast<std::size_t>(rows.indices[i]);
      if (index >= kMostColumns || (i > begin && rows.indices[i - 1] >= rows.indices[i]) ||
          std::abs(rows.values[i]) > std::numeric_limits<float>::max()) {
        throw InputError(
            fmt::format("{}, row {}: column {} has the value {}", source, row + 1, index + 1,
                        rows.values[i]),
            fmt::format("Give finite values, in rising columns up to {}", kMostColumns));
      }
      sparse.add(index + 1, rows.values[i]);
    }
  }
  return as_table(std::move(sparse), source, "sparse rows", choice);
}

}  // namespace shoal
