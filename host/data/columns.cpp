#include "data/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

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

void follow_choice(Columns& columns, const Names& names, const ColumnChoice& choice,
                   const std::string& source) {
  const NameIndex index(names);
  std::vector<bool> ignored(names.size());
  for (const auto& name : choice.ignore) {
    ignored[find_column(names, index, name, "--ignore", source)] = true;
  }
  std::vector<Content> contents(names.size());
  for (const auto& name : choice.categorical) {
    contents[find_column(names, index, name, "--categorical", source)] = Content::kCategorical;
  }
  const std::size_t target = choice.target.empty()
                                 ? names.size() - 1
                                 : find_column(names, index, choice.target, "--target", source);
  if (ignored[target]) {
    throw InputError(fmt::format("--ignore names the target, {}", in_quotes(names[target])),
                     "Name another column with --target");
  }
  columns.target = {names[target], target, contents[target]};
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (ignored[i]) continue;
    // A data frame's row numbers are saved so, and in a sorted file they give the labels away.
    if (names[i].empty()) {
      throw InputError(fmt::format("{}: column {} has no name in the header", source, i + 1),
                       fmt::format("Name it, or leave it out with --ignore {}; if that line is a "
                                   "title, give --header the line of the names",
                                   i + 1));
    }
    if (i != target) columns.features.push_back({names[i], i, contents[i]});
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
  std::string spaced(name);
  std::ranges::replace(spaced, '_', ' ');
  return folded(spaced);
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
  if (choice.like != nullptr) inherit_contents(columns, *choice.like);
  return columns;
}

}  // namespace shoal
