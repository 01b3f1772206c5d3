// Shuffles a table's independent draws, and splits them into prior, certified and test rows.
#pragma once

#include <cstdint>
#include <vector>

#include "data/preparation.hpp"
#include "data/raw_table.hpp"
#include "shoal/chain/rows.hpp"

namespace shoal {

// A draw is a group, or a row that is in none. Its rows stand together, in a random order.
struct Arrangement {
  std::vector<std::uint32_t> order;  // the table's rows, as the chains see them
  std::vector<std::uint32_t> ends;   // of each draw's rows, in that order
  Split split;                       // of the rows
  Split draws;                       // of the draws. The bound's n is `draws.certified`

  [[nodiscard]] RowRange rows_of(std::uint32_t draw) const {
    const std::uint32_t first = draw == 0 ? 0 : ends[draw - 1];
    return {first, ends[draw] - first};
  }

  // The mean over a range of draws of each one's mean of value(row).
  template <class Value>
  [[nodiscard]] double mean_over(RowRange some, const Value& value) const {
    double sum = 0;
    some.for_each([&](std::uint32_t draw) {
      const RowRange rows = rows_of(draw);
      rows.for_each(
          [&](std::uint32_t row) { sum += static_cast<double>(value(row)) / rows.count; });
    });
    return sum / some.count;
  }

  // Empty if each draw is one row.
  [[nodiscard]] std::vector<Stratum> strata() const;
};

// The test rows come last in the shuffled order, so the prior fraction does not change them.
// In an `ordered` table they are the latest.
Arrangement arrange(const RawTable& table, const Preparation& preparation, std::uint64_t seed);

}  // namespace shoal
