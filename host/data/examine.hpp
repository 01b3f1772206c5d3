// Settles what a table's columns and rows are, before any is split off (docs/guide/groups.md).
#pragma once

#include <boost/pending/disjoint_sets.hpp>
#include <cstdint>
#include <span>

#include "data/raw_table.hpp"

namespace shoal {

// Takes ids and dates out of the features, finds the rows that belong together, and notes their
// times. A table that is matched to the training table only gets its groups.
void examine(RawTable& table, const ColumnChoice& choice);

// Finds rows that agree in all columns, or nearly all, far more often than chance would have it.

using RowSets = boost::disjoint_sets_with_storage<>;

// Joins the sets of rows that are copies. Whether the table has any is judged by the `witnesses`,
// rows that are not yet known to belong together. `expected` takes exact ones for granted.
void join_copies(const RawTable& table, std::span<const std::uint32_t> witnesses, bool expected,
                 RowSets& sets);

}  // namespace shoal
