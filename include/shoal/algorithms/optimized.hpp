// The noisy step and the plain one, with momentum or Adam's update in place of the gradient
// (docs/methods/algorithms.md).
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "shoal/algorithms/log_mean_exp.hpp"
#include "shoal/algorithms/sgld.hpp"
#include "shoal/chain/team.hpp"

namespace shoal {

// The state is the averages of the gradient and of its square. The scratch is one batch's drift,
// and the move.
constexpr AlgorithmDescriptor optimized_descriptor(bool noisy, bool several_batches) {
  return {.name = noisy ? "sgld" : "sgd",
          .title = noisy ? "SGLD with an optimizer" : "SGD with an optimizer",
          .kind = StepKind::kOptimized,
          .noise = noisy ? std::optional(NoiseKind::kGaussian) : std::nullopt,
          .ledger = noisy ? LedgerKind::kStepKl : LedgerKind::kNone,
          .rows = RowsRead::kAny,
          .uses_gradient = true,
          .takes_box = noisy,
          .several_batches = several_batches,
          .most_passes = several_batches ? 2U : 1U,
          .state_vectors = 2,
          .scratch_vectors = 2};
}

struct Optimized : Sgld {
  static constexpr std::array kDescriptors{optimized_descriptor(true, false),
                                           optimized_descriptor(true, true),
                                           optimized_descriptor(false, false)};
  // Kingma and Ba's.
  static constexpr float kSquareDecay = 1e-3F;
  static constexpr float kEpsilon = 1e-8F;
  // The average of a dead unit or a rare input would decay into subnormals, which are slow.
  static constexpr float kLeastMean = 1e-15F;

  bool noisy = true;
  bool adam = false;
  float decay = 1;  // 1 - momentum
  float log_momentum = 0;
  std::uint32_t batches = 1;

  // Without noise, sigma is 1 and b is the whole move.
  static Optimized make(Step step) {
    const bool noisy = step.noise().has_value();
    if (!noisy) step.sigma = 1;
    return {Sgld::make(step),
            noisy,
            step.optimizer == Optimizer::kAdam,
            static_cast<float>(1 - step.momentum),
            static_cast<float>(std::fmax(std::log(step.momentum), -kLargestExponent)),
            step.batches};
  }

  template <class Context>
  SHOAL_INLINE void init(const Context& context, typename Context::Chain& chain) const {
    context.team.for_each([&](std::uint32_t i) {
      chain.state[0][i] = typename Context::Entry{};
      chain.state[1][i] = typename Context::Entry{};
    });
  }

  template <class Context>
  SHOAL_INLINE void step(const Context& context, typename Context::Chain& chain) const {
    using Real = typename Context::Real;
    using Entry = typename Context::Entry;
    const auto& team = context.team;
    auto& x = chain.weights;
    auto b = context.scratch(0);
    auto move = context.scratch(1);  // b_1 + xi
    LogMeanExp<Real> mixture;
    Real step_kl{};
    // Every batch must see the earlier state, so the first comes round again to advance it.
    const std::uint32_t last = batches == 1 ? 0 : batches;
    SHOAL_KEEP_LOOP
    for (std::uint32_t pass = 0; pass <= last; ++pass) {
      const Real scale = context.gradient(x, b, pass == last ? 0 : pass).scale;
      const Real half_square = to_drift(context, chain.state, scale, pass == last, b) * 0.5F;
      if (pass == batches) break;
      if (!noisy) {
        team.for_each([&](std::uint32_t i) { x[i] = moved(x[i], b[i]); });
        return chain.ledger.path.add(half_square * 0.0F);  // which only shows a divergence
      }
      if (pass == 0) {
        step_kl = half_square;
        context.sum_over_noise([&](std::uint32_t i, Entry xi) {
          move[i] = xi + b[i];
          return Entry{};
        });
      }
      const Real along = sum_over(team, [&](std::uint32_t i) { return b[i] * move[i]; });
      mixture.add(along - half_square, pass == 0);
    }
    team.for_each([&](std::uint32_t i) { x[i] = moved(x[i], move[i]); });
    finish(context, step_kl, mixture.value(batches), x, chain.ledger);
  }

 private:
  // The weight that an average which starts at zero has gathered after this step.
  SHOAL_INLINE static float gathered(float log_kept, std::uint32_t step) {
    return 1 - exponential(at_least(log_kept * static_cast<float>(step + 1), -kLargestExponent));
  }

  // Turns a batch's sum of gradients into b, and returns |b|^2.
  template <class Context, class State, class Real>
  SHOAL_INLINE Real to_drift(const Context& context, State& state, Real scale, bool advances,
                             typename Context::Vector& b) const {
    using Entry = typename Context::Entry;
    constexpr float kLogSquareKept = -kSquareDecay * (1 + kSquareDecay / 2);
    const float to_b = adam ? -drift / gathered(log_momentum, context.number) : -drift;
    const float to_square = adam ? 1 / gathered(kLogSquareKept, context.number) : 0;
    return sum_over(context.team, [&](std::uint32_t i) {
      const Entry g = b[i] * scale;
      const Entry exact = state[0][i] + (g - state[0][i]) * decay;
      const Entry mean = select(magnitude(exact) < Entry(kLeastMean), Entry(0.0F), exact);
      if (advances) state[0][i] = mean;
      Entry own = mean * to_b;
      if (adam) {
        const Entry square = state[1][i] + (g * g - state[1][i]) * kSquareDecay;
        if (advances) state[1][i] = square;
        own = own / (square_root(square * to_square) + kEpsilon);
      }
      b[i] = own;
      return own * own;
    });
  }
};

}  // namespace shoal
