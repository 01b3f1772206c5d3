// Chance is measured on the same table with each column shuffled, so a table of few distinct rows
// stays ungrouped. Copies are joined throughout the table, also across groups.
// With at most 16 blocks, pairs that differ in more than 15 columns may be missed.
#include "data/examine.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "data/shuffle.hpp"
#include "data/targets.hpp"
#include "data/text.hpp"

namespace shoal {
namespace {

using Line = std::vector<double>;
using RowNumbers = std::vector<std::uint32_t>;

// Unlike NaN, it equals itself.
constexpr double kAbsent = HUGE_VAL;
// Near copies differ in at most one of so many columns.
constexpr std::size_t kColumnsForEachDifference = 5;

// A table, or a sample of it.
struct Sheet {
  std::size_t width = 0;
  std::function<void(std::uint32_t row, Line& cells)> read;
};

std::uint64_t mixed_in(std::uint64_t hash, double cell) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  hash = (std::rotl(hash, 29) ^ std::rotl(std::bit_cast<std::uint64_t>(cell), 32)) * kOdd + 1;
  return hash ^ hash >> 31U;
}

// Sparse rows are folded into so few columns that most cells hold one feature, or none. Copies stay
// copies, and near ones differ in about as large a share of their cells.
std::size_t folded_width(const RawTable& table) {
  return std::clamp<std::size_t>(8 * table.sparse.cells.size() / table.rows(), 64, 4096);
}

void fold_row(const RawTable& table, std::size_t row, std::span<double> cells) {
  std::ranges::fill(cells, 0);
  for (const auto& [feature, value] : table.sparse.of(row)) {
    const std::uint64_t hash = mixed_in(feature, 1);
    const double factor = 1 + static_cast<double>(hash >> 40U) * 0x1p-24;
    cells[hash % cells.size()] += std::isnan(value) ? kAbsent : factor * value;
  }
}

// A class agrees by chance more often than shuffling shows, so only a quantity counts as a column.
Sheet sheet_of(const RawTable& table) {
  const std::size_t features =
      table.sparse.empty() ? table.columns.features.size() : folded_width(table);
  const bool quantity = has_more_numbers_than(kMostLikelyClasses, table);
  return {features + (quantity ? 1 : 0), [&table, features, quantity](auto row, Line& cells) {
            if (!table.sparse.empty()) fold_row(table, row, std::span(cells).first(features));
            for (std::size_t i = 0; table.sparse.empty() && i < features; ++i) {
              const double value = table.feature(row, i);
              cells[i] = std::isnan(value) ? kAbsent : value + 0.0;  // the sum turns -0 into 0
            }
            if (quantity) cells.back() = parse_number(table.targets[row]).value_or(kAbsent) + 0.0;
          }};
}

RowNumbers counting_to(std::size_t count) {
  RowNumbers rows(count);
  std::iota(rows.begin(), rows.end(), 0U);
  return rows;
}

// A few rows, by column.
class Sample {
 public:
  Sample(const Sheet& whole, const RowNumbers& rows) : columns_(whole.width), rows_(rows.size()) {
    Line cells(whole.width);
    for (const std::uint32_t row : rows) {
      whole.read(row, cells);
      for (std::size_t i = 0; i < cells.size(); ++i) columns_[i].push_back(cells[i]);
    }
  }

  [[nodiscard]] RowNumbers rows() const { return counting_to(rows_); }

  [[nodiscard]] Sheet sheet() const {
    return {columns_.size(), [this](std::uint32_t row, Line& cells) {
              for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = columns_[i][row];
            }};
  }

  // Of each column, the value that most rows have, or NaN.
  [[nodiscard]] Line blanks() const {
    Line blanks;
    for (Line column : columns_) {
      const auto middle = column.begin() + std::ssize(column) / 2;
      std::ranges::nth_element(column, middle);
      blanks.push_back(2 * std::ranges::count(column, *middle) > std::ssize(column) ? *middle
                                                                                    : NAN);
    }
    return blanks;
  }

  // Each column in an order of its own. Neighbours that spell one category as 0 and 1 are one.
  [[nodiscard]] Sample shuffled() const {
    Sample mixed = *this;
    RowNumbers order;
    Line taken(rows_, 1);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Line& column = columns_[i];
      const auto fits = [](double cell, double so_far) {
        return (so_far == 0 && cell == 1) || (cell == 0 && (so_far == 0 || so_far == 1));
      };
      if (i == 0 || !std::ranges::equal(column, taken, fits)) {
        order = shuffled_order(static_cast<std::uint32_t>(rows_), 0, i + 1);
        std::ranges::fill(taken, 0);
      }
      for (std::size_t row = 0; row < rows_; ++row) {
        mixed.columns_[i][row] = column[order[row]];
        taken[row] += column[row];
      }
    }
    return mixed;
  }

 private:
  std::vector<Line> columns_;
  std::size_t rows_;
};

using Links = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

struct Repeats {
  RowNumbers distinct;
  Links links;  // from each other row to one of those
  double pairs = 0;
};

Repeats exact_repeats(const Sheet& sheet, const RowNumbers& rows) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> hashes;
  Line cells(sheet.width);
  for (const std::uint32_t row : rows) {
    sheet.read(row, cells);
    hashes.emplace_back(std::accumulate(cells.begin(), cells.end(), std::uint64_t{}, mixed_in),
                        row);
  }
  std::ranges::sort(hashes);
  Repeats repeats;
  for (std::size_t i = 0, first = 0; i < hashes.size(); ++i) {
    if (hashes[i].first != hashes[first].first) first = i;
    repeats.pairs += static_cast<double>(i - first);
    if (i == first) repeats.distinct.push_back(hashes[i].second);
    if (i > first) repeats.links.emplace_back(hashes[i].second, hashes[first].second);
  }
  std::ranges::sort(repeats.distinct);
  return repeats;
}

// Near copies must agree on one whole block of columns, if there are more blocks than differences.
// So each block sorts the rows once, and only neighbours are compared.
class NearCopies {
 public:
  NearCopies(Sheet sheet, RowNumbers rows, Line blanks)
      : sheet_(std::move(sheet)),
        rows_(std::move(rows)),
        blanks_(std::move(blanks)),
        blocks_(std::min(sheet_.width / kColumnsForEachDifference + 1, kMostBlocks)),
        one_(sheet_.width),
        other_(sheet_.width),
        sets_(rows_.size()) {
    if (blocks_ == 1) return;
    hash_blocks();
    for (std::size_t block = 0; block < blocks_; ++block) link_neighbours(block);
    keep_tight_sets();
  }

  Links links;
  // Rows that only a chain of small differences joins, as in a table of all combinations.
  std::size_t chained = 0;

 private:
  static constexpr std::size_t kMostBlocks = 16;

  // A block of blanks has the hash 0.
  void hash_blocks() {
    for (const std::uint32_t row : rows_) {
      sheet_.read(row, one_);
      for (std::size_t block = 0, i = 0; block < blocks_; ++block) {
        std::uint64_t hash = 0;
        for (; i < (block + 1) * sheet_.width / blocks_; ++i) {
          if (one_[i] != blanks_[i]) hash = mixed_in(hash + i, one_[i]);
        }
        hashes_.push_back(static_cast<std::uint32_t>(hash));
      }
    }
  }

  void link_neighbours(std::size_t block) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> sorted;  // a hash and its place
    for (std::uint32_t place = 0; place < rows_.size(); ++place) {
      if (const auto hash = hashes_[place * blocks_ + block]) sorted.emplace_back(hash, place);
    }
    std::ranges::sort(sorted, [&](const auto& a, const auto& b) {
      for (std::size_t step = 1; a.first == b.first && step < blocks_; ++step) {
        const auto next = [&](auto row) {
          return hashes_[row * blocks_ + (block + step) % blocks_];
        };
        if (next(a.second) != next(b.second)) return next(a.second) < next(b.second);
      }
      return a < b;
    });
    for (std::size_t i = 1; i < sorted.size(); ++i) {
      const std::size_t a = sorted[i - 1].second;
      const std::size_t b = sorted[i].second;
      if (sorted[i - 1].first != sorted[i].first || sets_.find_set(a) == sets_.find_set(b))
        continue;
      if (are_near(a, b, 1)) sets_.union_set(a, b);
    }
  }

  // Two images agree in their blank pixels, which says nothing.
  bool are_near(std::size_t a, std::size_t b, std::size_t steps) {
    sheet_.read(rows_[a], one_);
    sheet_.read(rows_[b], other_);
    std::size_t telling = 0;
    std::size_t different = 0;
    for (std::size_t i = 0; i < one_.size(); ++i) {
      different += one_[i] != other_[i] ? 1 : 0;
      telling += one_[i] != other_[i] || one_[i] != blanks_[i] ? 1 : 0;
    }
    return different * kColumnsForEachDifference <= steps * telling;
  }

  // Two copies of one original are at most two steps apart.
  void keep_tight_sets() {
    std::vector<bool> loose(rows_.size());
    for (std::size_t place = 0; place < rows_.size(); ++place) {
      const std::size_t root = sets_.find_set(place);
      if (root != place && !loose[root]) loose[root] = !are_near(place, root, 2);
    }
    for (std::size_t place = 0; place < rows_.size(); ++place) {
      const std::size_t root = sets_.find_set(place);
      if (root != place && loose[root]) ++chained;
      if (root != place && !loose[root]) links.emplace_back(rows_[place], rows_[root]);
    }
  }

  Sheet sheet_;
  RowNumbers rows_;
  Line blanks_;
  std::size_t blocks_;
  Line one_;
  Line other_;
  RowSets sets_;
  std::vector<std::uint32_t> hashes_;  // by place and block
};

bool is_far_above(std::size_t seen, std::size_t by_chance) { return seen >= 3 * by_chance + 5; }

// Where chance alone repeats most rows, copies still make far more pairs.
bool has_exact_copies(const Sample& sample, const Repeats& seen) {
  constexpr double kFarMorePairs = 10;
  if (!is_far_above(seen.links.size(), 0)) return false;
  const Sample mixed = sample.shuffled();
  const Repeats chance = exact_repeats(mixed.sheet(), mixed.rows());
  return is_far_above(seen.links.size(), chance.links.size()) ||
         seen.pairs >= kFarMorePairs * (chance.pairs + 2);
}

// The sample's rows are distinct.
bool has_near_copies(const Sample& sample, const Line& blanks) {
  const NearCopies seen(sample.sheet(), sample.rows(), blanks);
  if (!is_far_above(seen.links.size(), seen.chained)) return false;
  const Sample mixed = sample.shuffled();
  const NearCopies chance(mixed.sheet(), mixed.rows(), blanks);
  return is_far_above(seen.links.size(), chance.links.size() + chance.chained);
}

RowNumbers some_of(std::span<const std::uint32_t> rows, std::size_t width) {
  constexpr std::size_t kCells = 2'000'000;
  // If every row stood twice, so many would hold about fifty pairs.
  const auto fewest = static_cast<std::size_t>(10 * std::sqrt(rows.size()));
  const std::size_t most = std::max(std::clamp<std::size_t>(kCells / width, 256, 50'000), fewest);
  RowNumbers some = shuffled_order(static_cast<std::uint32_t>(rows.size()), 0);
  some.resize(std::min(some.size(), most));
  for (std::uint32_t& row : some) row = rows[row];
  return some;
}

}  // namespace

void join_copies(const RawTable& table, std::span<const std::uint32_t> witnesses, bool expected,
                 RowSets& sets) {
  const Sheet whole = sheet_of(table);
  if (whole.width == 0) return;
  const Sample sample(whole, some_of(witnesses, whole.width));
  const Repeats seen = exact_repeats(sample.sheet(), sample.rows());
  const Sample distinct(sample.sheet(), seen.distinct);
  const Line blanks = distinct.blanks();
  const bool near = has_near_copies(distinct, blanks);
  if (!near && !expected && !has_exact_copies(sample, seen)) return;

  const auto join = [&](const Links& links) {
    for (const auto& [one, other] : links) sets.union_set(std::size_t{one}, std::size_t{other});
  };
  Repeats all = exact_repeats(whole, counting_to(table.rows()));
  join(all.links);
  if (near) join(NearCopies(whole, std::move(all.distinct), blanks).links);
}

}  // namespace shoal
