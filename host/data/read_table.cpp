#include "data/read_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "data/examine.hpp"
#include "data/example.hpp"
#include "data/formats.hpp"
#include "data/text.hpp"
#include "data/zip_archive.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

// A test file shares these options with the training file, which may be of another format.
void refuse_dialect(const InputFile& file, const ColumnChoice& choice) {
  const Dialect& dialect = choice.dialect;
  const bool given = dialect.header || dialect.separator || dialect.decimal;
  if (!given || (choice.like != nullptr && !choice.may_lack_target)) return;
  throw InputError(fmt::format("--header, --separator and --decimal do not apply to {}, which is "
                               "no text table",
                               file.path()),
                   "Leave them out");
}

RawTable read_text(InputFile& file, const ColumnChoice& choice) {
  Lines lines(file, encoding_for(file, choice));
  if (is_arff(lines.sample())) {
    refuse_dialect(file, choice);
    return read_arff(lines, choice);
  }
  if (choice.dialect.separator || !is_libsvm(lines.sample())) return read_text_table(lines, choice);
  refuse_dialect(file, choice);
  if (!choice.named_columns().empty()) {
    throw InputError(
        "--target, --ignore and other options that name a column do not apply to the LIBSVM file " +
            file.path(),
        "Leave them out: each line begins with its label");
  }
  return read_libsvm(lines, choice);
}

ArrayHeader read_array_header(InputFile& file) {
  if (is_idx(file)) return read_idx_header(file);
  if (is_npy(file)) return read_npy_header(file);
  throw InputError(file.path() + " is not an IDX file or a NumPy array",
                   "Give the labels in one of those formats");
}

RawTable read_array(InputFile& file, bool labels_apart, const ColumnChoice& choice) {
  const bool idx = is_idx(file);
  const ArrayHeader header = read_array_header(file);
  RawTable table =
      read_array_rows(file, header, labels_apart || idx || header.shape.size() > 2, choice);
  table.is_idx = idx;
  return table;
}

void require_target(const RawTable& table, std::string_view labels_option,
                    const std::string& target_name) {
  if (table.columns.target) return;
  if (table.row_noun != "line" && !table.columns.named) {
    throw InputError(table.source + " holds images or features, and no labels",
                     fmt::format("Name their file with {}", labels_option));
  }
  throw InputError(fmt::format("{} lacks the target, {}", table.source, in_quotes(target_name)),
                   "Give it the training table's columns");
}

void require_one_standard_input(std::initializer_list<std::optional<std::string>> paths) {
  if (std::ranges::count(paths, std::optional(std::string(kStandardInput))) <= 1) return;
  throw InputError("two files are to come from standard input", "Give all but one a path");
}

void refuse_labels(const InputFile& data, const InputFile* labels) {
  if (labels == nullptr) return;
  throw InputError(fmt::format("the labels in {} belong beside IDX images or a NumPy array, and {} "
                               "is neither",
                               labels->path(), data.path()),
                   "Leave the labels out: a table has its target in a column");
}

RawTable read_any(InputFile& data, InputFile* labels, const ColumnChoice& choice,
                  const SheetChoice& sheet) {
  const auto archive = is_zip(data) ? std::optional<ZipArchive>(std::in_place, data) : std::nullopt;
  const bool arrays = archive || is_idx(data) || is_npy(data);
  if (archive) refuse_other_archive(*archive);
  if (!arrays) refuse_other_format(data);
  if (archive && is_workbook(*archive)) {
    refuse_labels(data, labels);
    return read_workbook(*archive, sheet, choice);
  }
  if (sheet.name && !sheet.shared) {
    throw InputError(fmt::format("--sheet does not apply to {}, which is no workbook", data.path()),
                     "Leave it out");
  }
  if (!arrays) {
    refuse_labels(data, labels);
    return read_text(data, choice);
  }
  refuse_dialect(data, choice);
  const bool apart = labels != nullptr;
  RawTable table = archive ? read_npz(*archive, apart, choice) : read_array(data, apart, choice);
  if (apart) read_array_labels(*labels, read_array_header(*labels), table, choice);
  return table;
}

RawTable read_files(const TableFiles& files, const ColumnChoice& choice, const SheetChoice& sheet) {
  require_one_standard_input({files.data, files.labels});
  InputFile data(located(files.data.value_or(""), files.folder), "data file");
  if (!files.labels) return read_table(data, nullptr, choice, sheet);
  InputFile labels(located(*files.labels, files.folder), "file of labels");
  return read_table(data, &labels, choice, sheet);
}

}  // namespace

RawTable read_table(InputFile& data, InputFile* labels, const ColumnChoice& choice,
                    const SheetChoice& sheet) {
  RawTable table = read_any(data, labels, choice, sheet);
  examine(table, choice);
  return table;
}

RawTable read_table(const TableFiles& files, const ColumnChoice& choice) {
  return read_files(files, choice, {files.sheet});
}

RawTable read_training_table(const TableFiles& training, const TableFiles& test,
                             const ColumnChoice& choice) {
  require_one_standard_input({training.data, training.labels, test.data, test.labels});
  const SheetChoice sheet{training.sheet, test.data.has_value()};
  RawTable table = training.data
                       ? read_files(training, choice, sheet)
                       : parse_csv_table(example_csv(), std::string(kExampleName), choice);
  require_target(table, "--labels", "");
  if (!test.data) return table;
  RawTable held_out = read_files(test, {.like = &table.columns, .dialect = choice.dialect}, sheet);
  require_target(held_out, "--test-labels", table.target_name());
  table.append_test_rows(std::move(held_out));
  return table;
}

}  // namespace shoal
