// A core's team for sparse rows. It reads those itself, and leaves all else to the dense team.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "cpu/core_team.hpp"

namespace shoal::cpu {

template <class Packs>
class SparseCoreTeam : public CoreTeam<Packs> {
  using Base = CoreTeam<Packs>;

 public:
  using typename Base::Vector;

  SHOAL_INLINE SparseCoreTeam(const Base& dense, const Table& table) : Base(dense), table_(table) {}

  template <class Rows, class Visit>
  SHOAL_INLINE void for_each_score(const Rows& rows, Vector x, const Visit& visit) const {
    rows.for_each([&](std::uint32_t row) { visit(score(row, x), table_.targets[row]); });
  }

  template <class Rows, class Weigh>
  SHOAL_INLINE void sum_rows(const Rows& rows, Vector x, const Weigh& weigh, Vector sum) const {
    float* sums = Base::floats(sum);
    std::memset(sums, 0, table_.width * sizeof(float));
    rows.for_each([&](std::uint32_t row) {
      const float weight = weigh(score(row, x), table_.targets[row]);
      for (const SparseValue one : table_.values_of(row)) sums[one.index] += weight * one.value;
    });
  }

  SHOAL_INLINE void multiply(const Product& product) const {
    if (product.right.is_sparse_table()) return forward(product.transpose(1), product.out_stride);
    if (!product.left.is_sparse_table()) return Base::multiply(product);
    product.left.transposed ? backward(product) : forward(product, 1);
  }

  [[nodiscard]] SHOAL_INLINE bool multiply_rectified(const Product& product,
                                                     Rectifier rectifier) const {
    return !product.left.is_sparse_table() && Base::multiply_rectified(product, rectifier);
  }

 private:
  [[nodiscard]] SHOAL_INLINE float score(std::uint32_t row, Vector x) const {
    return table_.sparse_product(row, Base::floats(x), 1);
  }

  // A row's sums lie `spacing` apart.
  SHOAL_INLINE void forward(const Product& product, std::size_t spacing) const {
    for (std::size_t r = 0; r < product.rows; ++r) {
      float* out = product.out + r * product.out_stride;
      for (std::size_t j = 0; j < product.columns; ++j) out[j * spacing] = 0;
      for (const SparseValue one : table_.values_of(product.left.offsets[r])) {
        const float* weights = product.right.values + product.right.offset(one.index);
        for (std::size_t j = 0; j < product.columns; ++j)
          out[j * spacing] += one.value * weights[j];
      }
    }
  }

  SHOAL_INLINE void backward(const Product& product) const {
    const Factor slopes = product.right;
    const std::size_t spacing = slopes.transposed ? slopes.stride : 1;
    if (!product.adds) {
      std::memset(product.out, 0, std::size_t{product.rows} * product.out_stride * sizeof(float));
    }
    for (std::size_t r = 0; r < product.depth; ++r) {
      const float* own = slopes.values + r * (slopes.transposed ? 1 : slopes.stride);
      for (const SparseValue one : table_.values_of(product.left.offsets[r])) {
        float* out = product.out + std::size_t{one.index} * product.out_stride;
        for (std::size_t j = 0; j < product.columns; ++j) out[j] += one.value * own[j * spacing];
      }
    }
  }

  Table table_;
};

}  // namespace shoal::cpu
