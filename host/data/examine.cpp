#include "data/examine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "data/column_names.hpp"
#include "data/key_column.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

using Keys = std::vector<KeyColumn>;

const KeyColumn* key_for(const Keys& keys, const std::optional<TableColumn>& column) {
  const auto found = std::ranges::find_if(
      keys, [&](const KeyColumn& key) { return column && key.column.index == column->index; });
  return found == keys.end() ? nullptr : &*found;
}

void leave_out_keys(RawTable& table, const Keys& keys) {
  const KeyColumn* group = key_for(keys, table.columns.grouping.column);
  std::set<std::size_t> indices;
  std::vector<std::string> ids;
  std::vector<std::string> dates;
  std::vector<std::string> texts;
  for (const KeyColumn& key : keys) {
    const bool plain = key.role == KeyColumn::Role::kNone && &key != group;
    if (plain || key.column.wish != Wish::kNone) continue;
    indices.insert(key.column.index);
    auto& others = key.role == KeyColumn::Role::kFreeText ? texts : ids;
    (key.role == KeyColumn::Role::kDate ? dates : others).push_back(key.column.name);
  }
  table.drop_features(indices);
  const auto note = [&](const char* kind, const auto& names, std::string_view reason) {
    if (names.empty()) return;
    table.findings.push_back(
        {kind, fmt::format("The inputs leave out {}: {}. --use overrides this.", table.shown(names),
                           reason)});
  };
  if (table.columns.features.empty() && !indices.empty()) {
    throw InputError(fmt::format("{}: without its ids and dates, no input is left", table.source),
                     "Add columns that describe the rows, or name one with --use");
  }
  note("id", ids, "an id, a name or an address says nothing of new rows");
  note("date", dates, "new rows will have other dates");
  note("free_text", texts, "free text makes no categories");
}

// Each row's first row with the same value. Rows without one may well be one group.
std::vector<std::uint32_t> first_rows(const KeyColumn& key) {
  std::unordered_map<double, std::uint32_t> firsts;
  std::vector<std::uint32_t> rows;
  rows.reserve(key.values.size());
  for (const double value : key.values) {
    rows.push_back(
        firsts.try_emplace(std::isnan(value) ? HUGE_VAL : value, rows.size()).first->second);
  }
  return rows;
}

// Ids that cross, as customers and products do, would join all rows. So one is chosen: a person's
// before a thing's, and then the coarsest that leaves enough groups to say anything.
const KeyColumn* choose_group(RawTable& table, const Keys& keys) {
  constexpr std::ptrdiff_t kEnoughGroups = 10;
  std::vector<std::pair<std::tuple<bool, bool, std::ptrdiff_t>, const KeyColumn*>> repeating;
  for (const KeyColumn& key : keys) {
    if (key.role != KeyColumn::Role::kId) continue;
    std::vector<double> values = key.values;
    std::erase_if(values, [](double value) { return std::isnan(value); });
    std::ranges::sort(values);
    const std::ptrdiff_t repeats = std::ssize(std::ranges::unique(values));
    const std::ptrdiff_t groups = std::ssize(values) - repeats;
    if (repeats == 0 || groups == 1) continue;
    const bool enough = groups >= kEnoughGroups;
    repeating.push_back(
        {{enough, naming_of(key.column.name).of_person, enough ? -groups : groups}, &key});
  }
  if (repeating.empty()) return nullptr;
  const KeyColumn* chosen =
      std::ranges::max_element(repeating, {}, [](const auto& one) { return one.first; })->second;
  std::vector<std::string> others;
  for (const auto& [rank, key] : repeating) {
    if (key != chosen) others.push_back(key->column.name);
  }
  if (!others.empty()) {
    table.findings.push_back(
        {"other_groups",
         fmt::format("Ids also repeat in {}, so the claim holds only for values there like those "
                     "in the table. For a claim about new ones, name that column with --group.",
                     table.shown(others))});
  }
  return chosen;
}

// Numbers the sets in the order of their first rows, and returns those rows.
std::vector<std::uint32_t> number_groups(RowSets& sets, RawTable& table) {
  std::vector<std::uint32_t> firsts;
  std::vector<std::uint32_t> numbers(table.rows(), UINT32_MAX);
  table.groups.clear();
  for (std::size_t row = 0; row < table.rows(); ++row) {
    std::uint32_t& number = numbers[sets.find_set(row)];
    if (number == UINT32_MAX) {
      number = static_cast<std::uint32_t>(firsts.size());
      firsts.push_back(static_cast<std::uint32_t>(row));
    }
    table.groups.push_back(number);
  }
  return firsts;
}

void find_groups(RawTable& table, const Keys& keys, const ColumnChoice& choice) {
  Grouping& grouping = table.columns.grouping;
  const Grouping trained = choice.like == nullptr ? Grouping{} : choice.like->grouping;
  grouping.given = trained.given || !choice.group.empty();
  if (grouping.given && !grouping.column && !trained.column) return;
  const KeyColumn* key = key_for(keys, grouping.column);
  if (key == nullptr && trained.column) {
    table.lacks_groups = true;
    table.findings.push_back(
        {"unchecked", fmt::format("{} lacks the column {}, so its rows cannot be counted by group, "
                                  "and they do not test the certificate.",
                                  table.source, in_quotes(trained.column->name))});
    return;
  }
  if (key == nullptr) key = choose_group(table, keys);

  RowSets sets(table.rows());
  if (key != nullptr) {
    grouping.column = TableColumn{key->column.name, key->column.index};
    const auto firsts = first_rows(*key);
    for (std::size_t row = 0; row < table.rows(); ++row)
      sets.union_set(row, std::size_t{firsts[row]});
  }
  const auto witnesses = number_groups(sets, table);
  if (key != nullptr) {
    table.findings.push_back(
        {"groups",
         fmt::format("The {} rows of {} have {} values in column {}. Rows that share one "
                     "are kept together, and count as one independent draw.{}",
                     table.rows(), table.source, witnesses.size(), table.shown(key->column.name),
                     choice.like == nullptr ? " --group overrides this." : "")});
  }
  if (!grouping.given) join_copies(table, witnesses, trained.copies, sets);
  const std::size_t draws = number_groups(sets, table).size();
  grouping.copies = draws < witnesses.size();
  if (draws == table.rows()) table.groups = {};
  if (!grouping.copies) return;
  table.findings.push_back(
      {"copies",
       fmt::format(
           "Rows of {} repeat, wholly or nearly, far more often than chance gives. Such "
           "copies are kept together and count once, so the {} rows are {} independent "
           "draws.{}",
           table.source, table.rows(), draws,
           choice.like == nullptr ? " If they are separate cases, say --group none." : "")});
}

void note_times(RawTable& table, const Keys& keys, const ColumnChoice& choice) {
  table.ordered = !choice.order_by.empty();
  if (choice.order_by == kByRow) {
    table.times.resize(table.rows());
    std::iota(table.times.begin(), table.times.end(), 0.0);
    table.time_name = "their place in the file";
    return;
  }
  const KeyColumn* key = key_for(keys, table.columns.order);
  for (const KeyColumn& other : keys) {
    const bool dated = other.role == KeyColumn::Role::kDate;
    if (key == nullptr && dated && !naming_of(other.column.name).of_birth) key = &other;
  }
  if (key == nullptr) return;
  table.times = times_of(*key);
  table.time_name = "column " + table.shown(key->column.name);
  if (std::ranges::any_of(table.times, [](double time) { return !std::isnan(time); })) return;
  throw InputError(
      fmt::format("{}: {} holds neither numbers nor dates", table.source, table.time_name),
      "Write its dates as 2024-01-31 is written, or sort the file and say --order-by row");
}

}  // namespace

void examine(RawTable& table, const ColumnChoice& choice) {
  const bool training = choice.like == nullptr;
  table.columns.reading.spellings = choice.spelling_rule();
  for (const TableColumn& column : table.columns.carried) {
    const auto& all = table.columns.keys;
    table.carried_cells.push_back(
        table.key_cells[std::ranges::find(all, column.index, &TableColumn::index) - all.begin()]);
  }
  table.columns.keys.resize(table.columns.keys.size() - table.columns.only_carried);
  const Keys keys = take_key_columns(table, training);
  if (training) leave_out_keys(table, keys);
  // Only now, since they quote cells, and those of an id must not reach a result.
  for (auto* columns : {&table.columns.keys, &table.columns.features}) {
    for (TableColumn& column : *columns) {
      if (column.doubt) throw InputError(*column.doubt);
      for (Finding& finding : std::exchange(column.findings, {})) {
        table.findings.push_back(std::move(finding));
      }
    }
  }
  find_groups(table, keys, choice);
  if (training) note_times(table, keys, choice);
}

}  // namespace shoal
