// The table of bounds on the generalization gap of regularized Langevin dynamics that Harel et al.
// compare. Each is an order of magnitude: its constants are left out.
#pragma once

#include <cmath>

namespace shoal {

struct LangevinScales {
  double beta = 0;
  double lambda = 0;
  double rows = 0;
  double loss_bound = 0;  // C
  double lipschitz = 0;   // K

  // `grad_sq` is the squared gradient, averaged along the path with the weight decay's memory.
  [[nodiscard]] double mou(double grad_sq) const {
    return std::sqrt(beta / rows * grad_sq / lambda);
  }
  [[nodiscard]] double futami(double grad_sq) const {
    return grad_sq == 0 ? 0 : barrier() * mou(grad_sq);  // the barrier may be infinite
  }
  [[nodiscard]] double li() const {
    return barrier() * std::sqrt(beta) / rows * 2 * lipschitz / std::sqrt(lambda);
  }
  [[nodiscard]] double harel() const { return std::sqrt(beta / rows * loss_bound); }

 private:
  [[nodiscard]] double barrier() const { return std::exp(4 * beta * loss_bound); }
};

}  // namespace shoal
