#include "data/encode.hpp"

#include <fmt/format.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <string_view>
#include <unordered_map>

#include "cpu/memory.hpp"
#include "shoal/backend/memory.hpp"
#include "shoal/errors.hpp"
#include "shoal/random/stream.hpp"

namespace shoal {
namespace {

// Beyond this, a square leaves float32.
constexpr double kLargestValue = 1e18;
constexpr double kNoSuchWord = -1;
constexpr const char* kGiveImages =
    "Give an array of images by height and width, or a table with a column for each pixel of a "
    "square image";

void require_memory(const RawTable& table, std::size_t rows, std::size_t width, double bytes,
                    const char* remedy) {
  if (constexpr double kSurelyFree = 1e7; bytes <= kSurelyFree || bytes <= cpu::free_memory())
    return;
  throw InputError(
      fmt::format("{}: its {} rows of {} inputs need {} of memory, and {} is free", table.source,
                  rows, width, as_size(bytes), as_size(cpu::free_memory())),
      remedy);
}

void check_size(const RawTable& table, std::size_t rows, std::size_t width) {
  if (width == 0) {
    throw InputError(table.source + " has no feature left, and --no-bias leaves no parameter",
                     "Ignore fewer columns");
  }
  const char* remedy = table.columns.sparse
                           ? "Use a random subset of the rows, with --rows, or let them stay "
                             "sparse, without --bins, --center or --plain-inputs"
                           : "Use a random subset of the rows, with --rows";
  if (width > kMaxWordsPerStep ||
      rows > kMaxMatrixValues / row_stride(static_cast<std::uint32_t>(width))) {
    throw InputError(fmt::format("{} has {} rows of {} features, and the limit is {} values",
                                 table.source, rows, width, kMaxMatrixValues),
                     remedy);
  }
  require_memory(
      table, rows, width,
      static_cast<double>(rows * sizeof(float)) * row_stride(static_cast<std::uint32_t>(width)),
      remedy);
}

// For each input that is a category, the number that its word has in this table.
std::vector<double> category_codes(const RawTable& table, const Encoding& encoding) {
  std::vector<double> codes;
  std::unordered_map<std::string_view, double> numbers;
  const TableColumn* indexed = nullptr;
  for (const Input& input : encoding.inputs) {
    const TableColumn& column = table.columns.features[encoding.place_of(input.feature)];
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
  if (input.kind == Input::Kind::kMissing) {
    value = std::isnan(value) ? 1 : 0;
  } else if (input.kind == Input::Kind::kCategory) {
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
  const std::size_t width = table.features.empty() ? 0 : table.columns.features.size();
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

// Row by row, before the filters and the components.
std::vector<float> encode_columns(const RawTable& table, std::span<const std::uint32_t> rows,
                                  const Encoding& encoding, const std::vector<double>& codes) {
  const auto& inputs = encoding.inputs;
  std::vector<float> values(rows.size() * inputs.size());
  for (std::size_t place = 0; place < rows.size(); ++place) {
    if (place + 2 < rows.size()) prefetch(table, rows[place + 2]);
    const std::size_t row = rows[place];
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const std::size_t feature = encoding.place_of(inputs[i].feature);
      const double value = encode(inputs[i], table.feature(row, feature), codes[i]);
      if (!(std::abs(value) <= kLargestValue)) {
        refuse(table.place(row, table.columns.features[feature].name), table.feature(row, feature));
      }
      values[place * inputs.size() + i] = static_cast<float>(value);
    }
  }
  return values;
}

float scaled_target(const RawTable& table, std::size_t row, double value, const Scaling& scaling) {
  const double target = (value - scaling.offset) / scaling.divisor;
  const bool fits = std::abs(target) <= kLargestValue && std::isfinite(scaling.divisor);
  if (!fits) refuse(table.place(row, table.target_name()), value);
  return static_cast<float>(target);
}

constexpr std::uint32_t kNotEncoded = UINT32_MAX;

// For each of the table's features, its place among the encoding's.
std::vector<std::uint32_t> encoded_places(const RawTable& table, const Encoding& encoding) {
  std::vector<std::uint32_t> encoded(table.columns.features.size(), kNotEncoded);
  for (std::uint32_t i = 0; i < encoding.columns.features.size(); ++i)
    encoded[encoding.place_of(i)] = i;
  return encoded;
}

// Each feature is one input, which keeps its zeros. The reader's limit on values keeps their count
// within 32 bits.
Matrix encode_sparse_rows(const RawTable& table, std::span<const std::uint32_t> order,
                          const Encoding& encoding, bool bias) {
  const auto inputs = static_cast<std::uint32_t>(encoding.inputs.size());
  const auto encoded = encoded_places(table, encoding);
  Matrix matrix{.width = inputs + (bias ? 1 : 0),
                .starts = {0},
                .usual_values = encoding.sparse_values + (bias ? 1 : 0)};
  for (const std::size_t row : order) {
    table.for_each_nonzero(row, [&](std::size_t feature, double cell) {
      if (encoded[feature] == kNotEncoded) return;
      const double value = encode(encoding.inputs[encoded[feature]], cell, kNoSuchWord);
      if (!(std::abs(value) <= kLargestValue))
        refuse(table.place(row, table.columns.features[feature].name), cell);
      matrix.values.push_back({encoded[feature], static_cast<float>(value)});
    });
    if (bias) matrix.values.push_back({inputs, 1});
    matrix.starts.push_back(static_cast<std::uint32_t>(matrix.values.size()));
  }
  return matrix;
}

// By the array's shape, and otherwise square.
void set_image_size(Filters& filters, const RawTable& table, const Encoding& encoding) {
  const std::size_t pixels = encoding.inputs.size();
  std::vector<std::uint64_t> shape = table.row_shape;
  std::erase(shape, 1);
  if (table.row_shape.empty()) shape.assign(2, std::llround(std::sqrt(pixels)));
  const bool numbers = std::ranges::none_of(table.columns.features, &TableColumn::is_text);
  if (!numbers || shape.size() != 2 || shape[0] * shape[1] != pixels || pixels == 0) {
    throw InputError(
        fmt::format("--filters needs grey images, and each row of {} has {} {}", table.source,
                    shape.size() > 2 ? fmt::format("{}", fmt::join(shape, " x "))
                                     : std::to_string(table.columns.features.size()),
                    numbers ? "values" : "features that are not all pixels"),
        kGiveImages);
  }
  filters.height = shape[0];
  filters.width = shape[1];
}

// Another shape with as many pixels would be scrambled.
void require_image_size(const Filters& filters, std::vector<std::uint64_t> shape,
                        const std::string& source) {
  std::erase(shape, 1);
  if (!filters.any() || shape.size() < 2 || shape == std::vector{filters.height, filters.width})
    return;
  throw InputError(fmt::format("{} has images of {}, and the filters were set for {} x {}", source,
                               fmt::join(shape, " x "), filters.height, filters.width),
                   "Give images of the training set's size");
}

}  // namespace

void require_room_for_indices(const RawTable& table, std::span<const std::uint32_t> prior_rows,
                              std::size_t rows, const Preparation& preparation) {
  if (!preparation.filters.empty()) {
    throw InputError(
        fmt::format("--filters needs grey images, and {} is LIBSVM text", table.source),
        kGiveImages);
  }
  const std::size_t width = dense_indices(table, prior_rows, preparation);
  if (width == 0) return;
  if (!preparation.components) return check_size(table, rows, width);
  // In floats, in doubles, and centred.
  const auto used = std::min(prior_rows.size(), most_rows_for_components(width));
  require_memory(table, used, width, 16.0 * static_cast<double>(used * width),
                 "Leave out --components, or lower --prior-fraction");
}

void learn_maps(Encoding& encoding, const RawTable& table,
                std::span<const std::uint32_t> prior_rows, const Preparation& preparation) {
  Filters& filters = encoding.filters = filters_named(preparation.filters);
  if (!filters.any() && !preparation.components) return;
  if (filters.any()) set_image_size(filters, table, encoding);
  const std::size_t width = filters.any() ? filters.outputs() : encoding.inputs.size();
  const std::size_t count = preparation.components.value_or(0);
  if (count > width) {
    throw InputError(fmt::format("--components is {}, and there are only {} inputs", count, width),
                     "Ask for no more than that");
  }
  if (count >= prior_rows.size()) {
    throw InputError(fmt::format("--{} needs more than {} prior rows, and there are {}",
                                 count > 0 ? fmt::format("components {}", count) : "filters", count,
                                 prior_rows.size()),
                     "Raise --prior-fraction");
  }
  const auto used = prior_rows.first(std::min(prior_rows.size(), most_rows_for_components(width)));
  std::vector<float> rows = encode_columns(table, used, encoding, category_codes(table, encoding));
  if (filters.any()) rows = filters.apply(rows);
  encoding.components = learn_components(rows, width, preparation.components, preparation.whiten);
}

Matrix encode_rows(const RawTable& table, std::span<const std::uint32_t> order,
                   const Encoding& encoding, const std::vector<double>& targets,
                   const Scaling& target_scaling, bool bias, unsigned threads) {
  constexpr std::size_t kValuesAtOnce = 1 << 17;
  require_image_size(encoding.filters, table.row_shape, table.source);
  require_image_size(encoding.filters, table.test_row_shape, table.test_source);
  if (encoding.sparse_values > 0) {
    Matrix matrix = encode_sparse_rows(table, order, encoding, bias);
    for (const std::size_t row : order)
      matrix.targets.push_back(scaled_target(table, row, targets[row], target_scaling));
    return matrix;
  }
  const std::size_t inputs = encoding.width();
  check_size(table, order.size(), inputs + (bias ? 1 : 0));
  Matrix matrix{.width = static_cast<std::uint32_t>(inputs + (bias ? 1 : 0))};
  const std::size_t stride = row_stride(matrix.width);
  const auto codes = category_codes(table, encoding);
  matrix.features.resize(order.size() * stride);
  matrix.targets.resize(order.size());
  const std::size_t at_once = std::clamp<std::size_t>(
      std::bit_floor(kValuesAtOnce / (encoding.inputs.size() + 1)), 16, 256);
  const auto encode_from = [&](std::size_t first) {
    const auto rows = order.subspan(first, std::min(at_once, order.size() - first));
    std::vector<float> made = encode_columns(table, rows, encoding, codes);
    if (encoding.filters.any()) made = encoding.filters.apply(made);
    if (encoding.is_mapped()) made = encoding.components.apply(made);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      float* values = &matrix.features[(first + i) * stride];
      std::copy_n(made.data() + i * inputs, inputs, values);
      if (bias) values[inputs] = 1;
      const float target = matrix.targets[first + i] =
          scaled_target(table, rows[i], targets[rows[i]], target_scaling);
      if (matrix.width <= kInlineTargetColumn) values[kInlineTargetColumn] = target;
    }
  };
  // Plain columns take little time, and so the same bad cell is always the one that is named.
  const int cores = tbb::info::default_concurrency();
  const int allowed = threads == 0 ? cores : std::min(static_cast<int>(threads), cores);
  if (!encoding.is_mapped() || allowed == 1) {
    for (std::size_t first = 0; first < order.size(); first += at_once) encode_from(first);
  } else {
    tbb::task_arena(allowed).execute(
        [&] { tbb::parallel_for(std::size_t{0}, order.size(), at_once, encode_from); });
  }
  return matrix;
}

std::vector<Gaps> count_gaps(const RawTable& table, std::span<const std::uint32_t> rows,
                             const Encoding& encoding) {
  const auto& features = encoding.columns.features;
  std::vector<std::vector<bool>> known(features.size());
  for (std::size_t i = 0; i < features.size(); ++i) {
    const std::set<std::string_view> categories(features[i].words.begin(), features[i].words.end());
    for (const std::string& word : table.columns.features[encoding.place_of(i)].words) {
      known[i].push_back(categories.contains(word));
    }
  }
  // In the table's own order, which the cache prefers.
  std::vector<bool> wanted(table.rows());
  for (const std::size_t row : rows) wanted[row] = true;
  std::vector<Gaps> gaps(features.size());
  if (encoding.sparse_values > 0) {
    const auto encoded = encoded_places(table, encoding);
    for (const std::size_t row : rows) {
      table.for_each_nonzero(row, [&](std::size_t feature, double value) {
        if (std::isnan(value) && encoded[feature] != kNotEncoded) ++gaps[encoded[feature]].missing;
      });
    }
    return gaps;
  }
  for (std::size_t row = 0; row < table.rows() && table.bytes.empty(); ++row) {
    for (std::size_t i = 0; wanted[row] && i < features.size(); ++i) {
      const double value = table.feature(row, encoding.place_of(i));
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
