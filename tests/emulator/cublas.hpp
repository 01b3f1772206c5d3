// In place of kernels/cuda/gpu/cublas.hpp. The products go to the host's BLAS with the very
// arguments that cuBLAS would get, so that transposes and strides are tested.
#pragma once

#include <cstddef>

#include "cuda/gemm.hpp"

namespace shoal::cuda {

class Cublas {
 public:
  static constexpr std::size_t kWorkspaceBytes = 256;

  static bool is_there();
  explicit Cublas(void* /*workspace*/) {}
  void launch(const Gemm& gemm) const;
};

}  // namespace shoal::cuda
