// An algorithm with state and no ledger: noisy momentum, scaled by the root of a running square.
#pragma once

#include <array>
#include <cstdint>

#include "shoal/chain/step.hpp"
#include "shoal/chain/team.hpp"

namespace shoal {

struct Toy {
  static constexpr std::array kDescriptors{AlgorithmDescriptor{.name = "toy",
                                                               .title = "the toy",
                                                               .kind = StepKind::kOther,
                                                               .noise = NoiseKind::kGaussian,
                                                               .ledger = LedgerKind::kNone,
                                                               .rows = RowsRead::kAny,
                                                               .uses_gradient = true,
                                                               .takes_box = false,
                                                               .several_batches = false,
                                                               .most_passes = 1,
                                                               .state_vectors = 2,
                                                               .scratch_vectors = 2}};
  using Noise = NormalNoise;

  float eta = 0;
  float sigma = 0;

  static Toy make(const Step& step) {
    return {static_cast<float>(step.eta), static_cast<float>(step.sigma)};
  }

  template <class Context>
  SHOAL_INLINE void init(const Context& context, typename Context::Chain& chain) const {
    context.sum_over_noise([&](std::uint32_t i, typename Context::Entry xi) {
      chain.state[0][i] = xi * sigma;
      chain.state[1][i] = typename Context::Entry{};
      return xi;
    });
  }

  template <class Context>
  SHOAL_INLINE void step(const Context& context, typename Context::Chain& chain) const {
    auto& velocity = chain.state[0];
    auto& square = chain.state[1];
    auto sum = context.scratch(1);  // the last slot, so that too few would show
    const auto scale = context.gradient(chain.weights, sum).scale;
    context.sum_over_noise([&](std::uint32_t i, typename Context::Entry xi) {
      const auto g = sum[i] * scale;
      square[i] = square[i] * 0.5F + g * g;
      velocity[i] = velocity[i] * 0.5F + xi * sigma - g * eta;
      chain.weights[i] = chain.weights[i] + velocity[i] / square_root(square[i] + 1.0F);
      return xi;
    });
  }
};

}  // namespace shoal
