// Reads a table from files, whose format it recognises by their content.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "data/input_file.hpp"
#include "data/raw_table.hpp"
#include "shoal/data_table.hpp"

namespace shoal {

struct TableFiles {
  std::optional<std::string> data;
  std::optional<std::string> labels;  // beside an IDX or NumPy array
  std::filesystem::path folder;      // from which relative paths start, if not from the working one
  std::optional<std::string> sheet;  // the training file's serves the test file too
};

struct SheetChoice {
  std::optional<std::string> name;  // or its number from 1. Without it, the only table is read
  // With another file, so that it need not apply to this one: to a CSV file, or a lone sheet.
  bool shared = false;
};

// `labels` may be null. The table may lack a target: images without labels do, and so may a table
// that is matched to the training table's columns.
RawTable read_table(InputFile& data, InputFile* labels, const ColumnChoice& choice,
                    const SheetChoice& sheet = {});

RawTable read_table(const DataTable& table, const ColumnChoice& choice);

using MemoryTable = std::variant<DataTable, SparseTable>;
RawTable read_memory_table(const MemoryTable& table, const ColumnChoice& choice);

// `files.data` must be given.
RawTable read_table(const TableFiles& files, const ColumnChoice& choice);

// The training rows, and after them those of the test files, if there are any. No `training.data`
// stands for the embedded example.
RawTable read_training_table(const TableFiles& training, const TableFiles& test,
                             const ColumnChoice& choice);

}  // namespace shoal
