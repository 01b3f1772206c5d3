#include "data/read_table.hpp"

#include <fmt/core.h>

#include "data/example.hpp"
#include "data/idx.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

RawTable read_images(InputFile& file, const TableFiles& files, const ColumnChoice& choice) {
  if (!choice.target.empty() || !choice.ignore.empty()) {
    throw InputError("--target and --ignore do not apply to the IDX file " + file.path(),
                     "Leave them out, and name the labels with --labels");
  }
  RawTable table = read_idx_images(file);
  if (choice.like != nullptr && choice.like->features.size() != table.columns.features.size()) {
    throw InputError(
        fmt::format("{} has {} values in each image, and the training table had {} "
                    "features",
                    file.path(), table.columns.features.size(), choice.like->features.size()),
        "Give images of the same size");
  }
  if (files.labels) {
    InputFile labels(*files.labels, "file of labels");
    read_idx_labels(labels, table);
  }
  return table;
}

void require_target(const RawTable& table, std::string_view labels_option,
                    const std::string& target_name) {
  if (table.columns.target) return;
  if (table.is_idx) {
    throw InputError(table.source + " holds images, and no labels",
                     fmt::format("Name their file with {}", labels_option));
  }
  throw InputError(fmt::format("{} lacks the target, {}", table.source, in_quotes(target_name)),
                   "Give it the training table's columns");
}

void widen_bytes(RawTable& table) {
  for (const char byte : table.bytes) table.features.push_back(static_cast<unsigned char>(byte));
  table.bytes.clear();
}

void append_test_rows(RawTable& table, RawTable test) {
  if (table.bytes.empty() != test.bytes.empty()) {
    widen_bytes(table);
    widen_bytes(test);
  }
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  append(table.features, test.features);
  append(table.bytes, test.bytes);
  append(table.targets, test.targets);
  append(table.lines, test.lines);
  table.test_rows = test.rows();
  table.test_source = test.source;
}

}  // namespace

RawTable read_table(const TableFiles& files, const ColumnChoice& choice) {
  InputFile file(files.data.value_or(""), "data file");
  if (is_idx(file)) return read_images(file, files, choice);
  if (files.labels) {
    throw InputError(fmt::format("the labels in {} belong beside IDX images, and {} is none",
                                 *files.labels, file.path()),
                     "Leave the labels out: a CSV file has its target in a column");
  }
  return parse_csv_table(file.read_text(), file.path(), choice);
}

RawTable read_training_table(const TableFiles& training, const TableFiles& test,
                             const ColumnChoice& choice) {
  RawTable table = training.data
                       ? read_table(training, choice)
                       : parse_csv_table(example_csv(), std::string(kExampleName), choice);
  require_target(table, "--labels", "");
  if (!test.data) return table;
  RawTable held_out = read_table(test, {.like = &table.columns});
  require_target(held_out, "--test-labels", table.target_name());
  append_test_rows(table, std::move(held_out));
  return table;
}

}  // namespace shoal
