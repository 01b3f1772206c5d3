// Binary arrays as tables. IDX and NumPy's formats differ only in their headers.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "data/element.hpp"
#include "data/input_file.hpp"
#include "data/raw_table.hpp"

namespace shoal {

// The values follow it in the file.
struct ArrayHeader {
  std::string_view format;    // for messages
  std::string_view row_noun;  // likewise
  ElementType type;
  std::vector<std::uint64_t> shape;
  bool fortran_order = false;
  std::size_t bytes = 0;  // of a NumPy header itself
};

// Each entry along the first dimension is a row. With `labels_apart` the array has no target, and
// read_array_labels may add one.
RawTable read_array_rows(InputFile& file, const ArrayHeader& header, bool labels_apart,
                         const ColumnChoice& choice);

void read_array_labels(InputFile& file, const ArrayHeader& header, RawTable& table,
                       const ColumnChoice& choice);

}  // namespace shoal
