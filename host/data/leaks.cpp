#include "data/leaks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/shuffle.hpp"

namespace shoal {
namespace {

// One row of each of some draws, in a random order: within a group any column may fit the target.
std::vector<std::uint32_t> rows_to_judge_by(const Arrangement& arranged, std::size_t features) {
  constexpr std::size_t kCells = 1'000'000;
  auto rows = shuffled_order(static_cast<std::uint32_t>(arranged.ends.size()), 0);
  rows.resize(std::min(rows.size(), std::clamp<std::size_t>(kCells / features, 200, 5000)));
  for (std::uint32_t& row : rows) row = arranged.order[arranged.rows_of(row).first];
  return rows;
}

// How much the target changes from one row to the next, once the rows are sorted by key(row).
template <class Key>
double roughness(const std::vector<std::uint32_t>& rows, const Targets& targets, const Key& key) {
  std::vector<std::pair<double, std::size_t>> sorted;
  for (const std::uint32_t row : rows) {
    const double value = key(row);
    sorted.emplace_back(std::isnan(value) ? HUGE_VAL : value, sorted.size());
  }
  std::ranges::sort(sorted);
  double sum = 0;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    const double step = std::abs(targets.values[rows[sorted[i].second]] -
                                 targets.values[rows[sorted[i - 1].second]]);
    sum += targets.classes.empty() ? step : std::min(step, 1.0);
  }
  return sum;
}

}  // namespace

std::optional<Finding> find_leaks(const RawTable& table, const Targets& targets,
                                  const Arrangement& arranged) {
  constexpr double kLeftUnexplained = 0.02;
  constexpr double kClearDifference = 10;
  const auto& features = table.columns.features;
  if (features.size() < 2 || !table.bytes.empty() || table.columns.sparse) return std::nullopt;
  const auto rows = rows_to_judge_by(arranged, features.size());
  const double least = roughness(rows, targets, [&](auto row) { return targets.values[row]; });
  const double most = roughness(rows, targets, [](auto /*row*/) { return 0.0; });
  if (most <= kClearDifference * least) return std::nullopt;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < features.size(); ++i) {
    const double left = roughness(rows, targets, [&](auto row) { return table.feature(row, i); });
    if (left - least <= kLeftUnexplained * (most - least)) names.push_back(features[i].name);
  }
  if (names.empty()) return std::nullopt;
  return Finding{"leak", fmt::format("The target can be read off {}. If that is known only once "
                                     "the outcome is, the certificate says nothing of real use: "
                                     "leave it out with --ignore.",
                                     table.shown(names))};
}

}  // namespace shoal
