// Symmetric matrices, row-major. Eigen stays in the source file, since it is slow to compile.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace shoal {

struct Spectrum {
  std::vector<double> values;   // falling
  std::vector<double> vectors;  // one in each row, of length 1

  [[nodiscard]] std::span<const double> vector(std::size_t index) const {
    return std::span(vectors).subspan(index * values.size(), values.size());
  }
};

Spectrum spectrum_of(std::span<const double> matrix, std::size_t size);

// The sum of each row's outer product with itself.
std::vector<double> gram_matrix(std::span<const double> rows, std::size_t width);

// Each row's inner product with each.
std::vector<double> row_products(std::span<const double> rows, std::size_t width);

}  // namespace shoal
