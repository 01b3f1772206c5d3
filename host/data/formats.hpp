// The formats of a table, each read by the source file of its name.
#pragma once

#include <functional>
#include "data/array.hpp"
#include "data/input_file.hpp"
#include "data/lines.hpp"
#include "data/raw_table.hpp"
#include "data/read_table.hpp"
#include "shoal/data_table.hpp"

namespace shoal {

class ZipArchive;

// Reads a table of text, however it was saved.
RawTable read_text_table(Lines& lines, const ColumnChoice& choice);
// The option's, or else the training file's. Empty for UTF-8.
std::string encoding_for(InputFile& file, const ColumnChoice& choice);

// LIBSVM's sparse text: on each line a label, and then index:value for what is not zero.

bool is_libsvm(Lines sample);

// The features are named by their indices, from 1, or from 0 if the file has that one.
RawTable read_libsvm(Lines& lines, const ColumnChoice& choice);

// The same for rows in memory.
RawTable read_sparse_rows(const SparseTable& rows,
                          const std::function<std::string(std::size_t)>& label,
                          const std::string& source, const ColumnChoice& choice);

// The IDX format, in which MNIST and its relatives are distributed.

bool is_idx(InputFile& file);

// The file must be one for which is_idx holds.
ArrayHeader read_idx_header(InputFile& file);

// The header of NumPy's .npy format, versions 1 to 3.

bool is_npy(InputFile& file);

ArrayHeader read_npy_header(InputFile& file);

// A user's .npz archive: one array with the target in it, or the features and the labels apart.

bool is_zip(InputFile& file);

// Of an archive with both, the training table takes the training arrays, and any other table the
// test arrays. With `labels_apart` it reads no labels.
RawTable read_npz(const ZipArchive& archive, bool labels_apart, const ColumnChoice& choice);

// Excel's .xlsx.

bool is_workbook(const ZipArchive& archive);

RawTable read_workbook(const ZipArchive& archive, const SheetChoice& wanted,
                       const ColumnChoice& choice);

// Weka's ARFF.

bool is_arff(Lines sample);

RawTable read_arff(Lines& lines, const ColumnChoice& given);

// These throw InputError for a format that is known and not read, and say how to use it.

void refuse_other_format(InputFile& file);

// It lets workbooks and archives of arrays pass.
void refuse_other_archive(const ZipArchive& archive);

}  // namespace shoal
