// Stochastic gradient Langevin dynamics with weight decay, and its ledger (docs/methods.md).
#pragma once

#include <cstdint>

#include "shoal/chain/ledger.hpp"
#include "shoal/chain/team.hpp"

namespace shoal {

// x' = x - gamma x + sigma (xi + b), with b = -drift g. Written so, the step and the ledger share
// the same b, and 1 - gamma is never rounded.
struct Sgld {
  using Starter = Sgld;                         // algorithms that start alike share a kernel for it
  static constexpr std::uint32_t kVectors = 2;  // the weights and the gradient
  float gamma = 0;                              // lambda eta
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
    const Real excess =
        sum_over_normals(team, noise, [&](std::uint32_t i, typename Team::Entry xi) {
          x[i] = xi * start_std;
          return unless_padding(team, i, dimension, xi * xi - 1.0F);
        });
    const Real kl(start_kl);
    return {.theorem = {kl}, .sharp = {kl}, .path = {kl + excess * start_slope}};
  }

  // Padding coordinates have no gradient, so they wander without touching the ledger.
  template <class Team, class Gradient, class Draws>
  SHOAL_INLINE void step(const Team& team, const Gradient& gradient, const Draws& draws,
                         LedgerWeights weights, typename Team::Vector& x,
                         typename Team::Vector& scratch,
                         Ledger<typename Team::Real>& ledger) const {
    using Real = typename Team::Real;
    const auto g = gradient(x, scratch, 0);
    const Real to_b = g.scale * -drift;
    const Real scratch_dot_xi =
        draws.sum_over_normals(team, [&](std::uint32_t i, typename Team::Entry xi) {
          const auto entry = scratch[i];
          x[i] = moved(x[i], xi + entry * to_b);
          return entry * xi;
        });
    const Real step_kl = g.squared_norm * step_kl_per_grad_sq();
    enter(weights, step_kl, step_kl + scratch_dot_xi * to_b, ledger);
  }

  template <class Entry>
  [[nodiscard]] SHOAL_INLINE Entry moved(Entry x, Entry xi_plus_b) const {
    return x + (xi_plus_b * sigma - x * gamma);
  }

  // `step_kl` bounds the step's KL on average, and `log_ratio` is its log likelihood ratio.
  template <class Real>
  SHOAL_INLINE void enter(LedgerWeights weights, Real step_kl, Real log_ratio,
                          Ledger<Real>& ledger) const {
    theorem_weights.apply(ledger.theorem, step_kl);
    weights.apply(ledger.sharp, step_kl);
    weights.apply(ledger.path, log_ratio);
  }

  // |b|^2 / 2 for each unit of |g|^2.
  [[nodiscard]] SHOAL_INLINE float step_kl_per_grad_sq() const { return 0.5F * drift * drift; }
};

}  // namespace shoal
