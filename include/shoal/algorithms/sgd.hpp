// Plain SGD, and the sum behind Theorem 14's bound for it (docs/methods/algorithms.md).
#pragma once

#include <array>
#include <cstdint>

#include "shoal/chain/ledger.hpp"
#include "shoal/chain/step.hpp"
#include "shoal/chain/team.hpp"

namespace shoal {

// x' = x - gamma x - eta g.
struct Sgd {
  static constexpr std::array kDescriptors{AlgorithmDescriptor{.name = "sgd",
                                                               .title = "plain SGD",
                                                               .kind = StepKind::kPlain,
                                                               .noise = std::nullopt,
                                                               .ledger = LedgerKind::kExpansion,
                                                               .rows = RowsRead::kAny,
                                                               .uses_gradient = true,
                                                               .takes_box = false,
                                                               .several_batches = false,
                                                               .most_passes = 1,
                                                               .state_vectors = 0,
                                                               .scratch_vectors = 1}};
  using Noise = UniformNoise;  // unused, and the cheapest to draw

  float gamma = 0;
  float eta = 0;
  float hessian_bound = 0;
  float slope_bound = 0;

  static Sgd make(const Step& step) {
    return {static_cast<float>(step.gamma), static_cast<float>(step.eta),
            static_cast<float>(step.hessian_bound), static_cast<float>(step.slope_bound)};
  }

  template <class Context>
  SHOAL_INLINE void step(const Context& context, typename Context::Chain& chain) const {
    auto& x = chain.weights;
    auto& ledger = chain.ledger;
    auto scratch = context.scratch(0);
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
