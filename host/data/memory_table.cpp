#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "data/examine.hpp"
#include "data/formats.hpp"
#include "data/read_table.hpp"
#include "data/table_builder.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

constexpr const char* kInMemory = "the table in memory";

std::size_t length_of(const DataColumn& column) {
  return std::visit([](const auto& cells) { return cells.size(); }, column.cells);
}

std::string text_at(const DataColumn& column, std::size_t row) {
  const auto text =
      std::visit([&](const auto& cells) { return fmt::format("{}", cells[row]); }, column.cells);
  return std::string(trimmed(text));
}

// Empty for a missing cell.
std::string word_at(const DataColumn& column, std::size_t row) {
  std::string text = text_at(column, row);
  return !std::holds_alternative<DataColumn::Coded>(column.cells) && is_missing(text) ? "" : text;
}

// Null for a column of numbers.
const DataColumn::Words* words_of(const DataColumn& column) {
  const auto* coded = std::get_if<DataColumn::Coded>(&column.cells);
  return coded == nullptr ? std::get_if<DataColumn::Words>(&column.cells) : &coded->words;
}

RawTable read_sparse_table(const SparseTable& table, const ColumnChoice& choice) {
  const std::size_t labels = length_of(table.labels);
  const bool fits = table.starts.size() > 1 && table.starts.front() == 0 &&
                    std::ranges::is_sorted(table.starts) &&
                    table.starts.back() == std::ssize(table.indices) &&
                    table.indices.size() == table.values.size() &&
                    (labels + 1 == table.starts.size() || (labels == 0 && choice.may_lack_target));
  if (!fits) {
    throw InputError("the sparse table's rows, indices, values and labels do not fit each other",
                     "Give it one label for each row");
  }
  if (!choice.named_columns().empty()) {
    throw InputError("options that name a column do not apply to a sparse table", "Leave them out");
  }
  const auto label = [&](std::size_t row) { return labels == 0 ? "" : word_at(table.labels, row); };
  RawTable read = read_sparse_rows(table, label, kInMemory, choice);
  examine(read, choice);
  return read;
}

std::size_t count_rows(const DataTable& table, const ColumnChoice& choice) {
  const std::size_t rows = table.empty() ? 0 : length_of(table.front());
  if (rows == 0 || (table.size() < 2 && choice.like == nullptr)) {
    throw InputError(fmt::format("{} has {} rows of {} columns", kInMemory, rows, table.size()),
                     "Give it a row for each example, with the features and the target");
  }
  for (std::size_t i = 1; i < table.size(); ++i) {
    if (length_of(table[i]) == rows) continue;
    throw InputError(fmt::format("{}: column {} has {} cells, and the first has {}", kInMemory,
                                 i + 1, length_of(table[i]), rows),
                     "Give every column one cell for each row");
  }
  require_within_limits(static_cast<double>(rows), static_cast<double>(table.size()), choice,
                        kInMemory);
  return rows;
}

}  // namespace

RawTable read_table(const DataTable& table, const ColumnChoice& choice) {
  const std::size_t rows = count_rows(table, choice);
  std::vector<std::string> names(table.size());
  std::ranges::transform(table, names.begin(), &DataColumn::name);
  const bool named = !std::ranges::all_of(names, &std::string::empty);
  Columns columns = choose_columns(names, named, choice, kInMemory);
  // Words that look like numbers are read as --categorical reads them, here and later from a file.
  std::set<std::size_t> coded;
  for (TableColumn& column : columns.features) {
    const DataColumn::Words* words = words_of(table[column.index]);
    const auto is_number = [](const std::string& word) { return parse_number(word).has_value(); };
    if (column.content == Content::kUnknown && words != nullptr &&
        std::ranges::any_of(*words, is_number)) {
      coded.insert(column.index);
    }
  }
  const auto mark_coded = [&](Columns& all, Content content) {
    for (TableColumn& column : all.features) {
      if (coded.contains(column.index)) column.content = content;
    }
  };
  mark_coded(columns, Content::kCategorical);

  TableBuilder builder({.source = kInMemory,
                        .format = fmt::format("{} columns", table.size()),
                        .columns = columns,
                        .row_noun = "row"},
                       choice);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::string label = columns.target ? word_at(table[columns.target->index], row) : "";
    if (columns.target && !choice.may_lack_target && label.empty()) {
      builder.skip_row(row + 1);
      continue;
    }
    const std::size_t place = builder.add_row(row + 1);
    for (std::size_t i = 0; i < columns.features.size(); ++i) {
      const DataColumn& column = table[columns.features[i].index];
      std::visit(
          [&](const auto& cells) {
            if constexpr (std::is_arithmetic_v<std::remove_cvref_t<decltype(cells[row])>>) {
              builder.set_number(place, i, cells[row]);
            } else if (const std::string word = word_at(column, row); !word.empty()) {
              builder.set_word(place, i, word);
            }
          },
          column.cells);
    }
    for (std::size_t i = 0; i < columns.keys.size(); ++i) {
      builder.set_key(place, i, text_at(table[columns.keys[i].index], row));
    }
    builder.table().targets[place] = label;
  }
  RawTable read = builder.finish();
  mark_coded(read.columns, Content::kWords);  // the user has not said that they are no ids
  examine(read, choice);
  mark_coded(read.columns, Content::kCategorical);
  return read;
}

RawTable read_memory_table(const MemoryTable& table, const ColumnChoice& choice) {
  const auto* sparse = std::get_if<SparseTable>(&table);
  return sparse == nullptr ? read_table(std::get<DataTable>(table), choice)
                           : read_sparse_table(*sparse, choice);
}

}  // namespace shoal
