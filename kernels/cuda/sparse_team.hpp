// A warp's or a block's team for sparse rows. It reads those itself, and leaves all else to the
// dense team.
//
// Rows enter a gradient one after the other, so the order of its sums is fixed. Within one row no
// two values have the same index, so the threads need no atomics.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/group_team.hpp"

namespace shoal::cuda {

template <std::uint32_t Threads>
class SparseTeam : public GroupTeam<Threads> {
  using Base = GroupTeam<Threads>;

 public:
  using typename Base::Vector;

  SHOAL_INLINE SparseTeam(const Setup& setup, std::uint32_t vectors, std::uint32_t thread,
                          float* workspace)
      : Base(setup, vectors, thread, workspace), table_(&setup.table) {}

  template <class Rows, class Visit>
  SHOAL_INLINE void for_each_score(const Rows& rows, const Vector& x, const Visit& visit) const {
    rows.for_each([&](std::uint32_t row) { visit(score(row, x), table_->targets[row]); });
  }

  template <class Rows, class Weigh>
  SHOAL_INLINE void sum_rows(const Rows& rows, const Vector& x, const Weigh& weigh,
                             const Vector& sum) const {
    this->for_each([&](std::uint32_t i) { sum[i] = 0; });
    rows.for_each([&](std::uint32_t row) {
      const float weight = weigh(score(row, x), table_->targets[row]);
      add_row(row, &weight, 1, sum.first);
    });
  }

  SHOAL_INLINE void multiply(const Product& product) const {
    if (!product.left.is_sparse_table()) return Base::multiply(product);
    const std::uint32_t columns = product.columns;
    if (!product.left.transposed) {
      return this->for_each_index(product.rows * columns, [&](std::uint32_t cell) {
        product.out[cell / columns * product.out_stride + cell % columns] = table_->sparse_product(
            product.left.offsets[cell / columns], product.right.values + cell % columns, columns);
      });
    }
    this->for_each_index(product.adds ? 0 : product.rows * columns,
                         [&](std::uint32_t i) { product.out[i] = 0; });
    for (std::uint32_t r = 0; r < product.depth; ++r) {
      add_row(product.left.offsets[r], product.right.values + product.right.offset(r), columns,
              product.out);
    }
  }

 private:
  [[nodiscard]] SHOAL_INLINE float score(std::uint32_t row, const Vector& x) const {
    const SparseRow own = table_->values_of(row);
    float share = 0;
    this->for_each_index(
        own.size(), [&](std::uint32_t k) { share += own.first[k].value * x[own.first[k].index]; });
    return this->total(share);
  }

  SHOAL_INLINE void add_row(std::uint32_t row, const float* slopes, std::uint32_t columns,
                            float* gradient) const {
    const SparseRow own = table_->values_of(row);
    this->for_each_index(own.size() * columns, [&](std::uint32_t cell) {
      const SparseValue one = own.first[cell / columns];
      gradient[one.index * columns + cell % columns] +=
          one.value * slopes[columns == 1 ? 0 : cell % columns];
    });
  }

  const Table* table_;
};

}  // namespace shoal::cuda
