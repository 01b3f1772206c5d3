// Settles what a table's columns and rows are, before any is split off (docs/groups.md).
#pragma once

#include "data/raw_table.hpp"

namespace shoal {

// Takes ids and dates out of the features, finds the rows that belong together, and notes their
// times. A table that is matched to the training table only gets its groups.
void examine(RawTable& table, const ColumnChoice& choice);

}  // namespace shoal
