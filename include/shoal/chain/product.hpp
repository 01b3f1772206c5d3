// A matrix product, as a model asks a team for it.
#pragma once

#include <cstdint>

#include "shoal/portability.hpp"

namespace shoal {

// A row-major matrix that is read, or its transpose. Up to a pack past its end must be readable.
struct Factor {
  const float* values = nullptr;
  std::uint32_t stride = 0;
  bool transposed = false;
  const std::uint32_t* offsets = nullptr;  // where each stored row starts, in place of the stride

  [[nodiscard]] SHOAL_INLINE std::uint32_t offset(std::uint32_t stored_row) const {
    return offsets != nullptr ? offsets[stored_row] : stored_row * stride;
  }
  [[nodiscard]] SHOAL_INLINE Factor transpose() const {
    return {values, stride, !transposed, offsets};
  }
};

// out (rows x columns) = left (rows x depth) right (depth x columns), or that added to out. The
// rest of each row of out, up to its stride, may be overwritten.
struct Product {
  Factor left;
  Factor right;  // without offsets
  float* out = nullptr;
  std::uint32_t out_stride = 0;
  std::uint32_t rows = 0;
  std::uint32_t depth = 0;
  std::uint32_t columns = 0;
  bool adds = false;
};

}  // namespace shoal
