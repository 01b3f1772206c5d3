#include "data/encoding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "shoal/errors.hpp"

namespace shoal {
namespace {

using Values = std::vector<double>;
using Rows = std::span<const std::uint32_t>;

// Standardized, the two sides of a fair coin lie this far apart. No category and no rare value
// should count for more, however small its deviation in a few prior rows.
constexpr double kCoinStep = 2;
// No scaled value is larger under --scale robust. A normal one would be so twice in a billion.
constexpr double kRobustLimit = 6;

// Of an even number, the upper of the middle two.
double median(Values values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

double kurtosis(const Values& values) {
  const Scaling scaling = standardizing(values);
  double sum = 0;
  for (const double value : values) {
    const double square = std::pow((value - scaling.offset) / scaling.divisor, 2);
    sum += square * square;
  }
  return sum / static_cast<double>(values.size());
}

// The median distance from the centre, among the values that are off it: most may be zeros.
double usual_distance(const Values& values, double centre) {
  Values distances;
  for (const double value : values) {
    if (value != centre) distances.push_back(std::abs(value - centre));
  }
  return median(std::move(distances));
}

// Takes the gentlest scale that leaves the tails no heavier than a normal law's, or the last.
Compression compress(Values& values, double centre) {
  constexpr double kNormalKurtosis = 3;
  const double usual = usual_distance(values, centre);
  const Values raw = values;
  Compression compression{centre};
  for (const double factor : {4.0, 2.0, 1.0, 0.5, 0.25}) {
    compression.scale = factor * usual;
    std::ranges::transform(raw, values.begin(), [&](double value) {
      return std::asinh((value - centre) / compression.scale);
    });
    if (kurtosis(values) <= kNormalKurtosis) break;
  }
  return compression;
}

// `values` must vary, and `centre` be their median.
void scale_robustly(Input& input, Values values, double centre) {
  constexpr double kHeavyKurtosis = 4;
  if (kurtosis(values) > kHeavyKurtosis) {
    input.compression = compress(values, centre);
    centre = 0;
  }
  input.scaling = standardizing(values);
  input.scaling.divisor =
      std::max(input.scaling.divisor, usual_distance(values, centre) / kCoinStep);
}

Input learn_number(std::size_t feature, Values values, const Preparation& preparation) {
  Input input{.feature = feature, .scaling = {0, preparation.divisor}};
  if (values.empty()) return input;
  Values present = values;
  std::erase_if(present, [](double value) { return std::isnan(value); });
  const double middle = median(std::move(present));
  input.fill = middle;
  std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, middle);
  input.constant = std::ranges::count(values, middle) == std::ssize(values);
  if (preparation.standardize) input.scaling = standardizing(values);
  if (preparation.center) input.scaling.offset = standardizing(values).offset;
  if (!preparation.standardize || !preparation.compress_tails) return input;
  input.limit = kRobustLimit;
  if (!input.constant) scale_robustly(input, std::move(values), middle);
  return input;
}

// Sorted by name, so that the order of the rows, which numbered the words, has no say.
std::map<std::string, std::size_t> common_categories(const TableColumn& column,
                                                     const Values& codes) {
  constexpr std::size_t kFewCategories = 20;
  constexpr std::size_t kMostCategories = 256;
  std::map<std::string, std::size_t> counts;
  for (const double code : codes) {
    ++counts[std::isnan(code) ? "" : column.words[static_cast<std::size_t>(code)]];
  }
  if (counts.size() <= kFewCategories) return counts;
  std::erase_if(counts, [](const auto& entry) { return entry.second == 1; });
  std::vector<std::pair<std::string, std::size_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater{}, [](const auto& entry) { return entry.second; });
  ranked.resize(std::min(ranked.size(), kMostCategories));
  return {ranked.begin(), ranked.end()};
}

void learn_categories(Encoding& encoding, const TableColumn& column, const Values& codes,
                      const Preparation& preparation) {
  const std::size_t feature = encoding.columns.features.size() - 1;
  const auto categories = common_categories(column, codes);
  if (categories.empty()) encoding.inputs.push_back({feature, Input::Kind::kUnused});
  for (const auto& [name, count] : categories) {
    const double share = static_cast<double>(count) / static_cast<double>(codes.size());
    encoding.inputs.push_back(
        {.feature = feature,
         .kind = Input::Kind::kCategory,
         .category = name,
         .scaling = {preparation.standardize || preparation.center ? share : 0,
                     preparation.standardize ? 1 / kCoinStep : 1},
         .constant = count == codes.size()});
    if (!name.empty()) encoding.columns.features.back().words.push_back(name);
  }
}

void require_prior_rows(const RawTable& table, Rows prior_rows) {
  if (!prior_rows.empty()) return;
  const auto& features = table.columns.features;
  const auto text = std::ranges::find_if(features, &TableColumn::is_text);
  if (text == features.end() && !table.columns.sparse) return;
  throw InputError(
      fmt::format("{}: there are no prior rows to take {} from, and the certified rows would void "
                  "the bound",
                  table.source,
                  table.columns.sparse ? "the number of features"
                                       : "the categories of column " + table.shown(text->name)),
      "Raise --prior-fraction");
}

// A LIBSVM file shows its width only by the indices that occur, so the prior rows must set it.
std::pair<std::size_t, std::size_t> used_features(const RawTable& table, Rows prior_rows) {
  std::size_t end = table.columns.features.size();
  if (!table.columns.sparse || end == 0) return {0, end};
  const auto occurs = [&](std::size_t feature) {
    return std::ranges::any_of(prior_rows,
                               [&](std::size_t row) { return table.feature(row, feature) != 0; });
  };
  const std::size_t first = table.columns.features.front().name == "0" && !occurs(0) ? 1 : 0;
  while (end > first && !occurs(end - 1)) --end;
  return {first, end};
}

}  // namespace

Scaling standardizing(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  // Measured from one of the values, a constant column has no spread at all, not a rounding error.
  const double origin = values.front();
  double mean = 0;
  for (const double value : values) mean += (value - origin) / count;
  double variance = 0;
  for (const double value : values) variance += std::pow(value - origin - mean, 2) / count;
  return {origin + mean, variance > 0 ? std::sqrt(variance) : 1};
}

Encoding learn_encoding(const RawTable& table, Rows prior_rows, const Preparation& preparation) {
  require_prior_rows(table, prior_rows);
  const auto [first, end] = used_features(table, prior_rows);
  const Columns& all = table.columns;
  Encoding encoding{.columns = {all.named, all.count, {}, all.target, all.sparse, all.grouping},
                    .first_feature = first};
  if (all.sparse) {
    encoding.columns.count = end - first + 1;
    encoding.columns.target = TableColumn{table.target_name(), end - first};
  }
  Values values(prior_rows.size());
  for (std::size_t i = first; i < end; ++i) {
    const TableColumn& column = all.features[i];
    std::ranges::transform(prior_rows, values.begin(),
                           [&](std::size_t row) { return table.feature(row, i); });
    // Only other rows could tell whether such a column has numbers or words.
    const bool blank = !values.empty() &&
                       std::ranges::all_of(values, [](double value) { return std::isnan(value); });
    Content content = column.is_text() ? column.content : Content::kNumbers;
    if (blank && content != Content::kCategorical) content = Content::kUnknown;
    encoding.columns.features.push_back({column.name, column.index - first, content});
    if (blank) {
      encoding.inputs.push_back({i - first, Input::Kind::kUnused});
    } else if (column.is_text()) {
      learn_categories(encoding, column, values, preparation);
    } else {
      encoding.inputs.push_back(learn_number(i - first, values, preparation));
    }
  }
  return encoding;
}

}  // namespace shoal
