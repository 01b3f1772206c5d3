// Where a chain's state falls in the histograms of one time, and which of its moments are summed.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shoal/lane.hpp"

namespace shoal {

inline constexpr std::uint32_t kBins = 64;
inline constexpr std::uint32_t kAxisCells = kBins + 2;  // the first and last are out of range
inline constexpr std::uint32_t kPairBins = kBins / 2;
inline constexpr std::uint32_t kPairCells = kPairBins * kPairBins + 1;  // the last is out of range

// At these limits one time's counts, or a tile of chains, fit a GPU's shared memory.
inline constexpr std::uint32_t kMostAxes = 32;
inline constexpr std::uint32_t kMostPairs = 8;
inline constexpr std::uint32_t kWidestCovariance = 128;

// A coordinate of the state, or a row of the grid's directions.
struct Axis {
  std::uint32_t index = 0;
  bool is_direction = false;

  bool operator==(const Axis&) const = default;
};

struct AxisPair {
  std::uint32_t first = 0;
  std::uint32_t second = 0;
};

struct BinRange {
  float low = 0;
  float bins_per_unit = 1;

  // Its whole part is the cell. NaN goes to the last.
  template <class Real>
  [[nodiscard]] SHOAL_INLINE Real place(Real value) const {
    constexpr float kLast = kAxisCells - 1;
    const Real cells = (value - low) * bins_per_unit + 1.0F;
    return select(cells < Real(kLast), at_least(cells, 0), Real(kLast));
  }
  [[nodiscard]] SHOAL_INLINE double edge(std::uint32_t number) const {
    return low + number / static_cast<double>(bins_per_unit);
  }
};

SHOAL_INLINE std::uint32_t pair_cell(std::uint32_t first_cell, std::uint32_t second_cell) {
  const bool inside = first_cell - 1 < kBins && second_cell - 1 < kBins;
  return inside ? (first_cell - 1) / 2 * kPairBins + (second_cell - 1) / 2 : kPairCells - 1;
}

// After the sum of each coordinate come the sums of their squares, or the lower triangle of their
// products row by row.
enum class Moments : std::uint8_t { kNone, kSquares, kProducts };

struct DensityGrid {
  const Axis* axes = nullptr;
  const AxisPair* pairs = nullptr;
  const float* directions = nullptr;
  const BinRange* ranges = nullptr;  // by time and axis
  // By time and coordinate. Products are summed in float32, so about a guess at the mean.
  const float* shifts = nullptr;
  std::uint32_t axis_count = 0;
  std::uint32_t pair_count = 0;
  std::uint32_t dimension = 0;
  std::uint32_t times = 0;
  Moments moments = Moments::kNone;

  // The sizes at each time.
  [[nodiscard]] SHOAL_INLINE std::size_t cells() const { return first_pair_cell(pair_count); }
  [[nodiscard]] SHOAL_INLINE std::size_t sums() const {
    const std::size_t width = moments == Moments::kNone ? 0 : dimension;
    return width + (moments == Moments::kProducts ? width * (width + 1) / 2 : width);
  }
  [[nodiscard]] SHOAL_INLINE std::size_t first_pair_cell(std::size_t pair) const {
    return std::size_t{axis_count} * kAxisCells + pair * kPairCells;
  }

  // `read(i)` gives coordinate i.
  template <class Read>
  [[nodiscard]] SHOAL_INLINE auto along(std::uint32_t axis, const Read& read) const {
    const Axis chosen = axes[axis];
    if (!chosen.is_direction) return read(chosen.index);
    const float* direction = directions + std::size_t{chosen.index} * dimension;
    decltype(read(0U)) sum{};
    for (std::uint32_t i = 0; i < dimension; ++i) sum = sum + read(i) * direction[i];
    return sum;
  }

  [[nodiscard]] SHOAL_INLINE BinRange range(std::size_t time, std::uint32_t axis) const {
    return ranges[time * axis_count + axis];
  }

  // Calls count(cell) for one chain's cell in each histogram, given its place on each axis.
  template <class Place, class Count>
  SHOAL_INLINE void count_chain(const Place& place, const Count& count) const {
    const auto cell = [&](std::uint32_t axis) {
      return static_cast<std::uint32_t>(static_cast<std::int32_t>(place(axis)));
    };
    for (std::uint32_t axis = 0; axis < axis_count; ++axis) count(axis * kAxisCells + cell(axis));
    for (std::uint32_t pair = 0; pair < pair_count; ++pair) {
      count(first_pair_cell(pair) + pair_cell(cell(pairs[pair].first), cell(pairs[pair].second)));
    }
  }
};

}  // namespace shoal
