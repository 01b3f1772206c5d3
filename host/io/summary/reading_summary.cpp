#include "io/summary/summary.hpp"

#include <fmt/format.h>

#include <set>
#include <vector>

#include "base/wording.hpp"
#include "data/text.hpp"

namespace shoal {
namespace {

using FeatureSet = std::set<std::size_t>;

std::string first_few(std::vector<std::string> items, std::size_t most) {
  const std::size_t all = items.size();
  if (all <= most) return fmt::format("{}", fmt::join(items, ", "));
  items.resize(most - 1);
  return fmt::format("{} and {} more", fmt::join(items, ", "), with_commas(all - items.size()));
}

// Empty if there are no such features.
std::string line_about(const Columns& columns, const FeatureSet& features,
                       const std::string& what) {
  constexpr std::size_t kMostColumns = 5;
  if (features.empty()) return "";
  std::vector<std::string> names;
  for (const std::size_t feature : features) {
    const std::string& name = columns.features[feature].name;
    names.push_back(columns.named ? in_quotes(name) : name);
  }
  return fmt::format("        {}: column{} {}\n", what, names.size() == 1 ? "" : "s",
                     first_few(names, kMostColumns));
}

std::string describe_classes(const Dataset& data) {
  constexpr std::size_t kMostClasses = 6;
  std::vector<std::string> counts;
  counts.reserve(data.class_rows.size());
  for (std::size_t i = 0; i < data.class_rows.size(); ++i) {
    counts.push_back(
        fmt::format("{} of {}", with_commas(data.class_rows[i]), in_quotes(data.classes[i])));
  }
  if (counts.empty()) return "";
  return fmt::format("        rows by class: {}\n", first_few(counts, kMostClasses));
}

}  // namespace

std::string describe_gaps(const Encoding& encoding, std::span<const Gaps> gaps) {
  struct Count {
    FeatureSet features;
    std::size_t cells = 0;

    void add(std::size_t feature, std::size_t count) {
      if (count > 0 && features.insert(feature).second) cells += count;
    }
  };
  Count filled;
  Count missing_words;
  Count unknown;
  for (const Input& input : encoding.inputs) {
    if (input.kind != Input::Kind::kNumber && input.kind != Input::Kind::kCategory) continue;
    const Gaps& gap = gaps[input.feature];
    if (input.kind == Input::Kind::kNumber) filled.add(input.feature, gap.missing);
    if (input.kind == Input::Kind::kCategory && input.category.empty()) {
      missing_words.add(input.feature, gap.missing);
    }
    // The category of missing values comes first among its column's, if there is one.
    const bool placed =
        input.kind == Input::Kind::kNumber || missing_words.features.contains(input.feature);
    unknown.add(input.feature, gap.unknown_words + (placed ? 0 : gap.missing));
  }
  const auto line = [&](const Count& tally, std::string_view noun, std::string_view what) {
    return line_about(encoding.columns, tally.features,
                      fmt::format("{} {}", counted(tally.cells, noun), what));
  };
  return line(
             filled, "missing number",
             encoding.sparse_values > 0 ? "taken for 0" : "filled in with the prior rows' median") +
         line(missing_words, "missing word", "made a category") +
         line(unknown, "cell", "in none of the prior rows' categories");
}

std::string describe_reading(const Dataset& data) {
  FeatureSet text;
  FeatureSet compressed;
  FeatureSet constant;
  FeatureSet unused;
  FeatureSet marked;
  FeatureSet binned;
  std::size_t categories = 0;
  for (const Input& input : data.inputs) {
    if (input.kind == Input::Kind::kCategory) {
      text.insert(input.feature);
      ++categories;
    }
    if (input.kind == Input::Kind::kUnused) unused.insert(input.feature);
    if (input.kind == Input::Kind::kMissing) marked.insert(input.feature);
    if (input.kind == Input::Kind::kBin) binned.insert(input.feature);
    if (input.compression) compressed.insert(input.feature);
    if (input.constant) constant.insert(input.feature);
  }
  const Columns& columns = data.columns;
  const char* sparse =
      data.sparse_values > 0
          ? "        held sparse, with the indices that the prior rows have, and not centred\n"
          : "";
  return describe_classes(data) + sparse +
         line_about(columns, text,
                    fmt::format("encoded as {} of 0 or 1", counted(categories, "input"))) +
         describe_gaps(data, data.gaps) +
         line_about(columns, marked, "with an input that marks where it is missing") +
         line_about(columns, compressed, "heavy tails compressed") +
         line_about(columns, binned, "also coded by bins") +
         line_about(columns, constant, "constant in the prior rows") +
         line_about(columns, unused, "unused, being empty or all different in the prior rows");
}

}  // namespace shoal
