#include "flow/smoothness.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace shoal::flow {
namespace {

// Further out, what the grid leaves out would show in second differences: the far tails of each
// step, and the mass that would have come in over the edge.
double least_known_mass(const Grid& grid, const Field& posterior, double edge_height) {
  constexpr double kOfThePeak = 1e-9;
  constexpr double kEdgeMargin = 10;
  const auto count = static_cast<double>(std::max(grid.axes[0].count, grid.axes[1].count));
  return std::ranges::max(posterior) *
         std::max(kOfThePeak, kEdgeMargin * count * count * edge_height);
}

struct Derivatives {
  double slope = 0;
  double least_curvature = 0;
  double most_curvature = 0;
};

Derivatives derivatives_at(const Grid& grid, const Field& f, std::size_t node) {
  Point slope{};
  Point curvature{};
  for (std::size_t axis = 0; axis < grid.dimension; ++axis) {
    const double spacing = grid.axes.at(axis).spacing;
    const double above = f[node + grid.stride(axis)];
    const double below = f[node - grid.stride(axis)];
    slope.at(axis) = (above - below) / (2 * spacing);
    curvature.at(axis) = (above - 2 * f[node] + below) / (spacing * spacing);
  }
  if (grid.dimension == 1) return {std::abs(slope[0]), curvature[0], curvature[0]};
  const std::size_t row = grid.stride(0);
  const double mixed =
      (f[node + row + 1] - f[node + row - 1] - f[node - row + 1] + f[node - row - 1]) /
      (4 * grid.cell_volume());
  const double middle = (curvature[0] + curvature[1]) / 2;
  const double spread = std::hypot((curvature[0] - curvature[1]) / 2, mixed);
  return {std::hypot(slope[0], slope[1]), middle - spread, middle + spread};
}

}  // namespace

void Smoothness::cover(const Smoothness& other) {
  hessian_min = std::fmin(hessian_min, other.hessian_min);
  hessian_max = std::fmax(hessian_max, other.hessian_max);
  c1 = std::fmax(c1, other.c1);
  c2 = std::fmax(c2, other.c2);
  complete = complete && other.complete;
  // One time's unknown slope leaves the largest unknown.
  slope_at_zero =
      std::isnan(other.slope_at_zero) ? kNoValue : std::max(slope_at_zero, other.slope_at_zero);
}

Smoothness smoothness_of(const Grid& grid, const Laws& laws, double edge_height,
                         std::optional<double> c1) {
  const Field log_v = laws.log_ratio();
  const double least_mass = least_known_mass(grid, laws.posterior, edge_height);
  Smoothness found;
  std::vector<std::pair<double, double>> slopes;  // each with its distance from 0
  for (std::size_t node = 0; node < grid.nodes(); ++node) {
    if (laws.posterior[node] <= least_mass) continue;  // as every edge node is
    const Derivatives at = derivatives_at(grid, log_v, node);
    found.hessian_min = std::fmin(found.hessian_min, at.least_curvature);
    found.hessian_max = std::fmax(found.hessian_max, at.most_curvature);
    if (node == grid.origin()) found.slope_at_zero = at.slope;
    slopes.emplace_back(at.slope, std::hypot(grid.point(node)[0], grid.point(node)[1]));
  }
  if (slopes.empty()) return found;
  found.c1 = c1.value_or(std::max(found.hessian_max, -found.hessian_min));
  found.c2 = 0;
  for (const auto& [slope, distance] : slopes) {
    found.c2 = std::max(found.c2, slope - found.c1 * distance);
  }
  found.complete = true;
  return found;
}

}  // namespace shoal::flow
