// The header of NumPy's .npy format, versions 1 to 3.
#pragma once

#include "data/array.hpp"

namespace shoal {

bool is_npy(InputFile& file);

ArrayHeader read_npy_header(InputFile& file);

}  // namespace shoal
