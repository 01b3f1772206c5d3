#include "data/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "data/column_names.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

using Names = std::vector<std::string>;

// Finds a name as it is spelt or, failing that, by its key.
class NameIndex {
 public:
  explicit NameIndex(const Names& names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      by_spelling_[names[i]].push_back(i);
      by_key_[name_key(names[i])].push_back(i);
    }
  }

  [[nodiscard]] std::vector<std::size_t> places(const std::string& name) const {
    if (by_spelling_.contains(name)) return by_spelling_.at(name);
    const auto found = by_key_.find(name_key(name));
    return found == by_key_.end() ? std::vector<std::size_t>{} : found->second;
  }

 private:
  std::unordered_map<std::string, std::vector<std::size_t>> by_spelling_;
  std::unordered_map<std::string, std::vector<std::size_t>> by_key_;
};

std::size_t find_column(const Names& names, const NameIndex& index, const std::string& wanted,
                        std::string_view option, const std::string& source) {
  const auto places = index.places(wanted);
  if (places.size() == 1) return places.front();
  if (places.size() > 1) {
    throw InputError(
        fmt::format("{} has {} columns named {}", source, places.size(), in_quotes(wanted)),
        fmt::format("Give {} the column's number, from 1", option));
  }
  const double number = parse_number(wanted).value_or(0);
  if (number >= 1 && number <= static_cast<double>(names.size()) && number == std::floor(number)) {
    return static_cast<std::size_t>(number) - 1;
  }
  throw InputError(fmt::format("{} has no column {}", source, in_quotes(wanted)),
                   fmt::format("Give {} a number from 1 to {}, or one of {}", option, names.size(),
                               quoted_list(names)));
}

// An ignored column may still be an id or a date, but a file may have thousands of others.
void add_keys(Columns& columns, const std::vector<TableColumn>& all) {
  constexpr std::size_t kMostUnnamed = 8;
  std::size_t unnamed = 0;
  for (const TableColumn& column : all) {
    const auto is = [&](const auto& other) { return other && other->index == column.index; };
    const Naming::Kind named = naming_of(column.name).kind;
    const bool ignored = column.wish == Wish::kIgnore;
    if (is(columns.target)) continue;
    if (is(columns.grouping.column) || is(columns.order) || named == Naming::Kind::kId ||
        (ignored && (named != Naming::Kind::kOther || ++unnamed <= kMostUnnamed))) {
      columns.keys.push_back(column);
    }
  }
}

std::vector<TableColumn> columns_named(const Names& names) {
  std::vector<TableColumn> all;
  for (const std::string& name : names) all.push_back({name, all.size()});
  return all;
}

// pandas and R save a data frame's row names so, and in a sorted file they give the labels away.
void leave_out_row_names(std::vector<TableColumn>& all, const TableColumn& target) {
  for (TableColumn& column : all) {
    if (&column == &target || !(column.name.empty() || column.name.starts_with("Unnamed: ")))
      return;
    if (column.wish != Wish::kNone) continue;
    column.wish = Wish::kIgnore;
    column.findings.push_back(
        {"row_names",
         fmt::format("Column {} has no name, so it is taken for row names and left out "
                     "of the inputs. If it is an input, name it.",
                     column.index + 1)});
  }
}

void follow_choice(Columns& columns, const Names& names, const ColumnChoice& choice,
                   const std::string& source) {
  const NameIndex index(names);
  std::vector<TableColumn> all = columns_named(names);
  const auto find = [&](const std::string& name, std::string_view option) -> TableColumn& {
    return all[find_column(names, index, name, option, source)];
  };
  for (const auto& name : choice.categorical) {
    find(name, "--categorical").content = Content::kCategorical;
  }
  const TableColumn& target = choice.target.empty() ? all.back() : find(choice.target, "--target");
  columns.target = target;
  const auto find_other = [&](const std::string& name, std::string_view option) -> TableColumn& {
    if (TableColumn& found = find(name, option); &found != &target) return found;
    throw InputError(fmt::format("{} names the target, {}", option, in_quotes(target.name)),
                     "Name another column with --target");
  };
  for (const auto& name : choice.ignore) find_other(name, "--ignore").wish = Wish::kIgnore;
  for (const auto& name : choice.use) {
    if (std::exchange(find_other(name, "--use").wish, Wish::kUse) != Wish::kIgnore) continue;
    throw InputError("--use and --ignore both name " + in_quotes(name), "Give it to one of them");
  }
  if (!choice.group.empty() && choice.group != kNoGroups) {
    columns.grouping.column = find_other(choice.group, "--group");
  }
  if (!choice.order_by.empty() && choice.order_by != kByRow) {
    columns.order = find_other(choice.order_by, "--order-by");
  }
  leave_out_row_names(all, target);
  add_keys(columns, all);
  for (const TableColumn& column : all) {
    if (column.wish == Wish::kIgnore) continue;
    if (column.name.empty()) {
      throw InputError(
          fmt::format("{}: column {} has no name in the header", source, column.index + 1),
          fmt::format("Name it, or leave it out with --ignore {}; if that line is a "
                      "title, give --header the line of the names",
                      column.index + 1));
    }
    const auto& group = columns.grouping.column;
    const bool id =
        naming_of(column.name).kind == Naming::Kind::kId || (group && group->index == column.index);
    if (&column != &target && (!id || column.wish == Wish::kUse))
      columns.features.push_back(column);
  }
}

// New rows need not say which group they are in.
void match_keys(Columns& columns, const Names& names, const Columns& like) {
  if (const auto& group = like.grouping.column) {
    std::vector<std::size_t> places;
    if (columns.named && like.named) {
      places = NameIndex(names).places(group->name);
    } else if (names.size() == like.count) {
      places = {group->index};
    }
    if (places.size() == 1) columns.grouping.column = {names[places.front()], places.front()};
  }
  add_keys(columns, columns_named(names));
}

void add_carried(Columns& columns, const Names& names, const ColumnChoice& choice,
                 const std::string& source) {
  for (const std::string& name : choice.carry) {
    const std::size_t place = find_column(names, NameIndex(names), name, "--carry", source);
    columns.carried.push_back({names[place], place});
    if (std::ranges::count(columns.keys, place, &TableColumn::index) > 0) continue;
    columns.keys.push_back(columns.carried.back());
    ++columns.only_carried;
  }
}

void match_names(Columns& columns, const Names& names, const Columns& like,
                 const std::string& source) {
  const NameIndex index(names);
  std::vector<bool> taken(names.size());
  const auto find = [&](const std::string& name) -> TableColumn {
    const auto places = index.places(name);
    const bool once = places.size() == 1;
    if (once && !taken[places.front()]) {
      taken[places.front()] = true;
      return {name, places.front()};
    }
    throw InputError(
        once ? fmt::format("{}: the column {} would stand for two of the training "
                           "table's",
                           source, in_quotes(names[places.front()]))
             : fmt::format("{} has {} columns named {}", source, places.size(), in_quotes(name)),
        "Give it each column of the training table once, in any order");
  };
  for (const TableColumn& feature : like.features) columns.features.push_back(find(feature.name));
  if (!like.target) return;
  const auto places = index.places(like.target->name);
  if (std::ranges::any_of(places, [&](std::size_t place) { return !taken[place]; })) {
    columns.target = find(like.target->name);
  }
}

// The training table's columns, or those less the target, or its features alone.
void match_positions(Columns& columns, const Names& names, const Columns& like,
                     const std::string& source) {
  const bool whole = names.size() == like.count;
  const bool bare = names.size() == like.features.size();
  // With one column ignored, there is no telling whether that or the target is the one left out.
  const bool less_target =
      names.size() + 1 == like.count && names.size() != like.features.size() + 1;
  if (!whole && !bare && !less_target) {
    throw InputError(fmt::format("{} has {} columns, and the training table had {}, of which {} "
                                 "were features",
                                 source, names.size(), like.count, like.features.size()),
                     "Give it all those columns, or the features alone, in the same order");
  }
  for (const TableColumn& feature : like.features) {
    const bool shifted = !whole && like.target && feature.index > like.target->index;
    const std::size_t index = bare ? columns.features.size() : feature.index - (shifted ? 1 : 0);
    columns.features.push_back({names[index], index});
  }
  if (whole && like.target) columns.target = {names[like.target->index], like.target->index};
}

// IDX images have no names but "label", which their CSV copies often put first.
bool match_around_target(Columns& columns, const Names& names, const Columns& like) {
  const bool fits = like.target && names.size() == like.features.size() + 1;
  if (!columns.named || !fits || std::ranges::count(names, like.target->name) != 1) return false;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == like.target->name) {
      columns.target = {names[i], i};
    } else {
      columns.features.push_back({names[i], i});
    }
  }
  return true;
}

// So that a word has one number in both tables, and one among numbers is refused.
void inherit_contents(Columns& columns, const Columns& like) {
  for (std::size_t i = 0; i < columns.features.size(); ++i) {
    columns.features[i].content = like.features[i].content;
    columns.features[i].words = like.features[i].words;
  }
  if (columns.target && like.target) columns.target->content = like.target->content;
}

}  // namespace

std::string name_key(std::string_view name) {
  std::string spaced(without_single_quotes(name));
  std::ranges::replace(spaced, '_', ' ');
  return folded(spaced);
}

Names ColumnChoice::named_columns() const {
  Names names;
  for (const Names* list : {&ignore, &categorical, &use, &carry}) {
    names.insert(names.end(), list->begin(), list->end());
  }
  names.insert(names.end(),
               {target, group == kNoGroups ? "" : group, order_by == kByRow ? "" : order_by});
  std::erase(names, "");
  return names;
}

Columns Columns::numbered(std::size_t features) {
  Columns columns{.count = features};
  for (std::size_t i = 0; i < features; ++i) columns.features.push_back({std::to_string(i + 1), i});
  return columns;
}

Columns choose_columns(Names first_row, bool named, const ColumnChoice& choice,
                       const std::string& source) {
  for (std::size_t i = 0; !named && i < first_row.size(); ++i) first_row[i] = std::to_string(i + 1);
  Columns columns{.named = named, .count = first_row.size()};
  if (choice.like == nullptr) {
    follow_choice(columns, first_row, choice, source);
  } else if (named && choice.like->named) {
    match_names(columns, first_row, *choice.like, source);
  } else if (!match_around_target(columns, first_row, *choice.like)) {
    match_positions(columns, first_row, *choice.like, source);
  }
  if (choice.like == nullptr) return columns;
  inherit_contents(columns, *choice.like);
  match_keys(columns, first_row, *choice.like);
  add_carried(columns, first_row, choice, source);
  return columns;
}

}  // namespace shoal
