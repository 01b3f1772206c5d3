// Noisy SGD with Laplace noise, and its ledger (docs/methods/algorithms.md).
#pragma once

#include <array>
#include <cstdint>

#include "shoal/algorithms/noisy_step.hpp"
#include "shoal/chain/team.hpp"

namespace shoal {

struct LaplaceSgd : NoisyStep {
  static constexpr std::array kDescriptors{AlgorithmDescriptor{.name = "sgld",
                                                               .title = "SGD with Laplace noise",
                                                               .kind = StepKind::kPlain,
                                                               .noise = NoiseKind::kLaplace,
                                                               .ledger = LedgerKind::kStepKl,
                                                               .rows = RowsRead::kAny,
                                                               .uses_gradient = true,
                                                               .takes_box = false,
                                                               .several_batches = false,
                                                               .most_passes = 1,
                                                               .state_vectors = 0,
                                                               .scratch_vectors = 1}};
  using Noise = LaplaceNoise;

  static LaplaceSgd make(const Step& step) { return {NoisyStep::of(step)}; }

  template <class Context>
  SHOAL_INLINE void step(const Context& context, typename Context::Chain& chain) const {
    auto& x = chain.weights;
    auto& ledger = chain.ledger;
    auto scratch = context.scratch(0);
    using Entry = typename Context::Entry;
    const auto to_b = context.gradient(x, scratch).scale * -drift;
    ledger.path.add(context.sum_over_noise([&](auto i, Entry noise) {
      const Entry b = scratch[i] * to_b;
      x[i] = moved(x[i], noise + b);
      return growth(noise, b);
    }));
    ledger.theorem.add(
        sum_over(context.team, [&](std::uint32_t i) { return shift_kl(scratch[i] * to_b); }));
  }

 private:
  // |noise + b| - |noise|, without the cancellation that would lose a small b.
  template <class Entry>
  SHOAL_INLINE static Entry growth(Entry noise, Entry b) {
    const Entry outward = select(noise < Entry(0.0F), -b, b);
    const Entry crossed = magnitude(noise) * -2.0F - outward;
    return select(outward < crossed, crossed, outward);
  }

  // u + exp(-u) - 1 with u = |b|: the KL between Laplace laws that lie b apart.
  template <class Entry>
  SHOAL_INLINE static Entry shift_kl(Entry b) {
    constexpr float kSeriesLimit = 0.125F;  // either form is within 2e-5 there, relatively
    constexpr float kVanished = 20;
    const Entry u = magnitude(b);
    const Entry series = u * u * ((u * (u * (-1.0F / 120) + 1.0F / 24) - 1.0F / 6) * u + 0.5F);
    return select(u < Entry(kSeriesLimit), series,
                  u + (exponential(-at_most(u, kVanished)) - 1.0F));
  }
};

}  // namespace shoal
