// The shape of a network, and the memory that a tile of rows needs on its way through.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shoal/portability.hpp"

namespace shoal {

// Its weights are a row-major matrix of inputs x outputs. A bias is a last input equal to 1.
struct Layer {
  std::uint32_t inputs = 0;
  std::uint32_t outputs = 0;
  std::uint32_t first_weight = 0;
  std::uint32_t first_column = 0;  // the strides of all earlier layers

  // Of its outputs in a tile, with room for the next layer's bias.
  [[nodiscard]] SHOAL_INLINE std::uint32_t stride() const { return outputs / 16 * 16 + 16; }
};

struct Layers {
  const Layer* each = nullptr;
  std::uint32_t count = 0;
  std::uint32_t columns = 0;  // all strides, and once more the widest hidden one

  [[nodiscard]] SHOAL_INLINE const Layer& last() const { return each[count - 1]; }
};

// Scratch memory for up to `capacity` rows, a multiple of 16.
struct Tile {
  static constexpr std::uint32_t kScalarsPerRow = 4;
  float* memory = nullptr;
  std::uint32_t capacity = 0;

  SHOAL_INLINE static std::size_t floats(const Layers& layers, std::uint32_t capacity) {
    return layers.count == 0 ? 0 : (std::size_t{layers.columns} + kScalarsPerRow) * capacity;
  }

  // Where each row starts in the table.
  [[nodiscard]] SHOAL_INLINE std::uint32_t* offsets() const {
    return reinterpret_cast<std::uint32_t*>(memory);
  }
  [[nodiscard]] SHOAL_INLINE float* targets() const { return column(1); }
  [[nodiscard]] SHOAL_INLINE float* losses() const { return column(2); }
  [[nodiscard]] SHOAL_INLINE float* risks() const { return column(3); }
  [[nodiscard]] SHOAL_INLINE float* outputs(const Layer& layer) const {
    return column(kScalarsPerRow + layer.first_column);
  }
  [[nodiscard]] SHOAL_INLINE float* spare(const Layers& layers) const {
    return column(kScalarsPerRow + layers.last().first_column + layers.last().stride());
  }

 private:
  [[nodiscard]] SHOAL_INLINE float* column(std::size_t index) const {
    return memory + index * capacity;
  }
};

}  // namespace shoal
