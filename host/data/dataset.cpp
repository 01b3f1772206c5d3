#include "data/dataset.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "shoal/errors.hpp"
#include "shoal/random/stream.hpp"

namespace shoal {
namespace {

// Beyond this, a square leaves float32.
constexpr double kLargestValue = 1e18;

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

Split split_rows(const RawTable& table, const Preparation& preparation) {
  const std::size_t available = table.rows() - table.test_rows;
  if (preparation.rows > available) {
    throw InputError(fmt::format("--rows is {}, and {} has {}", preparation.rows.value_or(0),
                                 table.source, available),
                     "Give at most that many");
  }
  const auto rows = static_cast<std::uint32_t>(preparation.rows.value_or(available));
  const auto share = [&](double fraction) {
    return static_cast<std::uint32_t>(std::llround(fraction * rows));
  };
  const std::uint32_t prior = share(preparation.prior_fraction);
  const std::uint32_t test =
      table.test_rows > 0 ? 0 : share(preparation.test_fraction.value_or(kDefaultTestFraction));
  if (prior + test >= rows) {
    throw InputError(fmt::format("the {} rows of {} leave none to certify after {} prior and {} "
                                 "test rows",
                                 rows, table.source, prior, test),
                     "Lower --prior-fraction or --test-fraction");
  }
  if (preparation.standardize && prior < 2) {
    throw InputError(fmt::format("--scale standard needs at least 2 prior rows, and {} gives {}; "
                                 "scaling by the certified rows would void the bound",
                                 table.source, prior),
                     "Raise --prior-fraction, or use --scale none");
  }
  if (preparation.center && prior == 0) {
    throw InputError(
        "--center has no prior rows to take the means from, and the certified rows' "
        "means would void the bound",
        "Raise --prior-fraction, or leave --center out");
  }
  return {prior, rows - prior - test, test + static_cast<std::uint32_t>(table.test_rows)};
}

template <class Read>
Scaling standardizing(std::span<const std::uint32_t> rows, const Read& read) {
  const auto count = static_cast<double>(rows.size());
  // Measured from one of the values, a constant column has no spread at all, not a rounding error.
  const double origin = read(rows.front());
  double mean = 0;
  for (const auto row : rows) mean += (read(row) - origin) / count;
  double variance = 0;
  for (const auto row : rows) variance += std::pow(read(row) - origin - mean, 2) / count;
  return {origin + mean, variance > 0 ? std::sqrt(variance) : 1};
}

}  // namespace

double Dataset::largest_row_norm() const {
  double largest = 0;
  for (std::size_t row = 0; row < split.training_rows().count; ++row) {
    const float* values = &matrix->features[row * row_stride(matrix->width)];
    double squared = 0;
    for (std::uint32_t i = 0; i < matrix->width; ++i) squared += std::pow(values[i], 2);
    largest = std::max(largest, squared);
  }
  return std::sqrt(largest);
}

std::vector<std::uint32_t> shuffled_order(std::uint32_t rows, std::uint64_t seed) {
  const PhiloxKey key = PhiloxKey::from_seed(seed);
  const Stream<OneLane> stream(key, {0});
  std::vector<std::uint32_t> order(rows);
  std::iota(order.begin(), order.end(), 0U);
  for (std::uint32_t left = rows; left > 1; --left) {
    const auto words = stream.words(Purpose::kShuffle, left, 0);
    std::swap(order[left - 1], order[(std::uint64_t{words[0]} << 32U | words[1]) % left]);
  }
  return order;
}

Matrix scaled_matrix(const RawTable& table, const std::vector<double>& targets,
                     const std::vector<std::uint32_t>& order, const Dataset& data, bool bias) {
  const auto& features = table.columns.features;
  check_size(table, order.size(), features.size() + (bias ? 1 : 0));
  Matrix matrix{.width = static_cast<std::uint32_t>(features.size() + (bias ? 1 : 0))};
  const std::size_t stride = row_stride(matrix.width);
  const std::string target_name = table.target_name();
  matrix.features.resize(order.size() * stride);
  for (const std::size_t row : order) {
    const auto scaled = [&](double value, const Scaling& scaling, const std::string& column) {
      const double result = (value - scaling.offset) / scaling.divisor;
      if (std::abs(result) <= kLargestValue && std::isfinite(scaling.divisor)) {
        return static_cast<float>(result);
      }
      throw InputError(fmt::format("{}: {} is too large for float32 arithmetic, scaled or not",
                                   table.place(row, column), value),
                       "Correct the value, or rescale the column");
    };
    float* values = &matrix.features[matrix.targets.size() * stride];
    for (std::size_t i = 0; i < features.size(); ++i) {
      values[i] = scaled(table.feature(row, i), data.feature_scaling[i], features[i].name);
    }
    if (bias) values[features.size()] = 1;
    matrix.targets.push_back(scaled(targets[row], data.target_scaling, target_name));
    if (matrix.width <= kInlineTargetColumn) values[kInlineTargetColumn] = matrix.targets.back();
  }
  return matrix;
}

Dataset prepare_dataset(const RawTable& table, Targets targets, const Preparation& preparation,
                        std::uint64_t seed) {
  const std::size_t features = table.columns.features.size();
  Dataset data{.split = split_rows(table, preparation),
               .source = table.source,
               .columns = table.columns,
               .classes = targets.classes,
               .feature_scaling = std::vector(features, Scaling{0, preparation.divisor})};
  auto order = shuffled_order(static_cast<std::uint32_t>(table.rows() - table.test_rows), seed);
  order.resize(preparation.rows.value_or(order.size()));
  for (std::size_t row = table.rows() - table.test_rows; row < table.rows(); ++row) {
    order.push_back(static_cast<std::uint32_t>(row));
  }
  if (preparation.label_noise) add_label_noise(targets, *preparation.label_noise, seed);

  const std::span prior_rows(order.data(), data.split.prior);
  for (std::size_t i = 0; i < features && (preparation.standardize || preparation.center); ++i) {
    data.feature_scaling[i] =
        standardizing(prior_rows, [&](std::size_t row) { return table.feature(row, i); });
    if (!preparation.standardize) data.feature_scaling[i].divisor = preparation.divisor;
  }
  if (preparation.standardize && targets.scalable) {
    data.target_scaling =
        standardizing(prior_rows, [&](std::size_t row) { return targets.values[row]; });
  }
  data.matrix = std::make_shared<const Matrix>(
      scaled_matrix(table, targets.values, order, data, preparation.bias));
  return data;
}

}  // namespace shoal
