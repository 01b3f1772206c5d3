// Evenly spaced nodes over one or two parameters, in the chains' own coordinates.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace shoal::flow {

inline constexpr std::size_t kMostParameters = 2;
// A smaller mass is lost to underflow. Logarithms and ratios take this in its place.
inline constexpr double kLeastMass = 1e-300;

// With one parameter the second coordinate is 0.
using Point = std::array<double, kMostParameters>;

// A value for each node, in C order. A law has one more: the mass that a point start has left at
// exactly 0, where no step returns it.
using Field = std::vector<double>;

// Long computations call it often, and it throws Interrupted to stop them. Those that tabulate the
// training step say what share of the nodes they have passed.
struct Poll {
  std::function<void(double)> listener;

  void operator()(double tabulated = 0) const { listener(tabulated); }
};

// Values at consecutive nodes of an axis.
struct Strip {
  std::size_t first = 0;
  std::vector<double> values;
};

// Values on a rectangle of nodes, in C order.
struct Patch {
  std::array<std::size_t, kMostParameters> first{};
  std::array<std::size_t, kMostParameters> size{};
  std::vector<double> values;
};

// A place that a step can reach, and the node that stands for it: another one beyond a wall.
struct Landing {
  double place = 0;
  std::size_t node = 0;
};

struct Axis {
  double first = 0;
  double spacing = 1;
  std::size_t count = 1;
  bool has_walls = false;  // half a spacing beyond the end nodes

  [[nodiscard]] double at(std::size_t node) const {
    return first + spacing * static_cast<double>(node);
  }
  [[nodiscard]] double index_of(double place) const { return (place - first) / spacing; }
  [[nodiscard]] std::vector<Landing> landings(double low, double high) const;
};

struct Grid {
  std::size_t dimension = 1;
  std::array<Axis, kMostParameters> axes;

  [[nodiscard]] std::size_t nodes() const { return axes[0].count * axes[1].count; }
  // From a node to the next along this axis.
  [[nodiscard]] std::size_t stride(std::size_t axis) const { return axis == 0 ? axes[1].count : 1; }
  [[nodiscard]] std::size_t index(std::size_t node, std::size_t axis) const {
    return node / stride(axis) % axes[axis].count;
  }
  [[nodiscard]] Point point(std::size_t node) const {
    return {axes[0].at(index(node, 0)), axes[1].at(index(node, 1))};
  }
  [[nodiscard]] double cell_volume() const { return axes[0].spacing * axes[1].spacing; }
  [[nodiscard]] double largest_spacing() const {
    return std::max(axes[0].spacing, axes[dimension - 1].spacing);
  }
  [[nodiscard]] double share_before(std::size_t node) const {
    return static_cast<double>(node) / static_cast<double>(nodes());
  }
  [[nodiscard]] bool is_edge(std::size_t node) const;
  // The node at 0. Only a grid without walls is sure to have one.
  [[nodiscard]] std::size_t origin() const;

  // The law of independent coordinates, from each axis's masses.
  [[nodiscard]] Field product_law(const std::function<Field(const Axis&)>& masses_of) const;
  // A law's masses as a step sees them, with the unmoved mass at the origin.
  [[nodiscard]] Field node_masses(Field law) const;
};

// A strip of zeros that covers these landings.
Strip strip_over(const std::vector<Landing>& landings);

double total(const Field& field);

inline void add_scaled(double* to, double factor, std::span<const double> from) {
  for (std::size_t i = 0; i < from.size(); ++i) to[i] += factor * from[i];
}

}  // namespace shoal::flow
