// The law of a chain's first weights, and what its ledger starts with.
#pragma once

#include <cstdint>

#include "shoal/chain/ledger.hpp"
#include "shoal/chain/team.hpp"

namespace shoal {

struct InitialDistribution {
  float width = 0;  // the deviation of a normal law, or the half width of a box
  bool in_box = false;
  // With x0 = width xi, ln(p0 / prior)(x0) = kl + slope (|xi|^2 - d).
  float kl = 0;
  float slope = 0;
  float statistic = 0;
  // Chains whose numbers differ only in these bits start alike, and so certify nothing.
  std::uint32_t group_bits = 0;

  template <class Team, class Draws>
  [[nodiscard]] SHOAL_INLINE Ledger<typename Team::Real> draw(const Team& team, const Draws& draws,
                                                              std::uint32_t dimension,
                                                              typename Team::Vector& x) const {
    using Real = typename Team::Real;
    const auto place = [&](std::uint32_t i, typename Team::Entry xi) {
      x[i] = unless_padding(team, i, dimension, xi * width);
      return unless_padding(team, i, dimension, xi * xi - 1.0F);
    };
    const Real excess = in_box ? sum_over_noise(team, UniformNoise{}, draws, place)
                               : sum_over_noise(team, NormalNoise{}, draws, place);
    return {.theorem = {Real(kl)}, .statistic = {Real(statistic)}, .path = {excess * slope + kl}};
  }
};

}  // namespace shoal
