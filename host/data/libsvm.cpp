#include "data/formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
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
  if (token.starts_with('#')) return line = {};
  return token;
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
    if (!pair || !pair->value) {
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
    sparse.entries.push(pair->index, *pair->value);
    sparse.lowest = std::min(sparse.lowest, pair->index);
    sparse.highest = std::max(sparse.highest, pair->index);
  }
  sparse.rows.back().size = indices.size();
  if (!std::ranges::is_sorted(indices)) std::ranges::sort(indices);
  if (const auto twice = std::ranges::adjacent_find(indices); twice != indices.end()) {
    throw fault(fmt::format(", column {}: the index stands twice", *twice), "Give it once");
  }
}

// The features' first index, and the columns.
std::pair<std::size_t, Columns> columns_for(const SparseRows& sparse, const Columns* like) {
  std::size_t first = sparse.lowest;
  if (like != nullptr) {
    first = like->sparse && !like->features.empty() && like->features.front().name == "0" ? 0 : 1;
  }
  const std::size_t count = like != nullptr ? like->features.size() : sparse.highest + 1 - first;
  Columns columns{.count = count + 1, .target = TableColumn{"label", count}, .sparse = true};
  for (std::size_t i = 0; i < count; ++i) {
    columns.features.push_back(like != nullptr ? like->features[i] : TableColumn{});
    columns.features.back().name = std::to_string(first + i);
    columns.features.back().index = i;
  }
  return {first, columns};
}

// The training rows of a LIBSVM file may well lack an index, but a table states all its columns.
void note_other_indices(RawTable& table, const SparseRows& sparse, std::size_t first,
                        const Columns& like) {
  const std::size_t end = first + like.features.size();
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
  SparseRows sparse;
  std::vector<std::size_t> indices;
  for (std::string_view line; lines.next(line);) {
    read_row(line, lines, sparse, indices);
    const std::size_t width = choice.like != nullptr ? choice.like->features.size() : 0;
    const auto rows = static_cast<double>(sparse.rows.size());
    const auto columns = static_cast<double>(std::max(width, sparse.highest));
    if (fits_limits(rows, columns, choice)) continue;
    require_within_limits(rows, columns, choice,
                          fmt::format("{}, line {}", lines.source(), lines.number()));
  }
  auto [first, columns] = columns_for(sparse, choice.like);
  const std::size_t count = columns.features.size();
  TableBuilder builder(
      {.source = lines.source(), .format = "LIBSVM text", .columns = std::move(columns)}, choice);
  if (choice.like != nullptr) note_other_indices(builder.table(), sparse, first, *choice.like);
  builder.table().features.reserve(sparse.rows.size() * count);
  for (; !sparse.rows.empty(); sparse.rows.pop_front()) {
    const SparseRows::Row& waiting = sparse.rows.front();
    const std::size_t row = builder.add_row(waiting.line, 0);
    set_target(builder.table(), row, waiting.label, choice);
    for (std::size_t i = 0; i < waiting.size; ++i) {
      const auto [index, value] = sparse.entries.pop();
      if (index >= first && index < first + count) builder.set_number(row, index - first, value);
    }
  }
  return builder.finish();
}

}  // namespace shoal
