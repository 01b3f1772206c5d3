// Histograms and moments of the chains' states, as the host holds them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "shoal/chain/density_grid.hpp"

namespace shoal {

// The storage behind a DensityGrid. With no times, nothing is tallied.
struct DensityTable {
  std::vector<Axis> axes;
  std::vector<AxisPair> pairs;
  std::vector<float> directions;
  std::vector<BinRange> ranges;
  std::vector<float> shifts;
  std::uint32_t dimension = 0;
  std::uint32_t times = 0;
  Moments moments = Moments::kNone;

  // `place` is as for Problem::setup.
  template <class Place>
  [[nodiscard]] DensityGrid view(const Place& place) const {
    return {place(axes),
            place(pairs),
            place(directions),
            place(ranges),
            place(shifts),
            static_cast<std::uint32_t>(axes.size()),
            static_cast<std::uint32_t>(pairs.size()),
            dimension,
            times,
            moments};
  }
  [[nodiscard]] DensityGrid host_view() const {
    return view([](const auto& table) { return table.data(); });
  }
  [[nodiscard]] std::size_t tally_bytes() const {
    const DensityGrid grid = host_view();
    return sizeof(double) * times * (grid.cells() + grid.sums());
  }
};

// Both are by time, and then as the grid lays them out.
struct DensityTally {
  std::vector<std::uint64_t> counts;
  std::vector<double> sums;

  static DensityTally zeros(const DensityGrid& grid) {
    return {std::vector<std::uint64_t>(grid.times * grid.cells()),
            std::vector<double>(grid.times * grid.sums())};
  }

  // The plain way, which the back ends' faster ways are checked against.
  void add_chain(const DensityGrid& grid, std::size_t time, const float* state,
                 std::size_t stride) {
    const auto read = [&](std::size_t i) { return state[i * stride]; };
    std::array<float, kMostAxes> places{};
    for (std::uint32_t axis = 0; axis < grid.axis_count; ++axis) {
      places[axis] = grid.range(time, axis).place(grid.along(axis, read));
    }
    grid.count_chain([&](std::uint32_t axis) { return places[axis]; },
                     [&](std::size_t cell) { ++counts[time * grid.cells() + cell]; });
    double* first = sums.data() + time * grid.sums();
    double* second = first + (grid.moments == Moments::kNone ? 0 : grid.dimension);
    for (std::size_t i = 0; grid.moments == Moments::kSquares && i < grid.dimension; ++i) {
      const double value = read(i);
      first[i] += value;
      second[i] += value * value;
    }
    const auto shifted = [&](std::size_t i) -> double {
      return read(i) - grid.shifts[time * grid.dimension + i];
    };
    for (std::size_t i = 0; grid.moments == Moments::kProducts && i < grid.dimension; ++i) {
      first[i] += shifted(i);
      for (std::size_t j = 0; j <= i; ++j) *second++ += shifted(i) * shifted(j);
    }
  }

  void merge(const DensityTally& other) {
    add(counts, other.counts);
    add(sums, other.sums);
  }

 private:
  template <class Value>
  static void add(std::vector<Value>& total, const std::vector<Value>& part) {
    if (total.size() < part.size()) total.resize(part.size());
    for (std::size_t i = 0; i < part.size(); ++i) total[i] += part[i];
  }
};

}  // namespace shoal
