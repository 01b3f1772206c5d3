#include "flow/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace shoal::flow {

double resolvable(const Axis& axis, double deviation) {
  return std::max(deviation, kLeastDeviationInSpacings * axis.spacing);
}

Strip normal_strip(const Axis& axis, double mean, double deviation, double reach) {
  const double width = resolvable(axis, deviation);
  const double peak = axis.spacing / (width * std::sqrt(2 * std::numbers::pi));
  const auto landings = axis.landings(mean - reach * width, mean + reach * width);
  Strip strip = strip_over(landings);
  for (const auto& [place, node] : landings) {
    const double z = (place - mean) / width;
    strip.values[node - strip.first] += peak * std::exp(-z * z / 2);
  }
  return strip;
}

Strip point_strip(const Axis& axis, double place) {
  const auto landings = axis.landings(place - axis.spacing, place + axis.spacing);
  Strip strip = strip_over(landings);
  for (const Landing& landing : landings) {
    strip.values[landing.node - strip.first] +=
        std::max(0.0, 1 - std::abs(landing.place - place) / axis.spacing);
  }
  return strip;
}

void add_laplace_noise(const Grid& grid, double scale, Field& field) {
  for (std::size_t axis = 0; axis < grid.dimension; ++axis) {
    const std::size_t stride = grid.stride(axis);
    const std::size_t line = stride * grid.axes[axis].count;
    const double decay = std::exp(-grid.axes[axis].spacing / scale);
    // Each side of a geometric kernel is a running sum, so no tail is cut off.
    Field from_below = field;
    Field from_above(field.size());
    for (std::size_t start = 0; start < field.size(); start += line) {
      for (std::size_t i = start + stride; i < start + line; ++i) {
        from_below[i] += decay * from_below[i - stride];
      }
      for (std::size_t i = start + line; i-- > start + stride;) {
        from_above[i - stride] = decay * (from_above[i] + field[i]);
      }
    }
    const double peak = (1 - decay) / (1 + decay);
    for (std::size_t i = 0; i < field.size(); ++i) {
      field[i] = peak * (from_below[i] + from_above[i]);
    }
  }
}

}  // namespace shoal::flow
