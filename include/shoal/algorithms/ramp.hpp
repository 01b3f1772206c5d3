// The inverse temperature of each step, which rises as a cube under --anneal.
#pragma once

#include <cstdint>

#include "shoal/chain/step.hpp"
#include "shoal/lane.hpp"

namespace shoal {

struct Ramp {
  float final_beta = 0;
  float per_step = 1;  // 1 for a constant temperature

  static Ramp of(const Step& step) {
    const double steps = step.anneal > 0 ? static_cast<double>(step.anneal) : 1;
    return {static_cast<float>(step.beta),
            static_cast<float>(1 / steps) * static_cast<float>(1U << step.ramp_shift)};
  }

  // Of the step that follows `steps` others.
  [[nodiscard]] SHOAL_INLINE float beta_after(std::uint32_t steps) const {
    const float risen = at_most(static_cast<float>(steps + 1) * per_step, 1);
    return final_beta * (risen * risen * risen);
  }
};

}  // namespace shoal
