// Finds rows that agree in all columns, or nearly all, far more often than chance would have it.
#pragma once

#include <boost/pending/disjoint_sets.hpp>
#include <cstdint>
#include <span>

#include "data/raw_table.hpp"

namespace shoal {

using RowSets = boost::disjoint_sets_with_storage<>;

// Joins the sets of rows that are copies. Whether the table has any is judged by the `witnesses`,
// rows that are not yet known to belong together. `expected` takes exact ones for granted.
void join_copies(const RawTable& table, std::span<const std::uint32_t> witnesses, bool expected,
                 RowSets& sets);

}  // namespace shoal
