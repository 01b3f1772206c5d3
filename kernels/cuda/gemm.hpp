// The arguments of cublasSgemmStridedBatched, whose matrices are column-major.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shoal/chain/product.hpp"

namespace shoal::cuda {

// Products of one shape, whose factors and results lie so many floats apart.
struct Repeats {
  std::uint32_t count = 1;
  std::size_t left = 0;
  std::size_t right = 0;
  std::size_t out = 0;
};

struct Gemm {
  struct Operand {
    const float* values;
    bool transposed;
    int leading;
    std::int64_t stride;
  };
  int m;
  int n;
  int k;
  Operand a;
  Operand b;
  float beta;
  float* c;
  int c_leading;
  std::int64_t c_stride;
  int count;
  bool tensor_cores;

  // A row-major matrix is its own transpose in column-major order, so the factors change places.
  static Gemm of(const Product& product, Repeats repeats, bool tensor_cores) {
    const auto operand = [](const Factor& factor, std::size_t stride) {
      return Operand{factor.values, factor.transposed, static_cast<int>(factor.stride),
                     static_cast<std::int64_t>(stride)};
    };
    return {static_cast<int>(product.columns),
            static_cast<int>(product.rows),
            static_cast<int>(product.depth),
            operand(product.right, repeats.right),
            operand(product.left, repeats.left),
            product.adds ? 1.0F : 0.0F,
            product.out,
            static_cast<int>(product.out_stride),
            static_cast<std::int64_t>(repeats.out),
            static_cast<int>(repeats.count),
            tensor_cores};
  }
};

}  // namespace shoal::cuda
