// A user's .npz archive: one array with the target in it, or the features and the labels apart.
#pragma once

#include "data/input_file.hpp"
#include "data/raw_table.hpp"

namespace shoal {

bool is_zip(InputFile& file);

// Of an archive with both, the training table takes the training arrays, and any other table the
// test arrays. With `labels_apart` it reads no labels.
RawTable read_npz(InputFile& file, bool labels_apart, const ColumnChoice& choice);

}  // namespace shoal
