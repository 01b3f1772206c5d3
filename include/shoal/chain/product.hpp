// A matrix product, as a model asks a team for it.
#pragma once

#include <cstdint>

#include "shoal/lane.hpp"

namespace shoal {

// A row-major matrix or its transpose: a table, or one that is readable for a pack past its end.
struct Factor {
  const float* values = nullptr;
  std::uint32_t stride = 0;
  bool transposed = false;
  const std::uint32_t* offsets = nullptr;  // where each stored row starts, in place of the stride

  [[nodiscard]] SHOAL_INLINE std::uint32_t offset(std::uint32_t stored_row) const {
    return offsets != nullptr ? offsets[stored_row] : stored_row * stride;
  }
  [[nodiscard]] SHOAL_INLINE bool is_sparse_table() const { return values == nullptr; }
  [[nodiscard]] SHOAL_INLINE Factor transpose() const {
    return {values, stride, !transposed, offsets};
  }
};

// out (rows x columns) = left (rows x depth) right (depth x columns), or that added to out. The
// rest of each row of out, up to its stride, may be overwritten.
struct Product {
  Factor left;
  Factor right;  // with offsets only for a team whose cells are packs
  float* out = nullptr;
  std::uint32_t out_stride = 0;
  std::uint32_t rows = 0;
  std::uint32_t depth = 0;
  std::uint32_t columns = 0;
  bool adds = false;

  // The product whose result is the transpose of this one's.
  [[nodiscard]] SHOAL_INLINE Product transpose(std::uint32_t stride) const {
    return {right.transpose(), left.transpose(), out, stride, columns, depth, rows, adds};
  }
};

// ReLU, which a team may apply as it writes a product: forward to each sum, or backward to each sum
// as the slope of the output that it replaces.
enum class Rectifier : std::uint8_t { kForward, kBackward };

template <class Real>
SHOAL_INLINE Real rectified(Real input) {
  return at_least(input, 0);
}

template <class Real>
SHOAL_INLINE Real rectified_slope(Real slope, Real output) {
  return select(Real(0.0F) < output, slope, Real(0.0F));
}

}  // namespace shoal
