// Picks a text table's rows from among its titles, comments, totals and footers.
#pragma once

#include <cstddef>
#include <functional>

#include "data/layout.hpp"

namespace shoal {

struct PassedOver {
  std::size_t lines = 0;        // of titles and comments
  std::size_t footer_line = 0;  // the first of the totals and notes below the rows, if any
};

// `sample` is the one that gave the layout. What may be a damaged row is handed on as a row.
PassedOver for_each_row(Lines& lines, Separator separator, const Layout& layout,
                        std::span<const CsvRecord> sample, const ColumnChoice& choice,
                        const std::function<void(const RecordView&)>& use);

}  // namespace shoal
