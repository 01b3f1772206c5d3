// All that a model of your own includes. docs/guide/custom-model.md says what it must define.
#pragma once

#include <cmath>
#include <cstddef>

// Marks a function that runs on the CPU and on the GPU.
#ifdef __CUDACC__
#define SHOAL_FUNCTION __host__ __device__
#else
#define SHOAL_FUNCTION
#endif

namespace shoal {

// Floats that need not be next to each other.
template <class Float>
class View {
 public:
  SHOAL_FUNCTION View(Float* first, int size, std::size_t stride = 1)
      : first_(first), size_(size), stride_(stride) {}

  [[nodiscard]] SHOAL_FUNCTION int size() const { return size_; }
  SHOAL_FUNCTION Float& operator[](int i) const {
    return first_[static_cast<std::size_t>(i) * stride_];
  }

 private:
  Float* first_;
  int size_;
  std::size_t stride_;
};

using Weights = View<const float>;
using Features = View<const float>;  // scaled, and with a last 1 unless --no-bias is given
using Gradient = View<float>;

SHOAL_FUNCTION inline float dot(Weights weights, Features features) {
  float sum = 0;
  for (int i = 0; i < features.size(); ++i) sum += weights[i] * features[i];
  return sum;
}

}  // namespace shoal
