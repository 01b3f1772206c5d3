// The features of a table that is nearly all zeros.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace shoal {

// Up to this LIBSVM index, one that no row has is still a feature.
inline constexpr std::size_t kGaplessIndices = 1024;

struct SparseCells {
  struct Cell {
    std::uint32_t feature = 0;
    double value = 0;
  };
  std::vector<Cell> cells;        // by row, and within it by feature
  std::vector<std::size_t> ends;  // of each row's. Empty for a dense table.

  [[nodiscard]] bool empty() const { return ends.empty(); }

  [[nodiscard]] std::span<const Cell> of(std::size_t row) const {
    const std::size_t begin = row == 0 ? 0 : ends[row - 1];
    return std::span(cells).subspan(begin, ends[row] - begin);
  }

  [[nodiscard]] double at(std::size_t row, std::size_t feature) const {
    const auto own = of(row);
    const auto found = std::ranges::lower_bound(own, feature, {}, &Cell::feature);
    return found != own.end() && found->feature == feature ? found->value : 0;
  }

  // Of the cells that were added since the last row ended.
  void end_row() {
    const auto begin = static_cast<std::ptrdiff_t>(ends.empty() ? 0 : ends.back());
    std::ranges::sort(cells.begin() + begin, cells.end(), {}, &Cell::feature);
    ends.push_back(cells.size());
  }
};

}  // namespace shoal
