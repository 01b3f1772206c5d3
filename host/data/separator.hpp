// Tells from a table's first lines what separates its cells.
#pragma once

#include <cstddef>
#include <vector>

#include "data/columns.hpp"
#include "data/csv.hpp"

namespace shoal {

// Those that are not empty.
std::vector<CsvRecord> records_of(Lines sample, Separator separator);

// The commonest number of cells among the records that have several, or else 1.
std::size_t usual_cell_count(const std::vector<CsvRecord>& records);

// Throws InputError where two separators fit alike.
Separator find_separator(const Lines& sample, const ColumnChoice& choice);

}  // namespace shoal
