// Tells whether a table's first record names the columns or is a row.
#pragma once

#include <span>
#include <string>

#include "data/columns.hpp"
#include "data/csv.hpp"

namespace shoal {

// Whether it has the names that the options or the training table lead one to expect.
bool has_expected_names(const CsvRecord& record, const ColumnChoice& choice);

// Judges the first record by those below it. Throws InputError where they leave it in doubt.
bool starts_with_header(std::span<const CsvRecord> records, const ColumnChoice& choice,
                        const std::string& source);

}  // namespace shoal
