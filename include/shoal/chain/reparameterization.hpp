// Chains always walk about a prior N(0, s^2 I). A model's weights are centre + scale x, which gives
// a warm start its centre and each layer its own width, and leaves every bound as it is.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shoal/portability.hpp"

namespace shoal {

// Vectors over the parameters are padded to whole quads of the widest SIMD pack.
SHOAL_INLINE constexpr std::size_t padded_dimension(std::size_t dimension) {
  return (dimension + 63) / 64 * 64;
}

// Both are padded with zeros, or both are null: the weights are then x itself.
struct Reparameterization {
  const float* centre = nullptr;
  const float* scale = nullptr;

  template <class Team>
  [[nodiscard]] SHOAL_INLINE typename Team::Vector weights(const Team& team,
                                                           const typename Team::Vector& x) const {
    if (centre == nullptr) return x;
    const auto point = team.model_weights();
    team.for_each([&](std::uint32_t i) {
      point[i] = team.entry_of(centre, i) + team.entry_of(scale, i) * x[i];
    });
    return point;
  }

  // From the gradient in the weights to that in x.
  template <class Team>
  SHOAL_INLINE void pull_back(const Team& team, const typename Team::Vector& gradient) const {
    if (centre == nullptr) return;
    team.for_each([&](std::uint32_t i) { gradient[i] = gradient[i] * team.entry_of(scale, i); });
  }
};

}  // namespace shoal
