// The IDX format, in which MNIST and its relatives are distributed.
#pragma once

#include "data/array.hpp"

namespace shoal {

bool is_idx(InputFile& file);

// The file must be one for which is_idx holds.
ArrayHeader read_idx_header(InputFile& file);

}  // namespace shoal
