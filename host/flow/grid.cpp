#include "flow/grid.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace shoal::flow {

std::vector<Landing> Axis::landings(double low, double high) const {
  constexpr double kFarthestIndex = 1e12;  // a step that goes further has diverged
  double from = std::ceil(index_of(low));
  double to = std::floor(index_of(high));
  const bool finite = std::abs(from) < kFarthestIndex && std::abs(to) < kFarthestIndex;
  if (!finite) return {};
  if (!has_walls) {
    from = std::max(from, 0.0);
    to = std::min(to, static_cast<double>(count - 1));
  }
  const auto period = static_cast<std::int64_t>(2 * count);
  std::vector<Landing> found;
  for (auto i = static_cast<std::int64_t>(from); i <= static_cast<std::int64_t>(to); ++i) {
    const std::int64_t wrapped = (i % period + period) % period;
    found.push_back({first + spacing * static_cast<double>(i),
                     static_cast<std::size_t>(std::min(wrapped, period - 1 - wrapped))});
  }
  return found;
}

bool Grid::is_edge(std::size_t node) const {
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    if (index(node, axis) == 0 || index(node, axis) + 1 == axes[axis].count) return true;
  }
  return false;
}

std::size_t Grid::origin() const {
  const auto nearest = [](const Axis& axis) {
    return static_cast<std::size_t>(std::lround(axis.index_of(0)));
  };
  return nearest(axes[0]) * stride(0) + nearest(axes[1]);
}

Field Grid::product_law(const std::function<Field(const Axis&)>& masses_of) const {
  const Field across = dimension == 2 ? masses_of(axes[1]) : Field{1.0};
  Field law;
  for (const double outer : masses_of(axes[0])) {
    for (const double inner : across) law.push_back(outer * inner);
  }
  law.push_back(0);
  return law;
}

Field Grid::node_masses(Field law) const {
  if (law.back() > 0) law[origin()] += law.back();
  law.pop_back();
  return law;
}

Strip strip_over(const std::vector<Landing>& landings) {
  if (landings.empty()) return {};
  const auto [lowest, highest] = std::ranges::minmax(landings, {}, &Landing::node);
  return {lowest.node, std::vector<double>(highest.node - lowest.node + 1)};
}

double total(const Field& field) { return std::accumulate(field.begin(), field.end(), 0.0); }

}  // namespace shoal::flow
