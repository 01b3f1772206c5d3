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

using RowNumbers = std::vector<std::uint32_t>;

// Rows and columns are lists of their cells that are not zero, so that sparse tables stay sparse.
struct Cell {
  std::uint32_t place = 0;
  double value = 0;
};
using Line = std::vector<Cell>;

// Unlike NaN, it equals itself.
constexpr double kAbsent = HUGE_VAL;
// Near copies differ in at most one of so many columns.
constexpr std::size_t kColumnsForEachDifference = 5;

// Calls visit(place, one value, other value) at each place that either line has.
template <class Visit>
void side_by_side(const Line& one, const Line& other, double lacking, const Visit& visit) {
  auto a = one.begin();
  auto b = other.begin();
  while (a != one.end() || b != other.end()) {
    const bool in_one = b == other.end() || (a != one.end() && a->place <= b->place);
    const bool in_other = a == one.end() || (b != other.end() && b->place <= a->place);
    visit(in_one ? a->place : b->place, in_one ? a->value : lacking, in_other ? b->value : lacking);
    if (in_one) ++a;
    if (in_other) ++b;
  }
}

// A table, or a sample of it.
struct Sheet {
  std::size_t width = 0;
  std::size_t rows = 0;
  std::function<void(std::uint32_t row, Line& cells)> read;

  template <class Visit>
  void for_each_cell(const Visit& visit) const {
    Line cells;
    for (std::uint32_t row = 0; row < rows; ++row) {
      read(row, cells);
      for (const Cell& cell : cells) visit(row, cell);
    }
  }
};

std::uint64_t mixed_in(std::uint64_t hash, const Cell& cell) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  const auto bits = std::bit_cast<std::uint64_t>(cell.value);
  hash = (std::rotl(hash + cell.place, 29) ^ std::rotl(bits, 32)) * kOdd + 1;
  return hash ^ hash >> 31U;
}

// A class agrees by chance more often than shuffling shows, so only a quantity counts as a column.
Sheet sheet_of(const RawTable& table) {
  const auto features = static_cast<std::uint32_t>(table.columns.features.size());
  const bool quantity = has_more_numbers_than(kMostLikelyClasses, table);
  return {features + (quantity ? 1U : 0U), table.rows(),
          [&table, features, quantity](std::uint32_t row, Line& cells) {
            cells.clear();
            table.for_each_nonzero(row, [&](std::uint32_t feature, double value) {
              cells.push_back({feature, std::isnan(value) ? kAbsent : value});
            });
            const double target = quantity ? parse_number(table.targets[row]).value_or(kAbsent) : 0;
            if (target != 0) cells.push_back({features, target});
          }};
}

// The whole must outlive it.
Sheet part_of(const Sheet& whole, RowNumbers rows) {
  const std::size_t count = rows.size();
  return {whole.width, count, [&whole, rows = std::move(rows)](std::uint32_t row, Line& cells) {
            whole.read(rows[row], cells);
          }};
}

RowNumbers counting_to(std::size_t count) {
  RowNumbers rows(count);
  std::iota(rows.begin(), rows.end(), 0U);
  return rows;
}

// Of each column, the value that most rows have, or NaN. Found by Boyer and Moore's majority vote.
Line blanks_of(const Sheet& sheet) {
  struct Vote {
    double leader = 0;
    std::size_t lead = 0;
    std::size_t for_leader = 0;
    std::size_t cells = 0;
  };
  std::vector<Vote> votes(sheet.width);
  sheet.for_each_cell([&](std::uint32_t /*row*/, const Cell& cell) {
    Vote& vote = votes[cell.place];
    if (vote.lead == 0) vote.leader = cell.value;
    vote.lead = cell.value == vote.leader ? vote.lead + 1 : vote.lead - 1;
    ++vote.cells;
  });
  sheet.for_each_cell([&](std::uint32_t /*row*/, const Cell& cell) {
    if (cell.value == votes[cell.place].leader) ++votes[cell.place].for_leader;
  });
  Line blanks;
  for (std::uint32_t i = 0; i < votes.size(); ++i) {
    if (2 * votes[i].cells >= sheet.rows)
      blanks.push_back({i, 2 * votes[i].for_leader > sheet.rows ? votes[i].leader : NAN});
  }
  return blanks;
}

// A sheet's columns. Many short lists would leave the heap large, so they share one.
struct Transposed {
  std::vector<std::size_t> starts;
  Line cells;

  explicit Transposed(const Sheet& sheet) : starts(sheet.width + 1) {
    sheet.for_each_cell([&](std::uint32_t /*row*/, const Cell& cell) { ++starts[cell.place + 1]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    cells.resize(starts.back());
    std::vector<std::size_t> next = starts;
    sheet.for_each_cell([&](std::uint32_t row, const Cell& cell) {
      cells[next[cell.place]++] = {row, cell.value};
    });
  }

  std::span<Cell> operator[](std::size_t i) {
    return std::span(cells).subspan(starts[i], starts[i + 1] - starts[i]);
  }
};

Sheet sheet_of(Transposed columns, std::size_t width) {
  const std::size_t rows = columns.starts.size() - 1;
  return {width, rows, [columns = std::move(columns)](std::uint32_t row, Line& cells) mutable {
            cells.assign(columns[row].begin(), columns[row].end());
          }};
}

// Each column in an order of its own. Neighbours that spell one category as 0 and 1 are one.
Sheet shuffled(const Sheet& sheet) {
  Transposed columns(sheet);
  const PhiloxKey key = PhiloxKey::from_seed(0);
  const Stream<OneLane> stream(key, {1});
  RowNumbers free = counting_to(sheet.rows);
  std::uint32_t left = 0;  // of those, for this category
  std::uint32_t category = 0;
  RowNumbers last_category(sheet.rows);
  bool only_ones = false;
  for (std::uint32_t i = 0; i < sheet.width; ++i) {
    const auto is_one = [](const Cell& cell) { return cell.value == 1; };
    const auto fits = [&](const Cell& cell) {
      return is_one(cell) && last_category[cell.place] != category;
    };
    if (!only_ones || !std::ranges::all_of(columns[i], fits)) {
      ++category;
      left = static_cast<std::uint32_t>(sheet.rows);
      only_ones = std::ranges::all_of(columns[i], is_one);
    }
    for (Cell& cell : columns[i]) {
      last_category[cell.place] = category;
      std::swap(free[stream.words(Purpose::kShuffle, i, left)[0] % left], free[left - 1]);
      cell.place = free[--left];
    }
  }
  return sheet_of(Transposed(sheet_of(std::move(columns), sheet.rows)), sheet.width);
}

using Links = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

struct Repeats {
  RowNumbers distinct;
  Links links;  // from each other row to one of those
  double pairs = 0;
};

Repeats exact_repeats(const Sheet& sheet) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> hashes;
  Line cells;
  for (std::uint32_t row = 0; row < sheet.rows; ++row) {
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
  NearCopies(const Sheet& sheet, RowNumbers rows, Line blanks)
      : sheet_(&sheet),
        rows_(std::move(rows)),
        blanks_(std::move(blanks)),
        blocks_(std::min(sheet.width / kColumnsForEachDifference + 1, kMostBlocks)),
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

  // The cells that are not blank, zeros too. Two images agree in their blank pixels, which says
  // nothing.
  void read_telling(std::size_t place, Line& telling) {
    sheet_->read(rows_[place], cells_);
    telling.clear();
    side_by_side(cells_, blanks_, 0, [&](std::uint32_t column, double value, double blank) {
      if (value != blank) telling.push_back({column, value});
    });
  }

  // A block of blanks has the hash 0.
  void hash_blocks() {
    for (std::size_t place = 0; place < rows_.size(); ++place) {
      read_telling(place, one_);
      auto cell = one_.begin();
      for (std::size_t block = 0; block < blocks_; ++block) {
        const std::size_t end = (block + 1) * sheet_->width / blocks_;
        std::uint64_t hash = 0;
        for (; cell != one_.end() && cell->place < end; ++cell) hash = mixed_in(hash, *cell);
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

  bool are_near(std::size_t a, std::size_t b, std::size_t steps) {
    read_telling(a, one_);
    read_telling(b, other_);
    std::size_t telling = 0;
    std::size_t different = 0;
    side_by_side(one_, other_, NAN, [&](std::uint32_t /*column*/, double one, double other) {
      different += one != other ? 1 : 0;
      ++telling;
    });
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

  const Sheet* sheet_;
  RowNumbers rows_;
  Line blanks_;
  std::size_t blocks_;
  Line cells_;
  Line one_;
  Line other_;
  RowSets sets_;
  std::vector<std::uint32_t> hashes_;  // by place and block
};

bool is_far_above(std::size_t seen, std::size_t by_chance) { return seen >= 3 * by_chance + 5; }

// Where chance alone repeats most rows, copies still make far more pairs.
bool has_exact_copies(const Sheet& sample, const Repeats& seen) {
  constexpr double kFarMorePairs = 10;
  if (!is_far_above(seen.links.size(), 0)) return false;
  const Repeats chance = exact_repeats(shuffled(sample));
  return is_far_above(seen.links.size(), chance.links.size()) ||
         seen.pairs >= kFarMorePairs * (chance.pairs + 2);
}

// The sample's rows are distinct.
bool has_near_copies(const Sheet& sample, const Line& blanks) {
  const NearCopies seen(sample, counting_to(sample.rows), blanks);
  if (!is_far_above(seen.links.size(), seen.chained)) return false;
  const Sheet mixed = shuffled(sample);
  const NearCopies chance(mixed, counting_to(mixed.rows), blanks);
  return is_far_above(seen.links.size(), chance.links.size() + chance.chained);
}

RowNumbers some_of(std::span<const std::uint32_t> rows, std::size_t cells_in_row) {
  constexpr std::size_t kCells = 2'000'000;
  // If every row stood twice, so many would hold about fifty pairs.
  const auto fewest = static_cast<std::size_t>(10 * std::sqrt(rows.size()));
  const std::size_t most =
      std::max(std::clamp<std::size_t>(kCells / cells_in_row, 256, 50'000), fewest);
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
  const std::size_t cells_in_row =
      table.sparse.empty() ? whole.width : table.sparse.cells.size() / table.rows() + 1;
  const Sheet sample = part_of(whole, some_of(witnesses, cells_in_row));
  const Repeats seen = exact_repeats(sample);
  const Sheet distinct = part_of(sample, seen.distinct);
  const Line blanks = blanks_of(distinct);
  const bool near = has_near_copies(distinct, blanks);
  if (!near && !expected && !has_exact_copies(sample, seen)) return;

  const auto join = [&](const Links& links) {
    for (const auto& [one, other] : links) sets.union_set(std::size_t{one}, std::size_t{other});
  };
  Repeats all = exact_repeats(whole);
  join(all.links);
  if (near) join(NearCopies(whole, std::move(all.distinct), blanks).links);
}

}  // namespace shoal
