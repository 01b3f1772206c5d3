// Plain SGD, and the sum behind Theorem 14's bound for it (docs/algorithms.md).
#pragma once

#include <cstdint>

#include "shoal/chain/ledger.hpp"
#include "shoal/chain/team.hpp"

namespace shoal {

// x' = x - gamma x - eta g.
struct Sgd {
  using Noise = UniformNoise;  // unused, and the cheapest to draw
  static constexpr std::uint32_t kVectors = 2;
  static constexpr bool kKeepsGradient = false;
  float gamma = 0;
  float eta = 0;
  // The theorem's H and c, which the user vouches for.
  float hessian_bound = 0;
  float slope_bound = 0;

  template <class Context>
  SHOAL_INLINE void step(const Context& context, typename Context::Vector& x,
                         typename Context::Vector& scratch,
                         Ledger<typename Context::Real>& ledger) const {
    using Real = typename Context::Real;
    const auto g = context.gradient(x, scratch);
    const Real to_move = g.scale * eta;
    const Real weight_sq = sum_over(context.team, [&](std::uint32_t i) {
      const auto weight = x[i];
      x[i] = weight - (scratch[i] * to_move + weight * gamma);
      return weight * weight;
    });
    // eta Q(|g|, |x|).
    const Real move_sq = g.squared_norm * (eta * eta);
    const Real expansion =
        square_root(move_sq) * (square_root(weight_sq) * hessian_bound + slope_bound) +
        (move_sq + weight_sq * (gamma * gamma)) * hessian_bound;
    LedgerWeights{1, gamma}.apply(ledger.theorem, expansion);
    ledger.path.add(expansion * 0.0F);  // no certificate reads it, but it shows a divergence
  }
};

}  // namespace shoal
