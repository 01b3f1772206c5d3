// The data as chains see it, and the two ways to go through its rows.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shoal/lane.hpp"

namespace shoal {

// Rows are padded with zeros, so that every team can read whole registers of them.
SHOAL_INLINE constexpr std::uint32_t row_stride(std::uint32_t width) {
  return width <= 4 ? 4 : (width + 15) / 16 * 16;
}

// A row of at most this many features has its target next, so that one load fetches both.
inline constexpr std::uint32_t kInlineTargetColumn = 2;

struct SparseValue {
  std::uint32_t index = 0;
  float value = 0;
};

struct SparseRow {
  const SparseValue* first;
  const SparseValue* last;

  [[nodiscard]] SHOAL_INLINE const SparseValue* begin() const { return first; }
  [[nodiscard]] SHOAL_INLINE const SparseValue* end() const { return last; }
  [[nodiscard]] SHOAL_INLINE std::uint32_t size() const {
    return static_cast<std::uint32_t>(last - first);
  }
};

struct Table {
  const float* features = nullptr;  // row-major; a bias is a last feature equal to 1
  const float* targets = nullptr;
  const float* centre_scores = nullptr;  // each row times the prior's centre, or null for zeros
  std::uint32_t width = 0;
  std::uint32_t stride = 0;
  // Sparse rows have these two in place of the features. Their stride is 1, so that a row's offset
  // is its number. Only the lock-step engine reads them.
  const std::uint32_t* starts = nullptr;  // of each row's values, and the end of the last
  const SparseValue* values = nullptr;

  [[nodiscard]] SHOAL_INLINE SparseRow values_of(std::uint32_t row) const {
    return {values + starts[row], values + starts[row + 1]};
  }

  // Of a sparse row with weights that lie `spacing` apart.
  [[nodiscard]] SHOAL_INLINE float sparse_product(std::uint32_t row, const float* weights,
                                                  std::uint32_t spacing) const {
    float sum = 0;
    for (const SparseValue one : values_of(row)) {
      sum += one.value * weights[std::size_t{one.index} * spacing];
    }
    return sum;
  }
};

// Every row of a range, the same for all chains.
struct RowRange {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  template <class Visit>
  SHOAL_INLINE void for_each(const Visit& visit) const {
    for (std::uint32_t row = first; row < first + count; ++row) visit(row);
  }

  // Rows 4 index to 4 index + 3. The last row stands in for any past the end.
  [[nodiscard]] SHOAL_INLINE Quad<std::uint32_t> quad(std::uint32_t index) const {
    const auto row = [&](std::uint32_t i) { return first + (i < count ? i : count - 1); };
    return {row(4 * index), row(4 * index + 1), row(4 * index + 2), row(4 * index + 3)};
  }
};

// `count` rows of a range, drawn with replacement by each chain for itself.
template <class Draws>
struct SampledRows {
  RowRange range;
  std::uint32_t count = 0;
  Draws draws;

  // Rows 4 index to 4 index + 3.
  [[nodiscard]] SHOAL_INLINE auto quad(std::uint32_t index) const {
    auto words = draws(index);
    SHOAL_UNROLL
    for (auto& word : words) word = row_of(word);
    return words;
  }

  template <class Word>
  [[nodiscard]] SHOAL_INLINE Word row_of(Word word) const {
    return multiply_high(word, range.count) + range.first;
  }

  template <class Visit>
  SHOAL_INLINE void for_each(const Visit& visit) const {
    decltype(draws(0)) words{};
    for (std::uint32_t taken = 0; taken < count; ++taken) {
      if (taken % 4 == 0) words = draws(taken / 4);
      visit(row_of(words[0]));
      // Shifting, not indexing, keeps the words in registers.
      words = {words[1], words[2], words[3], words[0]};
    }
  }
};

// Rows whose numbers stand in a list, which is readable to a whole quad.
struct ListedRows {
  const std::uint32_t* numbers = nullptr;
  std::uint32_t count = 0;

  template <class Visit>
  SHOAL_INLINE void for_each(const Visit& visit) const {
    for (std::uint32_t i = 0; i < count; ++i) visit(numbers[i]);
  }

  [[nodiscard]] SHOAL_INLINE Quad<std::uint32_t> quad(std::uint32_t index) const {
    const std::uint32_t* first = numbers + std::size_t{4} * index;
    return {first[0], first[1], first[2], first[3]};
  }
};

// In place of a number of rows to draw.
inline constexpr std::uint32_t kAllRows = 0;

// Calls use(rows) with `count` sampled rows of the range, or with all of it.
template <class Draws, class Use>
SHOAL_INLINE void with_rows(RowRange range, std::uint32_t count, const Draws& draws,
                            const Use& use) {
  if (count == kAllRows) {
    use(range);
  } else {
    use(SampledRows<Draws>{range, count, draws});
  }
}

// The table holds the prior rows, then the certified rows, then the test rows.
struct Split {
  std::uint32_t prior = 0;
  std::uint32_t certified = 0;
  std::uint32_t test = 0;

  [[nodiscard]] SHOAL_INLINE RowRange prior_rows() const { return {0, prior}; }
  [[nodiscard]] SHOAL_INLINE RowRange certified_rows() const { return {prior, certified}; }
  [[nodiscard]] SHOAL_INLINE RowRange training_rows() const { return {0, prior + certified}; }
  [[nodiscard]] SHOAL_INLINE RowRange test_rows() const { return {prior + certified, test}; }
  [[nodiscard]] SHOAL_INLINE RowRange part(std::uint32_t index) const {
    if (index == 0) return prior_rows();
    return index == 1 ? certified_rows() : test_rows();
  }
};

// How many rows of a range to score when `wanted` would do. Rows that all chains share are the
// cheaper ones, so a sample of half the range or more is not worth drawing.
SHOAL_INLINE std::uint32_t rows_to_score(std::uint32_t wanted, std::uint32_t available) {
  return wanted >= available / 2 ? kAllRows : wanted;
}

// Consecutive rows whose groups all have one size, so that the rows' mean is the groups' mean.
struct Stratum {
  std::uint32_t rows = 0;
  float share = 1;  // of the groups in its part of the split, rounded up

  // Never below its share of `wanted`, so no draw weighs more than one of `wanted` plain draws.
  [[nodiscard]] SHOAL_INLINE std::uint32_t rows_to_score(std::uint32_t wanted) const {
    if (wanted == kAllRows) return kAllRows;
    const auto due = static_cast<std::uint32_t>(share * static_cast<float>(wanted)) + 1;
    return shoal::rows_to_score(due < wanted ? due : wanted, rows);
  }
};

}  // namespace shoal
