// Stochastic gradient Langevin dynamics, with weight decay or in a box, and its ledger
// (docs/methods/certificate.md).
#pragma once

#include <array>
#include <cstdint>

#include "shoal/algorithms/noisy_step.hpp"
#include "shoal/chain/box.hpp"
#include "shoal/chain/ledger.hpp"
#include "shoal/random/noise.hpp"

namespace shoal {

struct Sgld : NoisyStep {
  static constexpr std::array kDescriptors{AlgorithmDescriptor{.name = "sgld",
                                                               .title = "SGLD",
                                                               .kind = StepKind::kPlain,
                                                               .noise = NoiseKind::kGaussian,
                                                               .ledger = LedgerKind::kStepKl,
                                                               .rows = RowsRead::kAny,
                                                               .uses_gradient = true,
                                                               .takes_box = true,
                                                               .several_batches = false,
                                                               .most_passes = 1,
                                                               .state_vectors = 0,
                                                               .scratch_vectors = 1}};
  using Noise = NormalNoise;

  float box = 0;  // its half width, or 0 for none
  LedgerWeights theorem_weights;

  static Sgld make(const Step& step) {
    const NoisyStep noisy = NoisyStep::of(step);
    // Without an invariant Gaussian prior, the published bound is Corollary 11's plain sum.
    const bool decays = !step.prior_moves() && step.box == 0;
    return {noisy, static_cast<float>(step.box),
            decays ? nelson_weights(noisy.gamma, theorem_gain(noisy.gamma)) : LedgerWeights{}};
  }

  // Padding coordinates have no gradient, so they wander without touching the ledger.
  template <class Context>
  SHOAL_INLINE void step(const Context& context, typename Context::Chain& chain) const {
    auto& x = chain.weights;
    auto& ledger = chain.ledger;
    auto scratch = context.scratch(0);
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
};

}  // namespace shoal
