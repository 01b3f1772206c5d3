#include "data/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "data/text.hpp"
#include "shoal/errors.hpp"
#include "shoal/random/stream.hpp"

namespace shoal {
namespace {

// Numbers come first, by value; words follow, by their bytes.
using LabelKey = std::pair<std::string, double>;

LabelKey key_of(const std::string& label) {
  const auto number = parse_number(label);
  return number ? LabelKey{"", *number} : LabelKey{label, 0};
}

std::string joined(const std::vector<std::string>& labels) {
  std::string text;
  for (const auto& label : labels) text += (text.empty() ? "" : "|") + label;
  return text;
}

// The rarest label is the likeliest slip.
std::string place_of_rarest(const RawTable& table) {
  std::map<LabelKey, std::size_t> counts;
  for (const auto& label : table.targets) ++counts[key_of(label)];
  const auto rarest = std::ranges::min_element(
      table.targets, {}, [&](const std::string& label) { return counts[key_of(label)]; });
  return fmt::format("{} on line {}", in_quotes(*rarest),
                     table.lines[rarest - table.targets.begin()]);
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
  if (positive.empty()) return {key_of(labels.back())};
  std::set<LabelKey> keys;
  for (const auto& label : positive) {
    if (std::ranges::find(labels, key_of(label), key_of) == labels.end()) {
      throw InputError(fmt::format("{} has no label {}", table.source, in_quotes(label)),
                       "Give --positive some of " + quoted_list(labels));
    }
    keys.insert(key_of(label));
  }
  return keys;
}

}  // namespace

std::vector<std::string> distinct_labels(const RawTable& table) {
  std::map<LabelKey, std::string> spellings;
  for (const auto& label : table.targets) spellings.try_emplace(key_of(label), label);
  std::vector<std::string> labels;
  labels.reserve(spellings.size());
  for (auto& [key, spelling] : spellings) labels.push_back(std::move(spelling));
  return labels;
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
  const auto labels = distinct_labels(table);
  const auto keys = positive_keys(table, labels, positive);
  std::vector<std::string> negatives;
  std::vector<std::string> positives;
  for (const auto& label : labels) {
    (keys.contains(key_of(label)) ? positives : negatives).push_back(label);
  }
  if (negatives.empty()) {
    throw InputError(fmt::format("{}: every row of the target {} is in one class, {}", table.source,
                                 in_quotes(table.target_name()), quoted_list(labels)),
                     "Choose a --target, and --positive labels, that make two classes");
  }
  Targets targets{.classes = {joined(negatives), joined(positives)}};
  for (const auto& label : table.targets) {
    targets.values.push_back(keys.contains(key_of(label)) ? 1 : -1);
  }
  return targets;
}

Targets class_targets(const RawTable& table) {
  Targets targets{.classes = distinct_labels(table)};
  for (const auto& label : table.targets) {
    const auto found = std::ranges::lower_bound(targets.classes, key_of(label), {}, key_of);
    targets.values.push_back(static_cast<double>(found - targets.classes.begin()));
  }
  return targets;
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
  std::set<LabelKey> known;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const bool is_new = known.insert(key_of(table.targets[row])).second;
    if (!is_new || row + table.test_rows < table.rows()) continue;
    throw InputError(
        fmt::format("{}: no row of {} has the label {}", table.place(row, table.target_name()),
                    table.source, in_quotes(table.targets[row])),
        "Correct the label, or remove the row");
  }
}

bool same_label(const std::string& a, const std::string& b) { return key_of(a) == key_of(b); }

}  // namespace shoal
