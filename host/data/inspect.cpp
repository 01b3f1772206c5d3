#include "data/inspect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>

#include "data/text.hpp"

namespace shoal {
namespace {

constexpr std::size_t kFewestRows = 20;

template <class Value>
std::size_t count_distinct(std::vector<Value> values) {
  std::ranges::sort(values);
  return values.size() - std::ranges::unique(values).size();
}

std::optional<std::string> duplicates_warning(const RawTable& table) {
  constexpr double kManyDuplicates = 0.05;
  constexpr std::size_t kMixer = 0x9E3779B97F4A7C15;
  const std::string_view cells =
      table.bytes.empty() ? std::string_view(reinterpret_cast<const char*>(table.features.data()),
                                             table.features.size() * sizeof(float))
                          : table.bytes;
  const std::size_t each = cells.size() / table.rows();
  const std::hash<std::string_view> hash;
  std::vector<std::size_t> hashes(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    hashes[row] = hash(cells.substr(row * each, each)) * kMixer + hash(table.targets[row]);
    for (const auto& remainders : table.remainders) {
      hashes[row] = hashes[row] * kMixer +
                    std::hash<float>{}(row < remainders.size() ? remainders[row] : 0.0F);
    }
  }
  const std::size_t repeats = table.rows() - count_distinct(std::move(hashes));
  const double share = static_cast<double>(repeats) / static_cast<double>(table.rows());
  if (share < kManyDuplicates) return std::nullopt;
  return fmt::format(
      "{} of the {} rows ({:.0f} %) repeat an earlier row. If they are copies, and not separate "
      "cases that happen to agree, the certificate may be too low: remove them.",
      repeats, table.rows(), 100 * share);
}

// "2024-01-31 09:30" has the shape "9-9-9 9:9".
std::string shape_of(std::string_view word) {
  std::string shape;
  for (const char character : word) {
    const bool digit = character >= '0' && character <= '9';
    const bool letter = character >= 'a' && character <= 'z';
    const char mark = digit ? '9' : (letter ? 'a' : character);
    if (!shape.ends_with(mark)) shape += mark;
  }
  return shape;
}

bool is_date_text(const std::string& word) {
  constexpr std::array<std::string_view, 8> kShapes{"9-9-9", "9/9/9", "9.9.9",  "9:9",
                                                    "9 a 9", "9-a-9", "a 9, 9", "9. a 9"};
  const std::string shape = shape_of(word);
  return std::ranges::any_of(kShapes, [&](auto start) { return shape.starts_with(start); });
}

// As in 20240131.
bool is_date_number(double value) {
  const double month = std::fmod(std::floor(value / 100), 100);
  const double day = std::fmod(value, 100);
  return value > 19e6 && value < 21e6 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

bool name_has(const TableColumn& column, std::initializer_list<std::string_view> words) {
  const std::string key = fmt::format(" {} ", name_key(column.name));
  return std::ranges::any_of(words, [&](std::string_view word) {
    return key.find(fmt::format(" {} ", word)) != std::string::npos;
  });
}

// The first values of a column, or none if one is not a whole number.
std::vector<double> whole_values(const RawTable& table, std::size_t feature) {
  constexpr std::size_t kEnough = 2000;
  std::vector<double> values;
  for (std::size_t row = 0; row < std::min(table.rows(), kEnough); ++row) {
    const double value = table.feature(row, feature);
    if (std::isnan(value)) continue;
    if (value != std::floor(value)) return {};
    values.push_back(value);
  }
  return values;
}

enum class Suspicion : std::uint8_t { kNone, kId, kDate };

// Prices differ from each other too, so an id must also rise, fill its range, or be named so.
Suspicion suspect_numbers(const TableColumn& column, const std::vector<double>& values,
                          std::size_t rows) {
  if (values.size() < kFewestRows) return Suspicion::kNone;
  const auto [lowest, highest] = std::ranges::minmax(values);
  if (std::ranges::all_of(values, is_date_number)) return Suspicion::kDate;
  if (lowest > 1e4 && name_has(column, {"date", "timestamp", "datetime"})) return Suspicion::kDate;
  const std::size_t distinct = count_distinct(values);
  if (2 * distinct > values.size() && name_has(column, {"id", "#"})) return Suspicion::kId;
  std::size_t rises = 0;
  for (std::size_t i = 1; i < values.size(); ++i) rises += values[i] > values[i - 1] ? 1 : 0;
  const bool rising = 10 * distinct >= 9 * values.size() && 4 * rises >= 3 * values.size();
  const bool dense = distinct == values.size() && highest - lowest < 2 * static_cast<double>(rows);
  return rising || dense ? Suspicion::kId : Suspicion::kNone;
}

Suspicion suspect(const RawTable& table, std::size_t feature) {
  const TableColumn& column = table.columns.features[feature];
  if (!column.is_text()) return suspect_numbers(column, whole_values(table, feature), table.rows());
  const std::size_t dates = std::ranges::count_if(column.words, is_date_text);
  if (2 * dates > column.words.size()) return Suspicion::kDate;
  return 2 * column.words.size() > table.rows() ? Suspicion::kId : Suspicion::kNone;
}

}  // namespace

std::vector<std::string> inspect(const RawTable& table) {
  constexpr std::size_t kMostWarnings = 6;
  std::vector<std::string> warnings;
  if (table.rows() < kFewestRows) return warnings;
  if (auto warning = duplicates_warning(table)) warnings.push_back(std::move(*warning));
  const auto& features = table.columns.features;
  const bool can_ignore = table.bytes.empty() && !table.columns.sparse;
  for (std::size_t i = 0; can_ignore && i < features.size(); ++i) {
    const Suspicion suspicion = suspect(table, i);
    if (suspicion == Suspicion::kNone) continue;
    warnings.push_back(fmt::format(
        "column {} looks like {}. --ignore {} leaves it out.", table.shown(features[i].name),
        suspicion == Suspicion::kId
            ? "an id, which says nothing of new rows, and in a sorted file gives the labels away"
            : "a date or a time. The certificate is for rows drawn as these were, not for later "
              "ones",
        features[i].index + 1));
    if (warnings.size() == kMostWarnings) break;
  }
  return warnings;
}

}  // namespace shoal
