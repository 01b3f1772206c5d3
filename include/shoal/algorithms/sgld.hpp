// Stochastic gradient Langevin dynamics, with weight decay or in a box, and its ledger
// (docs/methods.md).
#pragma once

#include <cstdint>

#include "shoal/chain/box.hpp"
#include "shoal/chain/ledger.hpp"
#include "shoal/random/noise.hpp"

namespace shoal {

// x' = x - gamma x + sigma (noise + b), with b = -drift g. Written so, the step and the ledger
// share the same b, and 1 - gamma is never rounded.
struct NoisyStep {
  static constexpr std::uint32_t kVectors = 2;  // the weights and the gradient
  static constexpr bool kKeepsGradient = false;
  float gamma = 0;  // lambda eta
  float sigma = 0;
  float drift = 0;  // eta / sigma

  template <class Entry>
  [[nodiscard]] SHOAL_INLINE Entry moved(Entry x, Entry noise_plus_b) const {
    return x + (noise_plus_b * sigma - x * gamma);
  }
};

struct Sgld : NoisyStep {
  using Noise = NormalNoise;
  float box = 0;  // its half width, or 0 for none
  LedgerWeights theorem_weights;

  // Padding coordinates have no gradient, so they wander without touching the ledger.
  template <class Context>
  SHOAL_INLINE void step(const Context& context, typename Context::Vector& x,
                         typename Context::Vector& scratch,
                         Ledger<typename Context::Real>& ledger) const {
    using Real = typename Context::Real;
    const auto g = context.gradient(x, scratch);
    const Real to_b = g.scale * -drift;
    // A team chooses the index's type: one as wide as an address spares a CPU some arithmetic.
    const Real scratch_dot_xi = context.sum_over_noise([&](auto i, typename Context::Entry xi) {
      const auto entry = scratch[i];
      x[i] = moved(x[i], xi + entry * to_b);
      return entry * xi;
    });
    const Real step_kl = g.squared_norm * step_kl_per_grad_sq();
    finish(context, step_kl, step_kl + scratch_dot_xi * to_b, x, ledger);
  }

  // `step_kl` bounds the step's KL on average, and `log_ratio` is its log likelihood ratio.
  template <class Context, class Real>
  SHOAL_INLINE void finish(const Context& context, Real step_kl, Real log_ratio,
                           typename Context::Vector& x, Ledger<Real>& ledger) const {
    if (box > 0) context.team.for_each([&](std::uint32_t i) { x[i] = fold_into_box(x[i], box); });
    const LedgerWeights weights = context.setup.schedule.at(context.number);
    theorem_weights.apply(ledger.theorem, step_kl);
    weights.apply(ledger.statistic, step_kl);
    weights.apply(ledger.path, log_ratio);
  }

  // |b|^2 / 2 for each unit of |g|^2.
  [[nodiscard]] SHOAL_INLINE float step_kl_per_grad_sq() const { return 0.5F * drift * drift; }
};

}  // namespace shoal
