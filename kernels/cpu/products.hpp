// A matrix product for one core, or one task's part of it.
//
// A panel of the right factor, two packs wide, stays in cache while rows of the left pass it, four
// or six at a time with their sums in registers. No sum depends on how the work was cut into tasks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "shoal/chain/product.hpp"
#include "shoal/lane.hpp"

namespace shoal::cpu {

template <class Packs>
class PanelProduct {
 public:
  static constexpr std::uint32_t kPanelColumns = 2 * Packs::kCount;
  // Tasks cut the rows at multiples of this.
  static constexpr std::uint32_t kRowUnit = 12;

  // Rows [first_row, end_row) of the panel that starts at `column`.
  [[gnu::flatten, gnu::noinline]] static void run(const Product& product, std::uint32_t column,
                                                  std::uint32_t first_row, std::uint32_t end_row) {
    alignas(64) std::array<float, std::size_t{kDepth} * kPanelColumns> packed;
    for (std::uint32_t first = 0; first < product.depth; first += kDepth) {
      const Panel panel = take_panel(product, column, first, packed.data());
      const bool narrow = product.columns - column <= Packs::kCount;
      if (product.left.transposed) {
        (narrow ? pass_rows<1, true> : pass_rows<2, true>)(product, panel, first_row, end_row);
      } else {
        (narrow ? pass_rows<1, false> : pass_rows<2, false>)(product, panel, first_row, end_row);
      }
    }
  }

 private:
  using Pack = typename Packs::Real;
  static constexpr std::uint32_t kDepth = 1024;

  struct Panel {
    const float* values;
    std::size_t stride;
    std::uint32_t column;
    std::uint32_t first;  // of the depth
    std::uint32_t depth;
  };

  SHOAL_INLINE static std::uint32_t least(std::uint32_t a, std::uint32_t b) {
    return a < b ? a : b;
  }

  // Copies it, unless it is compact already: rows far apart would evict each other from the cache.
  SHOAL_INLINE static Panel take_panel(const Product& product, std::uint32_t column,
                                       std::uint32_t first, float* packed) {
    const Factor right = product.right;
    const std::uint32_t depth = least(kDepth, product.depth - first);
    const std::uint32_t width = least(kPanelColumns, product.columns - column);
    if (right.transposed) {
      for (std::size_t j = 0; j < kPanelColumns; ++j) {
        const std::size_t stored_row = column + (j < width ? j : 0);
        const float* from = right.values + stored_row * right.stride + first;
        for (std::size_t k = 0; k < depth; ++k) packed[k * kPanelColumns + j] = from[k];
      }
      return {packed, kPanelColumns, column, first, depth};
    }
    const float* from = right.values + std::size_t{first} * right.stride + column;
    if (right.stride <= 64) return {from, right.stride, column, first, depth};
    for (std::size_t k = 0; k < depth; ++k) {
      for (std::size_t j = 0; j < width; j += Packs::kCount) {
        store(packed + k * kPanelColumns + j, Packs::load(from + k * right.stride + j));
      }
    }
    return {packed, kPanelColumns, column, first, depth};
  }

  // The blocks end at an even row, so a transposed factor is read no further than its stride.
  template <std::size_t Width, bool Transposed>
  [[gnu::flatten, gnu::noinline]] static void pass_rows(const Product& product, const Panel& panel,
                                                        std::uint32_t row, std::uint32_t end) {
    while (row < end) {
      const std::uint32_t left = end - row;
      if (left <= 4 || left == 7 || left == 8) {
        write(product, panel, row, least(4, left),
              block<4, Width, Transposed>(product, panel, row));
        row += 4;
      } else {
        write(product, panel, row, least(6, left),
              block<6, Width, Transposed>(product, panel, row));
        row += 6;
      }
    }
  }

  template <std::size_t Rows, std::size_t Width>
  using Sums = std::array<std::array<Pack, Width>, Rows>;

  template <std::size_t Rows, std::size_t Width, bool Transposed>
  SHOAL_INLINE static Sums<Rows, Width> block(const Product& product, const Panel& panel,
                                              std::uint32_t row) {
    const Factor left = product.left;
    std::array<const float*, Rows> starts{};
    SHOAL_UNROLL
    for (std::uint32_t r = 0; r < (Transposed ? 0 : Rows); ++r) {
      starts[r] = left.values + left.offset(least(row + r, product.rows - 1)) + panel.first;
    }
    Sums<Rows, Width> sums{};
    const float* right = panel.values;
#pragma GCC unroll 2
    for (std::size_t k = 0; k < panel.depth; ++k, right += panel.stride) {
      const float* across =
          Transposed ? left.values + row + left.offset(panel.first + static_cast<std::uint32_t>(k))
                     : nullptr;
      std::array<Pack, Width> packs;
      SHOAL_UNROLL
      for (std::size_t j = 0; j < Width; ++j) packs[j] = Packs::load(right + j * Packs::kCount);
      SHOAL_UNROLL
      for (std::size_t r = 0; r < Rows; ++r) {
        const Pack factor(Transposed ? across[r] : starts[r][k]);
        SHOAL_UNROLL
        for (std::size_t j = 0; j < Width; ++j) sums[r][j] = sums[r][j] + factor * packs[j];
      }
    }
    return sums;
  }

  template <std::size_t Rows, std::size_t Width>
  SHOAL_INLINE static void write(const Product& product, const Panel& panel, std::uint32_t row,
                                 std::uint32_t rows, const Sums<Rows, Width>& sums) {
    constexpr std::size_t kColumns = Width * Packs::kCount;
    const bool adds = product.adds || panel.first > 0;
    const std::size_t stride = product.out_stride;
    float* out = product.out + row * stride + panel.column;
    if (rows == Rows && panel.column + kColumns <= stride) {
      for_each_sum(sums, [&](std::size_t r, std::size_t column, Pack sum) {
        float* place = out + r * stride + column;
        store(place, adds ? sum + Packs::load(place) : sum);
      });
      return;
    }
    std::array<std::array<float, kColumns>, Rows> values;
    for_each_sum(
        sums, [&](std::size_t r, std::size_t column, Pack sum) { store(&values[r][column], sum); });
    const std::uint32_t columns = least(kColumns, product.columns - panel.column);
    for (std::size_t r = 0; r < rows; ++r) {
      for (std::size_t j = 0; j < columns; ++j) {
        out[r * stride + j] = adds ? values[r][j] + out[r * stride + j] : values[r][j];
      }
    }
  }

  template <std::size_t Rows, std::size_t Width, class Visit>
  SHOAL_INLINE static void for_each_sum(const Sums<Rows, Width>& sums, const Visit& visit) {
    SHOAL_UNROLL
    for (std::size_t r = 0; r < Rows; ++r) {
      SHOAL_UNROLL
      for (std::size_t j = 0; j < Width; ++j) visit(r, j * Packs::kCount, sums[r][j]);
    }
  }
};

}  // namespace shoal::cpu
