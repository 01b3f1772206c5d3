// The IDX format, in which MNIST and its relatives are distributed.
#pragma once

#include "data/input_file.hpp"
#include "data/raw_table.hpp"

namespace shoal {

bool is_idx(InputFile& file);

// Each entry along the first dimension is a row. The rows have no targets.
RawTable read_idx_images(InputFile& file);

// Gives each row of `images` its label.
void read_idx_labels(InputFile& file, RawTable& images);

}  // namespace shoal
