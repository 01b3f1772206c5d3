#include "data/array.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "data/lines.hpp"
#include "data/table_builder.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

struct Extent {
  std::size_t rows = 0;
  std::size_t width = 0;
};

Extent extent_of(const InputFile& file, const ArrayHeader& header, const ColumnChoice& choice) {
  const double rows = header.shape.empty() ? 0 : static_cast<double>(header.shape.front());
  double width = 1;
  for (std::size_t i = 1; i < header.shape.size(); ++i) {
    width = std::min(1e18, width * static_cast<double>(header.shape[i]));
  }
  if (rows * width == 0) {
    throw InputError(fmt::format("{}: the {} header promises 0 values", file.path(), header.format),
                     "Give an array with a row for each example");
  }
  require_within_limits(rows, width, choice,
                        fmt::format("{}, in its {} header", file.path(), header.format));
  return {static_cast<std::size_t>(rows), static_cast<std::size_t>(width)};
}

// Calls use(bytes) for runs of whole elements, which together are what the header promises.
template <class Use>
void read_values(InputFile& file, const ArrayHeader& header, Extent extent, const Use& use) {
  const std::size_t promised = extent.rows * extent.width * header.type.bytes;
  const auto refuse = [&](const std::string& held) {
    throw InputError(fmt::format("{}: the {} header promises {} bytes of values, and the file "
                                 "holds {}",
                                 file.path(), header.format, promised, held),
                     "Download or save it again");
  };
  // Fortran's first column touches every row, so a false header could claim much memory.
  const std::size_t earnest = header.fortran_order ? promised / 16 : 0;
  if (const std::size_t held = file.peek(earnest).size(); held < earnest) {
    refuse(std::to_string(held));
  }
  const std::size_t run = (1 + (std::size_t{1} << 16U) / header.type.bytes) * header.type.bytes;
  for (std::size_t done = 0; done < promised; done += run) {
    const std::size_t wanted = std::min(run, promised - done);
    const std::string bytes = file.read(wanted);
    if (bytes.size() < wanted) refuse(std::to_string(done + bytes.size()));
    use(std::string_view(bytes));
  }
  if (!file.peek(1).empty()) refuse("more");
}

// A row is flattened in C order. This gives the column of each of its values, in the file's order.
std::vector<std::size_t> column_order(const ArrayHeader& header, std::size_t width) {
  std::vector<std::size_t> columns(width);
  for (std::size_t place = 0; place < width; ++place) {
    std::size_t column = 0;
    std::size_t rest = place;
    for (const std::size_t size : std::span(header.shape).subspan(1)) {
      column = column * size + rest % size;
      rest /= size;
    }
    columns[place] = header.fortran_order ? column : place;
  }
  return columns;
}

Columns columns_of(const InputFile& file, std::size_t width, bool labels_apart,
                   const ColumnChoice& choice) {
  const Columns* like = choice.like;
  if (labels_apart && !choice.target.empty()) {
    throw InputError("--target does not apply to " + file.path() + ", whose labels stand apart",
                     "Leave it out");
  }
  const bool same_width =
      like == nullptr || width == like->features.size() || width + 1 == like->count;
  if (labels_apart && !same_width) {
    throw InputError(fmt::format("{} has {} values in each image or row, and the training table "
                                 "had {} features",
                                 file.path(), width, like->features.size()),
                     "Give rows of the same size");
  }
  // The labels count as a last column.
  const bool labels_last =
      like == nullptr || (width + 1 == like->count && like->target && like->target->index == width);
  const std::size_t count = width + (labels_apart && labels_last ? 1 : 0);
  Columns columns = choose_columns(std::vector<std::string>(count), false, choice, file.path());
  if (!labels_apart) return columns;
  columns.target.reset();
  columns.count = width;
  return columns;
}

void fill_numbers(InputFile& file, const ArrayHeader& header, Extent extent, TableBuilder& builder,
                  const ColumnChoice& choice) {
  RawTable& table = builder.table();
  constexpr std::size_t kIgnored = SIZE_MAX;
  constexpr std::size_t kTarget = SIZE_MAX - 1;
  std::vector<std::size_t> roles(extent.width, kIgnored);
  for (std::size_t i = 0; i < table.columns.features.size(); ++i) {
    roles[table.columns.features[i].index] = i;
  }
  if (table.columns.target) roles[table.columns.target->index] = kTarget;
  std::vector<std::size_t> keys(extent.width + 1, kIgnored);  // labels that stand apart come last
  for (std::size_t i = 0; i < table.columns.keys.size(); ++i) keys[table.columns.keys[i].index] = i;
  const auto columns = column_order(header, extent.width);

  std::size_t row = 0;
  std::size_t place = 0;
  std::size_t& fast = header.fortran_order ? row : place;
  std::size_t& slow = header.fortran_order ? place : row;
  const std::size_t fast_end = header.fortran_order ? extent.rows : extent.width;
  const std::size_t size = header.type.bytes;
  read_values(file, header, extent, [&](std::string_view bytes) {
    for (const double value : decode_numbers(bytes, header.type)) {
      if (row == table.rows()) builder.add_row(row + 1);
      const std::size_t role = roles[columns[place]];
      if (role == kTarget) {
        set_target(table, row, decode_label(bytes.substr(0, size), header.type), choice);
      } else if (role != kIgnored) {
        builder.set_number(row, role, value);
      }
      if (const std::size_t key = keys[columns[place]]; key != kIgnored) {
        builder.set_key(row, key, decode_label(bytes.substr(0, size), header.type));
      }
      bytes.remove_prefix(size);
      if (++fast < fast_end) continue;
      fast = 0;
      ++slow;
    }
  });
}

// Images of bytes take a quarter of the memory if they stay so.
void fill_bytes(InputFile& file, const ArrayHeader& header, Extent extent, RawTable& table) {
  read_values(file, header, extent, [&](std::string_view bytes) { table.bytes += bytes; });
  table.targets.resize(extent.rows);
  for (std::size_t row = 0; row < extent.rows; ++row) table.lines.push_back(row + 1);
  for (TableColumn& column : table.columns.features) column.content = Content::kNumbers;
}

}  // namespace

RawTable read_array_rows(InputFile& file, const ArrayHeader& header, bool labels_apart,
                         const ColumnChoice& choice) {
  const Extent extent = extent_of(file, header, choice);
  if (header.type.is_text()) {
    throw InputError(file.path() + " holds strings, which only an array of labels may",
                     "Save the features as numbers, or the table as CSV");
  }
  if (header.shape.size() == 1 && header.format == "IDX") {
    throw InputError(file.path() + " has one number for each entry, as a file of labels does",
                     "Give the images as the data, and this file as the labels");
  }
  if (extent.width == 1 && !labels_apart && choice.like == nullptr) {
    throw InputError(file.path() + " has a single column",
                     "Give the features and the target in one array, or name --labels");
  }
  TableBuilder builder({.source = file.path(),
                        .format = fmt::format("{} array", header.format),
                        .columns = columns_of(file, extent.width, labels_apart, choice),
                        .row_noun = header.row_noun},
                       choice);
  if (header.shape.size() > 2) {
    builder.table().row_shape.assign(header.shape.begin() + 1, header.shape.end());
  }
  const auto& features = builder.table().columns.features;
  const bool all_bytes = header.type.kind == ElementType::Kind::kUnsigned &&
                         header.type.bytes == 1 && features.size() == extent.width &&
                         builder.table().columns.keys.empty() &&
                         std::ranges::none_of(features, &TableColumn::is_text);
  if (all_bytes && !header.fortran_order) {
    fill_bytes(file, header, extent, builder.table());
  } else {
    fill_numbers(file, header, extent, builder, choice);
  }
  return builder.finish();
}

void read_array_labels(InputFile& file, const ArrayHeader& header, RawTable& table,
                       const ColumnChoice& choice) {
  const Extent extent = extent_of(file, header, choice);
  if (extent.width != 1 || extent.rows != table.rows()) {
    throw InputError(fmt::format("{} has {} entries of {} value{}, and {} needs {} single labels",
                                 file.path(), extent.rows, extent.width,
                                 extent.width == 1 ? "" : "s", table.source, table.rows()),
                     "Give the labels that belong to these rows, one for each");
  }
  table.columns.target = TableColumn{"label", table.columns.count++};
  std::size_t row = 0;
  read_values(file, header, extent, [&](std::string_view bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += header.type.bytes) {
      std::string label = decode_label(bytes.substr(at, header.type.bytes), header.type);
      if (header.type.kind == ElementType::Kind::kBytes) {
        label = decoded(label, choice.dialect.encoding,
                        fmt::format("{}, label {}", file.path(), row + 1));
      }
      set_target(table, row++, label, choice);
    }
  });
}

}  // namespace shoal
