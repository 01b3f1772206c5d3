// Stochastic gradient Langevin dynamics with weight decay, and its ledger (docs/methods.md).
#pragma once

#include <cstdint>

#include "shoal/chain/ledger.hpp"
#include "shoal/random/normal.hpp"

namespace shoal {

// x' = x - gamma x + sigma (xi + b), with b = -drift g. Written so, the step and the ledger share
// the same b, and 1 - gamma is never rounded.
struct Sgld {
  float gamma = 0;  // lambda eta
  float sigma = 0;
  float drift = 0;  // eta / sigma
  float start_std = 0;
  // With x0 = start_std xi, ln(p0 / prior)(x0) = start_kl + start_slope (|xi|^2 - d).
  float start_kl = 0;
  float start_slope = 0;
  LedgerWeights theorem_weights;

  template <class Team, class Draws>
  [[nodiscard]] SHOAL_INLINE Ledger<typename Team::Real> start(const Team& team, const Draws& noise,
                                                               std::uint32_t dimension,
                                                               typename Team::Vector& x) const {
    using Real = typename Team::Real;
    Real excess{};
    for_each_normal(team, noise, [&](std::uint32_t i, Real xi) {
      x[i] = xi * start_std;
      if (i < dimension) excess = excess + (xi * xi - 1.0F);
    });
    const Real kl(start_kl);
    return {.theorem = {kl}, .sharp = {kl}, .path = {kl + team.total(excess) * start_slope}};
  }

  // Padding coordinates have no gradient, so they wander without touching the ledger.
  template <class Team, class Gradient, class Draws>
  SHOAL_INLINE void step(const Team& team, const Gradient& gradient, const Draws& draws,
                         LedgerWeights weights, typename Team::Vector& x,
                         typename Team::Vector& scratch,
                         Ledger<typename Team::Real>& ledger) const {
    using Real = typename Team::Real;
    const auto g = gradient(x, scratch);
    const Real to_b = g.scale * -drift;
    Real scratch_dot_xi{};
    draws.for_each_normal(team, [&](std::uint32_t i, Real xi) {
      scratch_dot_xi = scratch_dot_xi + scratch[i] * xi;
      x[i] = x[i] + ((xi + scratch[i] * to_b) * sigma - x[i] * gamma);
    });
    const Real step_kl = g.squared_norm * step_kl_per_grad_sq();
    theorem_weights.apply(ledger.theorem, step_kl);
    weights.apply(ledger.sharp, step_kl);
    weights.apply(ledger.path, step_kl + team.total(scratch_dot_xi) * to_b);
  }

  // |b|^2 / 2 for each unit of |g|^2.
  [[nodiscard]] SHOAL_INLINE float step_kl_per_grad_sq() const { return 0.5F * drift * drift; }
};

}  // namespace shoal
