#include "data/encoding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

#include "data/text.hpp"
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

// A value that many rows share counts for one bin at most, so that the others still get theirs. The
// edges leave half a bin out at each end, where the number's own input goes on.
Values bin_edges(Values values, std::size_t bins) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  const std::size_t most_ties = values.size() / bins + 1;
  Values thinned;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i < most_ties || values[i] != values[i - most_ties]) thinned.push_back(values[i]);
  }
  Values edges;
  for (std::size_t i = 0; i <= bins; ++i) {
    edges.push_back(thinned[(2 * i + 1) * thinned.size() / (2 * bins + 2)]);
  }
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

void add_bins(Encoding& encoding, const Values& values, std::size_t bins) {
  constexpr std::size_t kFewestEdges = 3;  // one ramp would only repeat the number
  if (bins == 0 || values.empty()) return;
  const Input number = encoding.inputs.back();
  const Values edges = bin_edges(values, bins);
  for (std::size_t i = 1; edges.size() >= kFewestEdges && i < edges.size(); ++i) {
    encoding.inputs.push_back(
        {.feature = number.feature,
         .kind = Input::Kind::kBin,
         .fill = number.fill,
         .scaling = {std::midpoint(edges[i - 1], edges[i]), edges[i] - edges[i - 1]},
         .limit = 0.5});
  }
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

// Of an input that is 0 or 1.
Scaling scaling_of_share(std::size_t ones, std::size_t all, const Preparation& preparation) {
  const double share = static_cast<double>(ones) / static_cast<double>(all);
  return {preparation.standardize || preparation.center ? share : 0,
          preparation.standardize ? 1 / kCoinStep : 1};
}

void learn_categories(Encoding& encoding, const TableColumn& column, const Values& codes,
                      const Preparation& preparation) {
  const std::size_t feature = encoding.columns.features.size() - 1;
  const auto categories = common_categories(column, codes);
  if (categories.empty()) encoding.inputs.push_back({feature, Input::Kind::kUnused});
  for (const auto& [name, count] : categories) {
    encoding.inputs.push_back({.feature = feature,
                               .kind = Input::Kind::kCategory,
                               .category = name,
                               .scaling = scaling_of_share(count, codes.size(), preparation),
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

// What the prior rows of a LIBSVM file show. It states no width, so they must set it.
class PriorIndices {
 public:
  PriorIndices(const RawTable& table, Rows prior_rows)
      : table_(&table), counts_(table.columns.features.size()), squares_(counts_.size()) {
    for (const std::size_t row : prior_rows) {
      table.for_each_nonzero(row, [&](std::size_t feature, double value) {
        ++counts_[feature];
        if (!std::isnan(value)) squares_[feature] += value * value;
        end_ = std::max(end_, feature + 1);
        ++values_;
      });
    }
    values_ /= static_cast<double>(prior_rows.size());
  }

  // Of a row, on average, or 0 if rows like these must be held dense, or are better so.
  [[nodiscard]] double sparse_values(const Preparation& preparation) const {
    if (preparation.plain_inputs || preparation.center || preparation.components ||
        preparation.bins > 0U)
      return 0;
    constexpr double kDensest = 0.1;
    const double highest = end_ == 0 ? 0 : index_of(end_ - 1);
    return highest > kGaplessIndices && values_ < kDensest * highest ? values_ : 0;
  }

  // Those that occur, and for dense rows the gaps among them. Index 0 is no gap.
  [[nodiscard]] std::vector<std::uint32_t> places(const Preparation& preparation) const {
    auto gapless = static_cast<double>(preparation.plain_inputs ? kMostColumns : kGaplessIndices);
    if (sparse_values(preparation) > 0) gapless = 0;
    std::vector<std::uint32_t> used;
    for (std::uint32_t i = 0; i < end_; ++i) {
      if (counts_[i] > 0 || (index_of(i) > 0 && index_of(i) <= gapless)) used.push_back(i);
    }
    return used;
  }

  // The root mean square of the values that are not zero. The deviation would magnify rare ones.
  [[nodiscard]] double size_of(std::size_t place) const {
    const double size = std::sqrt(squares_[place] / counts_[place]);
    return size > 0 ? size : 1;
  }

  // 1 if the table counts from index 0 and the prior rows do not.
  [[nodiscard]] std::size_t shift() const {
    return !counts_.empty() && index_of(0) == 0 && counts_[0] == 0 ? 1 : 0;
  }

 private:
  [[nodiscard]] double index_of(std::size_t place) const {
    return parse_number(table_->columns.features[place].name).value_or(0);
  }

  const RawTable* table_;
  std::vector<std::uint32_t> counts_;
  std::vector<double> squares_;
  std::size_t end_ = 0;
  double values_ = 0;
};

void learn_column(Encoding& encoding, const TableColumn& column, const Values& values,
                  const Preparation& preparation) {
  const std::size_t feature = encoding.columns.features.size() - 1;
  const auto missing = static_cast<std::size_t>(
      std::ranges::count_if(values, [](double value) { return std::isnan(value); }));
  // Only other rows could tell whether such a column has numbers or words.
  const bool blank = !values.empty() && missing == values.size();
  Content content = column.is_text() ? column.content : Content::kNumbers;
  if (blank && content != Content::kCategorical) content = Content::kUnknown;
  encoding.columns.features.back().content = content;
  if (blank) return encoding.inputs.push_back({feature, Input::Kind::kUnused});
  if (column.is_text()) return learn_categories(encoding, column, values, preparation);
  encoding.inputs.push_back(learn_number(feature, values, preparation));
  add_bins(encoding, values, preparation.bins.value_or(0));
  if (missing == 0 || preparation.plain_inputs) return;
  encoding.inputs.push_back({.feature = feature,
                             .kind = Input::Kind::kMissing,
                             .scaling = scaling_of_share(missing, values.size(), preparation)});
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

std::size_t dense_indices(const RawTable& table, Rows prior_rows, const Preparation& preparation) {
  const PriorIndices indices(table, prior_rows);
  return indices.sparse_values(preparation) > 0 ? 0 : indices.places(preparation).size();
}

Encoding learn_encoding(const RawTable& table, Rows prior_rows, const Preparation& preparation) {
  require_prior_rows(table, prior_rows);
  const Columns& all = table.columns;
  Encoding encoding{.columns = {all.named, all.count, {}, all.target, all.sparse, all.grouping}};
  std::optional<PriorIndices> indices;
  if (all.sparse) {
    indices.emplace(table, prior_rows);
    encoding.sparse_values = indices->sparse_values(preparation);
    encoding.places = indices->places(preparation);
  } else {
    encoding.places.resize(all.features.size());
    std::iota(encoding.places.begin(), encoding.places.end(), 0U);
  }
  auto& features = encoding.columns.features;
  features.reserve(encoding.places.size());
  Values values(prior_rows.size());
  for (const std::size_t place : encoding.places) {
    const TableColumn& column = all.features[place];
    features.push_back(
        {column.name, column.index - (indices ? indices->shift() : 0), Content::kNumbers});
    if (indices && encoding.sparse_values > 0) {
      Input& input = encoding.inputs.emplace_back(Input{.feature = features.size() - 1, .fill = 0});
      input.scaling.divisor =
          preparation.standardize ? indices->size_of(place) : preparation.divisor;
      if (preparation.standardize && preparation.compress_tails) input.limit = kRobustLimit;
      continue;
    }
    std::ranges::transform(prior_rows, values.begin(),
                           [&](std::size_t row) { return table.feature(row, place); });
    learn_column(encoding, column, values, preparation);
  }
  if (all.sparse) {
    encoding.columns.count = features.empty() ? 1 : features.back().index + 2;
    encoding.columns.target = TableColumn{table.target_name(), encoding.columns.count - 1};
  }
  return encoding;
}

}  // namespace shoal
