#include "data/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "data/text.hpp"
#include "shoal/errors.hpp"
#include "shoal/random/stream.hpp"

namespace shoal {
namespace {

// Numbers come first, by value; words follow, by the bytes of their folded form.
using LabelKey = std::pair<double, std::string>;

LabelKey key_of(std::string_view label, SpellingRule rule) {
  const bool keep = rule == Spellings::kKeep;
  if (!keep) label = without_single_quotes(label);
  const auto number = parse_number(label);
  if (keep) return {number.value_or(HUGE_VAL), std::string(label)};
  return number ? LabelKey{*number, ""} : LabelKey{HUGE_VAL, folded(label)};
}

struct Labels {
  std::vector<std::string> names;  // sorted, each in its commonest spelling
  std::vector<std::size_t> rows;   // how many have each
  std::vector<std::uint32_t> of_row;
  std::vector<std::size_t> respelt;  // the first row of each other spelling
};

Labels index_labels(const RawTable& table) {
  struct Spelling {
    LabelKey key;
    std::string_view text;
    std::uint32_t number = 0;
    std::size_t first_row = 0;
    std::uint32_t rows = 0;
  };
  Labels labels;
  std::vector<Spelling> spellings;
  std::unordered_map<std::string_view, std::uint32_t> numbers;
  for (const std::string& label : table.targets) {
    const auto [entry, is_new] = numbers.try_emplace(label, spellings.size());
    if (is_new)
      spellings.push_back({key_of(label, table.columns.reading.spellings), label, entry->second,
                           labels.of_row.size()});
    ++spellings[entry->second].rows;
    labels.of_row.push_back(entry->second);
  }
  std::ranges::sort(spellings, [](const Spelling& a, const Spelling& b) {
    return std::tie(a.key, b.rows, a.text) < std::tie(b.key, a.rows, b.text);
  });
  std::vector<std::uint32_t> places(spellings.size());
  for (std::size_t i = 0; i < spellings.size(); ++i) {
    if (i == 0 || spellings[i].key != spellings[i - 1].key) {
      labels.names.emplace_back(spellings[i].text);
      labels.rows.push_back(0);
    } else {
      labels.respelt.push_back(spellings[i].first_row);
    }
    labels.rows.back() += spellings[i].rows;
    places[spellings[i].number] = static_cast<std::uint32_t>(labels.names.size() - 1);
  }
  for (std::uint32_t& label : labels.of_row) label = places[label];
  return labels;
}

// Among numbers, these are faults and not classes.
void refuse_infinite_labels(const RawTable& table, const Labels& labels) {
  if (!parse_number(labels.names.front())) return;
  for (std::size_t i = 0; i < labels.names.size(); ++i) {
    const std::string key = folded(labels.names[i]);
    const std::string_view size =
        std::string_view(key).substr(key.find_first_of("+-") == 0 ? 1 : 0);
    if (size != "inf" && size != "infinity") continue;
    const std::size_t row = std::ranges::find(labels.of_row, i) - labels.of_row.begin();
    throw InputError(fmt::format("{}: {} is not a finite number",
                                 table.place(row, table.target_name()), in_quotes(labels.names[i])),
                     "Correct it, or remove the row");
  }
}

// Classes that are merged by mistake make the task easier, and so the certificate too low.
std::vector<Finding> check_spellings(const RawTable& table, const Labels& labels) {
  std::vector<Finding> findings;
  for (const std::size_t row : labels.respelt) {
    const std::string& label = table.targets[row];
    const std::string& name = labels.names[labels.of_row[row]];
    const std::string place = table.place(row, table.target_name());
    if (!table.columns.reading.spellings && may_differ(label, name)) {
      throw doubtful_spellings(place, label, name);
    }
    if (findings.empty()) findings.push_back(merged_spellings(place, label, name));
  }
  return findings;
}

std::string joined(const std::vector<std::string>& labels) {
  std::string text;
  for (const auto& label : labels) text += (text.empty() ? "" : "|") + label;
  return text;
}

// The rarest label is the likeliest slip.
std::string place_of_rarest(const RawTable& table) {
  const Labels labels = index_labels(table);
  const auto rarest = std::ranges::min_element(
      labels.of_row, {}, [&](std::uint32_t label) { return labels.rows[label]; });
  return fmt::format("{} on line {}", in_quotes(labels.names[*rarest]),
                     table.lines[rarest - labels.of_row.begin()]);
}

std::set<LabelKey> positive_keys(const RawTable& table, const std::vector<std::string>& labels,
                                 const std::vector<std::string>& positive) {
  if (positive.empty() && labels.size() > 2) {
    throw InputError(
        fmt::format("{}: the target {} has {} labels ({}; the rarest is {}), and the logistic "
                    "model needs two",
                    table.source, in_quotes(table.target_name()), labels.size(),
                    quoted_list(labels), place_of_rarest(table)),
        "Correct the labels, set some against the rest with --positive, or use --model softmax");
  }
  const auto key = [&](const std::string& label) {
    return key_of(label, table.columns.reading.spellings);
  };
  if (positive.empty()) return {key(labels.back())};
  std::set<LabelKey> keys;
  for (const auto& label : positive) {
    if (std::ranges::find(labels, key(label), key) == labels.end()) {
      throw InputError(fmt::format("{} has no label {}", table.source, in_quotes(label)),
                       "Give --positive some of " + quoted_list(labels));
    }
    keys.insert(key(label));
  }
  return keys;
}

}  // namespace

std::vector<std::string> distinct_labels(const RawTable& table) {
  return index_labels(table).names;
}

bool has_more_numbers_than(std::size_t count, const RawTable& table) {
  std::set<double> numbers;
  return std::ranges::any_of(table.targets, [&](const std::string& label) {
    if (const auto number = parse_number(label)) numbers.insert(*number);
    return numbers.size() > count;
  });
}

bool has_codes_of_one_value(const RawTable& table) {
  if (table.columns.reading.spellings == Spellings::kMerge) return false;
  std::map<double, std::string_view> spellings;
  return std::ranges::any_of(table.targets, [&](const std::string& label) {
    const auto number = parse_number(label);
    if (!number) return false;
    const std::string_view first = spellings.try_emplace(*number, label).first->second;
    return first != label && may_differ(first, label);
  });
}

Targets numeric_targets(const RawTable& table) {
  Targets targets{.scalable = true};
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto number = parse_number(table.targets[row]);
    if (!number) {
      throw InputError(
          fmt::format("{}: this model needs a finite number, not {}",
                      table.place(row, table.target_name()), in_quotes(table.targets[row])),
          "Correct it, choose another --target, or use --model logistic or softmax for labels");
    }
    targets.values.push_back(*number);
  }
  return targets;
}

Targets binary_targets(const RawTable& table, const std::vector<std::string>& positive) {
  const Labels index = index_labels(table);
  refuse_infinite_labels(table, index);
  auto findings = check_spellings(table, index);
  const auto& labels = index.names;
  const auto keys = positive_keys(table, labels, positive);
  std::vector<std::string> negatives;
  std::vector<std::string> positives;
  std::vector<double> signs;
  for (const auto& label : labels) {
    signs.push_back(keys.contains(key_of(label, table.columns.reading.spellings)) ? 1 : -1);
    (signs.back() > 0 ? positives : negatives).push_back(label);
  }
  if (negatives.empty()) {
    throw InputError(fmt::format("{}: every row of the target {} is in one class, {}", table.source,
                                 in_quotes(table.target_name()), quoted_list(labels)),
                     "Choose a --target, and --positive labels, that make two classes");
  }
  Targets targets{.classes = {joined(negatives), joined(positives)},
                  .findings = std::move(findings)};
  for (const std::uint32_t label : index.of_row) targets.values.push_back(signs[label]);
  return targets;
}

Targets class_targets(const RawTable& table) {
  const Labels labels = index_labels(table);
  refuse_infinite_labels(table, labels);
  return {{labels.of_row.begin(), labels.of_row.end()},
          labels.names,
          false,
          check_spellings(table, labels)};
}

void add_label_noise(Targets& targets, double probability, std::uint64_t seed) {
  const std::size_t classes = targets.classes.size();
  if (classes == 0) {
    throw InputError("--label-noise does not apply to a target of numbers",
                     "Leave it out, or use a model with classes");
  }
  const bool signs = std::ranges::min(targets.values) < 0;
  const PhiloxKey key = PhiloxKey::from_seed(seed);
  for (std::size_t row = 0; row < targets.values.size(); ++row) {
    const auto words = Stream<OneLane>(key, {row}).words(Purpose::kLabelNoise, 0, 0);
    if (words[0] * 0x1p-32 >= probability) continue;
    double& value = targets.values[row];
    const auto shift = static_cast<double>(1 + words[1] % (classes - 1));
    value = signs ? -value : std::fmod(value + shift, static_cast<double>(classes));
  }
}

void require_known_test_labels(const RawTable& table) {
  if (table.test_rows == 0) return;
  const Labels labels = index_labels(table);
  std::vector<bool> known(labels.names.size());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (row + table.test_rows < table.rows()) known[labels.of_row[row]] = true;
    if (known[labels.of_row[row]]) continue;
    throw InputError(
        fmt::format("{}: no row of {} has the label {}", table.place(row, table.target_name()),
                    table.source, in_quotes(table.targets[row])),
        "Correct the label, or remove the row");
  }
}

bool same_label(const std::string& a, const std::string& b, SpellingRule rule) {
  return key_of(a, rule) == key_of(b, rule);
}

}  // namespace shoal
