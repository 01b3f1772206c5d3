#include "data/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "data/text.hpp"
#include "shoal/errors.hpp"
#include "shoal/random/stream.hpp"

namespace shoal {
namespace {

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
    throw InputError(
        fmt::format("--scale {} needs at least 2 prior rows, and the {} rows of {} give {}; "
                    "scaling by the certified rows would void the bound",
                    preparation.compress_tails ? "robust" : "standard", rows, table.source, prior),
        "Add rows, raise --prior-fraction, or use --scale none");
  }
  if (preparation.center && prior == 0) {
    throw InputError(
        "--center has no prior rows to take the means from, and the certified rows' "
        "means would void the bound",
        "Raise --prior-fraction, or leave --center out");
  }
  return {prior, rows - prior - test, test + static_cast<std::uint32_t>(table.test_rows)};
}

void count_classes(Dataset& data) {
  if (data.classes.empty()) return;
  data.class_rows.resize(data.classes.size());
  const auto& targets = data.matrix->targets;
  const auto count = [&](std::size_t begin, std::size_t end) {
    // Of two classes the first may be -1.
    for (std::size_t row = begin; row < end; ++row) {
      ++data.class_rows[static_cast<std::size_t>(std::max(targets[row], 0.0F))];
    }
  };
  count(0, data.split.prior);
  for (std::size_t i = 0; i < data.classes.size(); ++i) {
    if (data.class_rows[i] == 0) data.classes_without_prior_rows.push_back(data.classes[i]);
  }
  count(data.split.prior, targets.size());
}

// Two classes always make one model, but each further one adds an output.
void warn_of_rare_classes(Dataset& data) {
  if (data.classes.size() <= 2 || data.split.prior == 0) return;
  std::vector<std::string> rare;
  for (std::size_t i = 0; i < data.classes.size(); ++i) {
    if (std::ranges::count(data.classes_without_prior_rows, data.classes[i]) == 0) continue;
    rare.push_back(fmt::format("{} ({} row{})", in_quotes(data.classes[i]), data.class_rows[i],
                               data.class_rows[i] == 1 ? "" : "s"));
  }
  if (rare.empty()) return;
  constexpr std::size_t kMostShown = 6;
  const bool more = rare.size() > kMostShown;
  rare.resize(std::min(rare.size(), kMostShown));
  data.warnings.push_back(
      fmt::format("no prior row has the label {}{}. Check that it is no slip: the certificate "
                  "takes the list of classes as known beforehand.",
                  fmt::join(rare, " or "), more ? ", among others" : ""));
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
  return encode_rows(table, order, data, targets, data.target_scaling, bias);
}

Dataset prepare_dataset(const RawTable& table, Targets targets, const Preparation& preparation,
                        std::uint64_t seed) {
  Dataset data;
  data.split = split_rows(table, preparation);
  data.source = table.source;
  data.format = table.format;
  data.test_source = table.test_source;
  data.test_format = table.test_format;
  data.warnings = table.warnings;
  data.classes = targets.classes;
  auto order = shuffled_order(static_cast<std::uint32_t>(table.rows() - table.test_rows), seed);
  order.resize(preparation.rows.value_or(order.size()));
  for (std::size_t row = table.rows() - table.test_rows; row < table.rows(); ++row) {
    order.push_back(static_cast<std::uint32_t>(row));
  }
  if (preparation.label_noise) add_label_noise(targets, *preparation.label_noise, seed);

  const std::span prior_rows(order.data(), data.split.prior);
  static_cast<Encoding&>(data) = learn_encoding(table, prior_rows, preparation);
  if (preparation.standardize && targets.scalable) {
    std::vector<double> values;
    for (const std::size_t row : prior_rows) values.push_back(targets.values[row]);
    data.target_scaling = standardizing(values);
  }
  data.matrix = std::make_shared<const Matrix>(
      scaled_matrix(table, targets.values, order, data, preparation.bias));
  data.gaps = count_gaps(table, order, data);
  count_classes(data);
  warn_of_rare_classes(data);
  return data;
}

}  // namespace shoal
