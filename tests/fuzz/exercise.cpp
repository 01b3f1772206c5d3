#include "exercise.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "data/dataset.hpp"
#include "data/read_table.hpp"
#include "shoal/errors.hpp"

namespace shoal::testing {
namespace {

// Far below the real limit, which a few bytes of LIBSVM text can reach.
constexpr std::size_t kFewValues = 5000;

void check(bool holds) {
  if (!holds) std::abort();
}

RawTable read(std::string_view data, std::string_view labels, ColumnChoice choice) {
  choice.most_values = kFewValues;
  InputFile data_file = InputFile::in_memory("data", data);
  InputFile labels_file = InputFile::in_memory("labels", labels);
  RawTable table = read_table(data_file, labels.empty() ? nullptr : &labels_file, choice);
  const auto& features = table.columns.features;
  check(table.rows() > 0 && table.lines.size() == table.rows());
  check(table.features.size() + table.bytes.size() == table.rows() * features.size());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (std::size_t i = 0; i < features.size(); ++i) {
      const double value = table.feature(row, i);
      const auto words = static_cast<double>(features[i].words.size());
      check(std::isnan(value) ||
            (features[i].is_text() ? value >= 0 && value < words : std::isfinite(value)));
    }
  }
  return table;
}

void check_finite(const Matrix& matrix) {
  check(std::ranges::all_of(matrix.features, [](float value) { return std::isfinite(value); }));
  check(std::ranges::all_of(matrix.values, [&](SparseValue one) {
    return one.index < matrix.width && std::isfinite(one.value);
  }));
}

// The input's length picks the options, so that the seeds stay ordinary files.
ColumnChoice options_for(std::size_t size) {
  switch (size % 16) {
    case 1:
      return {.target = "1"};
    case 2:
      return {.ignore = {"1"}};
    case 3:
      return {.categorical = {"1"}};
    case 4:
      return {.dialect = {.header = size / 16 % 3}};
    case 5:
      return {.dialect = {.separator = Separator::kSpace, .decimal = DecimalMark::kComma}};
    default:
      return {};
  }
}

}  // namespace

void exercise(std::string_view data, std::string_view labels) {
  try {
    const RawTable table = read(data, labels, options_for(data.size()));
    if (!table.columns.target) return;
    const Preparation preparation{
        .prior_fraction = 0.5, .test_fraction = 0, .compress_tails = data.size() % 3 == 0};
    const Dataset dataset = prepare_dataset(table, class_targets(table), preparation, 0);
    check_finite(*dataset.matrix);

    // Another file, most often of the same columns.
    const std::string_view other = data.substr(data.size() % 5 == 0 ? data.size() / 2 : 0);
    const RawTable again = read(other, {}, {.like = &dataset.columns, .may_lack_target = true});
    std::vector<std::uint32_t> order(again.rows());
    std::iota(order.begin(), order.end(), 0U);
    Encoding encoding = dataset;
    encoding.places.clear();
    check_finite(
        encode_rows(again, order, encoding, std::vector<double>(again.rows()), {}, true, 1));
    count_gaps(again, order, encoding);
  } catch (const InputError& error) {
    check(!error.problem().empty() && !error.remedy().empty());
  }
}

}  // namespace shoal::testing
