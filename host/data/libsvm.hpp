// LIBSVM's sparse text: on each line a label, and then index:value for what is not zero.
#pragma once

#include "data/lines.hpp"
#include "data/raw_table.hpp"

namespace shoal {

bool is_libsvm(Lines sample);

// The features are named by their indices, from 1, or from 0 if the file has that one.
RawTable read_libsvm(Lines& lines, const ColumnChoice& choice);

}  // namespace shoal
