#include "data/encode.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string_view>
#include <unordered_map>

#include "shoal/errors.hpp"
#include "shoal/random/stream.hpp"

namespace shoal {
namespace {

// Beyond this, a square leaves float32.
constexpr double kLargestValue = 1e18;
constexpr double kNoSuchWord = -1;

void check_size(const RawTable& table, std::size_t rows, std::size_t width) {
  if (width == 0) {
    throw InputError(table.source + " has no feature left, and --no-bias leaves no parameter",
                     "Ignore fewer columns");
  }
  if (width > kMaxWordsPerStep ||
      rows > kMaxMatrixValues / row_stride(static_cast<std::uint32_t>(width))) {
    throw InputError(fmt::format("{} has {} rows of {} features, and the limit is {} values",
                                 table.source, rows, width, kMaxMatrixValues),
                     "Use a random subset of the rows, with --rows");
  }
}

// For each input that is a category, the number that its word has in this table.
std::vector<double> category_codes(const RawTable& table, const Encoding& encoding) {
  std::vector<double> codes;
  std::unordered_map<std::string_view, double> numbers;
  const TableColumn* indexed = nullptr;
  for (const Input& input : encoding.inputs) {
    const TableColumn& column = table.columns.features[encoding.first_feature + input.feature];
    if (input.kind == Input::Kind::kCategory && indexed != &column) {
      indexed = &column;
      numbers = {};
      for (std::size_t i = 0; i < column.words.size(); ++i) {
        numbers[column.words[i]] = static_cast<double>(i);
      }
    }
    const auto found = numbers.find(input.category);
    codes.push_back(found == numbers.end() ? kNoSuchWord : found->second);
  }
  return codes;
}

// NaN for a missing number that cannot be filled in.
double encode(const Input& input, double value, double code) {
  if (input.kind == Input::Kind::kUnused) return 0;
  if (input.kind == Input::Kind::kCategory) {
    value = (std::isnan(value) ? input.category.empty() : value == code) ? 1 : 0;
  } else if (std::isnan(value)) {
    value = input.fill.value_or(value);
  }
  if (const auto& compression = input.compression) {
    value = std::asinh((value - compression->centre) / compression->scale);
  }
  value = (value - input.scaling.offset) / input.scaling.divisor;
  return input.limit ? std::clamp(value, -*input.limit, *input.limit) : value;
}

// The rows come in a random order, which the processor cannot foresee.
void prefetch(const RawTable& table, std::size_t row) {
  constexpr std::size_t kFloatsInCacheLine = 16;
  const std::size_t width = table.bytes.empty() ? table.columns.features.size() : 0;
  for (std::size_t i = 0; i < width; i += kFloatsInCacheLine) {
    __builtin_prefetch(&table.features[row * width + i]);
  }
}

[[noreturn]] void refuse(const std::string& place, double value) {
  if (std::isnan(value)) {
    throw InputError(
        place + ": the value is missing, and the run has no prior rows to fill it from",
        "Fill it in, or train with a --prior-fraction above 0");
  }
  throw InputError(
      fmt::format("{}: {:g} is too large for float32 arithmetic, scaled or not", place, value),
      "Correct the value, or rescale the column");
}

}  // namespace

Matrix encode_rows(const RawTable& table, std::span<const std::uint32_t> order,
                   const Encoding& encoding, const std::vector<double>& targets,
                   const Scaling& target_scaling, bool bias) {
  const auto& inputs = encoding.inputs;
  check_size(table, order.size(), inputs.size() + (bias ? 1 : 0));
  Matrix matrix{.width = static_cast<std::uint32_t>(inputs.size() + (bias ? 1 : 0))};
  const std::size_t stride = row_stride(matrix.width);
  const auto codes = category_codes(table, encoding);
  matrix.features.resize(order.size() * stride);
  matrix.targets.reserve(order.size());
  for (const std::size_t row : order) {
    if (const std::size_t ahead = matrix.targets.size() + 2; ahead < order.size())
      prefetch(table, order[ahead]);
    float* values = &matrix.features[matrix.targets.size() * stride];
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const std::size_t feature = encoding.first_feature + inputs[i].feature;
      const double value = encode(inputs[i], table.feature(row, feature), codes[i]);
      if (!(std::abs(value) <= kLargestValue)) {
        refuse(table.place(row, table.columns.features[feature].name), table.feature(row, feature));
      }
      values[i] = static_cast<float>(value);
    }
    if (bias) values[inputs.size()] = 1;
    const double target = (targets[row] - target_scaling.offset) / target_scaling.divisor;
    const bool fits = std::abs(target) <= kLargestValue && std::isfinite(target_scaling.divisor);
    if (!fits) refuse(table.place(row, table.target_name()), targets[row]);
    matrix.targets.push_back(static_cast<float>(target));
    if (matrix.width <= kInlineTargetColumn) values[kInlineTargetColumn] = matrix.targets.back();
  }
  return matrix;
}

std::vector<Gaps> count_gaps(const RawTable& table, std::span<const std::uint32_t> rows,
                             const Encoding& encoding) {
  const auto& features = encoding.columns.features;
  std::vector<std::vector<bool>> known(features.size());
  for (std::size_t i = 0; i < features.size(); ++i) {
    const std::set<std::string_view> categories(features[i].words.begin(), features[i].words.end());
    for (const std::string& word : table.columns.features[encoding.first_feature + i].words) {
      known[i].push_back(categories.contains(word));
    }
  }
  // In the table's own order, which the cache prefers.
  std::vector<bool> wanted(table.rows());
  for (const std::size_t row : rows) wanted[row] = true;
  std::vector<Gaps> gaps(features.size());
  for (std::size_t row = 0; row < table.rows() && table.bytes.empty(); ++row) {
    for (std::size_t i = 0; wanted[row] && i < features.size(); ++i) {
      const double value = table.feature(row, encoding.first_feature + i);
      if (std::isnan(value)) {
        ++gaps[i].missing;
      } else if (!known[i].empty() && !known[i][static_cast<std::size_t>(value)]) {
        ++gaps[i].unknown_words;
      }
    }
  }
  return gaps;
}

}  // namespace shoal
