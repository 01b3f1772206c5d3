// The very chain of Sgld, with tighter ledgers: further batches, which move nothing, tell how much
// of a step's drift is batch noise (docs/methods/certificate.md).
#pragma once

#include <array>
#include <cstdint>

#include "shoal/algorithms/log_mean_exp.hpp"
#include "shoal/algorithms/sgld.hpp"
#include "shoal/chain/team.hpp"

namespace shoal {

struct MixtureSgld : Sgld {
  static constexpr std::array kDescriptors{AlgorithmDescriptor{.name = "sgld",
                                                               .title = "SGLD",
                                                               .kind = StepKind::kPlain,
                                                               .noise = NoiseKind::kGaussian,
                                                               .ledger = LedgerKind::kStepKl,
                                                               .rows = RowsRead::kSampled,
                                                               .uses_gradient = true,
                                                               .takes_box = true,
                                                               .several_batches = true,
                                                               .most_passes = 1,
                                                               .state_vectors = 0,
                                                               .scratch_vectors = 3}};

  std::uint32_t batches = 2;
  bool estimates_from_four = false;

  static MixtureSgld make(const Step& step) {
    return {Sgld::make(step), step.batches, step.estimates_from_four};
  }

  template <class Context>
  SHOAL_INLINE void step(const Context& context, typename Context::Chain& chain) const {
    auto& x = chain.weights;
    auto& ledger = chain.ledger;
    auto scratch = context.scratch(0);
    using Real = typename Context::Real;
    using Entry = typename Context::Entry;
    const auto& team = context.team;
    auto move = context.scratch(1);    // b_1 + xi
    auto spread = context.scratch(2);  // b_1, and then b_1 - b_2
    LogMeanExp<Real> mixture;
    Real step_kl{};
    Real spread_product{};  // <b_1 - b_2, b_3 - b_4>
    for (std::uint32_t batch = 0; batch < batches; ++batch) {
      const auto g = context.gradient(x, scratch, batch);
      const Real to_b = g.scale * -drift;
      const Real half_square = g.squared_norm * step_kl_per_grad_sq();
      if (batch == 0) {
        step_kl = half_square;
        context.sum_over_noise([&](std::uint32_t i, Entry xi) {
          spread[i] = scratch[i] * to_b;
          move[i] = xi + scratch[i] * to_b;
          return Entry{};
        });
      } else if (estimates_from_four && batch < kBatchesForEstimates) {
        const Real taken = batch == 1 ? to_b : Real{};
        const Real product = to_b * sum_over(team, [&](std::uint32_t i) {
                               const Entry term = scratch[i] * spread[i];
                               spread[i] = spread[i] - scratch[i] * taken;
                               return term;
                             });
        if (batch == 1) step_kl = product * 0.5F;
        if (batch > 1) spread_product = product - spread_product;
      }
      const Real along = sum_over(team, [&](std::uint32_t i) { return scratch[i] * move[i]; });
      mixture.add(along * to_b - half_square, batch == 0);
    }
    team.for_each([&](std::uint32_t i) { x[i] = moved(x[i], move[i]); });
    if (estimates_from_four) step_kl = step_kl + cosh_less_one(spread_product);
    finish(context, step_kl, mixture.value(batches), x, ledger);
  }

 private:
  // As 2 sinh^2(x / 2), which keeps its digits near 0.
  template <class Real>
  SHOAL_INLINE static Real cosh_less_one(Real x) {
    const Real power = exponential(at_most(magnitude(x) * 0.5F, kLargestExponent));
    const Real twice_sinh = power - Real(1.0F) / power;
    return twice_sinh * twice_sinh * 0.5F;
  }
};

}  // namespace shoal
