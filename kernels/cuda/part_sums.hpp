// The sums of parts of a request's rows, and how they are added up in a fixed order.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/quad_memory.hpp"
#include "shoal/backend/gradient_source.hpp"

namespace shoal::cuda {

// For each part and then each chain, a gradient in whole quads, and a quad with the loss and risk.
struct PartSums {
  float* values = nullptr;
  std::uint32_t gradient_quads = 0;  // 0 where they hold no gradients

  [[nodiscard]] SHOAL_INLINE std::size_t stride() const {
    return 4 * (std::size_t{gradient_quads} + 1);
  }
  [[nodiscard]] SHOAL_INLINE float* gradient(std::size_t entry) const {
    return values + entry * stride();
  }
  [[nodiscard]] SHOAL_INLINE float* scores(std::size_t entry) const {
    return gradient(entry) + std::size_t{4} * gradient_quads;
  }
};

// For block_sum.
struct QuadSum {
  Quad<float> values;

  SHOAL_INLINE void merge(const QuadSum& other) {
    SHOAL_UNROLL
    for (std::size_t j = 0; j < 4; ++j) values[j] += other.values[j];
  }
};

// Writes their totals to where the request wants them, or adds them to what stands there.
void add_parts(PartSums sums, std::uint32_t parts, const GradientRequest& request, bool adds);

}  // namespace shoal::cuda
