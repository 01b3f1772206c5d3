// An annealed chain with a velocity and no accept step, and its work ledger
// (docs/methods/momentum.md).
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "shoal/algorithms/ramp.hpp"
#include "shoal/chain/ledger.hpp"
#include "shoal/chain/rows.hpp"
#include "shoal/chain/team.hpp"

namespace shoal {

// Turns the pair (x / width, v), which keeps its standard normal law.
template <class Real>
class Rotation {
 public:
  // Through the tangent of half the angle, so that it stays a rotation where the series is off.
  SHOAL_INLINE Rotation(Real angle, float width) {
    const Real half = angle * 0.5F;
    const Real tangent = half + half * half * half * (half * half * (2.0F / 15) + 1.0F / 3);
    const Real sine = (tangent + tangent) / (tangent * tangent + 1.0F);
    lost_ = sine * tangent;
    to_weight_ = sine * width;
    to_velocity_ = sine * (1 / width);
  }

  template <class Entry>
  SHOAL_INLINE void turn(Entry& x, Entry& v) const {
    const Entry turned = x + (v * to_weight_ - x * lost_);
    v = v - (x * to_velocity_ + v * lost_);
    x = turned;
  }

 private:
  Real lost_;  // 1 - cosine, which would round to 0
  Real to_weight_;
  Real to_velocity_;
};

struct Underdamped {
  // The state is the velocity and the last gradient.
  static constexpr std::array kDescriptors{AlgorithmDescriptor{.name = "underdamped",
                                                               .title = "a chain with momentum",
                                                               .kind = StepKind::kKinetic,
                                                               .noise = NoiseKind::kGaussian,
                                                               .ledger = LedgerKind::kWork,
                                                               .rows = RowsRead::kAny,
                                                               .uses_gradient = true,
                                                               .takes_box = false,
                                                               .several_batches = false,
                                                               .most_passes = 1,
                                                               .state_vectors = 2,
                                                               .scratch_vectors = 1}};
  using Noise = NormalNoise;
  // A pilot goes no further, since a sixth of a half turn already mixes the prior.
  static constexpr float kLongestStep = 0.5F;

  Ramp ramp;
  float width = 1;    // of the prior
  float damping = 0;  // 1 - alpha
  float refresh = 0;  // the root of 1 - alpha^2
  float sought_kick_change = 0;

  static Underdamped make(const Step& step) {
    const auto damping = static_cast<float>(-std::expm1(-step.friction));
    return {Ramp::of(step), static_cast<float>(step.prior_std), damping,
            static_cast<float>(std::sqrt(damping * (2.0 - damping))),
            static_cast<float>(step.sought_kick_change)};
  }

  template <class Context>
  SHOAL_INLINE void init(const Context& context, typename Context::Chain& chain) const {
    using Entry = typename Context::Entry;
    context.sum_over_noise([&](std::uint32_t i, Entry xi) {
      chain.state[0][i] = xi;
      chain.state[1][i] = Entry{};
      return Entry{};
    });
    chain.ledger.theorem = {};
    chain.ledger.statistic.value = typename Context::Real(context.setup.step_sizes.at(0));
  }

  // Padding coordinates have no gradient, so they wander without touching the ledger.
  template <class Context>
  SHOAL_INLINE void step(const Context& context, typename Context::Chain& chain) const {
    using Real = typename Context::Real;
    using Entry = typename Context::Entry;
    auto& x = chain.weights;
    auto& velocity = chain.state[0];
    auto& last_slope = chain.state[1];
    auto& ledger = chain.ledger;
    auto slope = context.scratch(0);
    const bool adapts = sought_kick_change > 0;
    const bool all_rows = context.setup.batch == kAllRows;
    const float beta = ramp.beta_after(context.number);
    const Real h =
        adapts ? ledger.statistic.value : Real(context.setup.step_sizes.at(context.number));
    const Rotation<Real> rotation(h * 0.5F, width);

    context.team.for_each([&](std::uint32_t i) { rotation.turn(x[i], velocity[i]); });
    const Real loss = context.loss_and_gradient(x, slope);
    const Real to_b = h * (-beta * width);
    const Real work = context.sum_over_noise([&](std::uint32_t i, Entry xi) {
      const Entry b = slope[i] * to_b;
      const Entry term = b * (velocity[i] + b * 0.5F);
      Entry v = velocity[i] + b;
      rotation.turn(x[i], v);
      velocity[i] = v + (xi * refresh - v * damping);
      return term;
    });
    ledger.path.add(work);

    Real change{};  // |b - the last b|^2, but for the ramp
    if (adapts || !all_rows) {
      change = sum_over(context.team, [&](std::uint32_t i) {
        const Entry difference = (slope[i] - last_slope[i]) * to_b;
        last_slope[i] = slope[i];
        return difference * difference;
      });
    }
    if (context.number > 0) {
      // An exact step's work is beta times the fall of the loss. A batch's loss is too noisy to
      // show that, but there the heat is nearly all noise, which two kicks' difference has twice.
      const float between = (beta + ramp.beta_after(context.number - 1)) / 2;
      ledger.theorem.add(all_rows ? work + (loss - ledger.loss) * between : change * 0.25F);
    }
    ledger.loss = loss;
    ledger.statistic.value = adapts && context.number > 0 ? adapted(h, change) : h;
  }

 private:
  // The change grows as the fourth power of the step where the loss is smooth. So the size falls at
  // once when the chain swings, and otherwise rises by an eighth at most.
  template <class Real>
  [[nodiscard]] SHOAL_INLINE Real adapted(Real h, Real change) const {
    constexpr float kResponse = -0.08F;
    const Real excess = at_most(change * (0.8F / sought_kick_change) + 0.2F, 1e12F);
    return at_most(h * exponential(logarithm(excess) * kResponse), kLongestStep);
  }
};

}  // namespace shoal
