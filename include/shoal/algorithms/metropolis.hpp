// MALA and random-walk Metropolis, annealed or not, and their ledger (docs/methods/algorithms.md).
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "shoal/algorithms/ramp.hpp"
#include "shoal/chain/box.hpp"
#include "shoal/chain/ledger.hpp"
#include "shoal/chain/team.hpp"

namespace shoal {

// Each step leaves exp(-beta F - precision |x|^2 / 2) invariant, within the box if there is one.
struct Metropolis {
  // The state is the gradient at the weights, and the scratch a proposal and its gradient.
  static constexpr std::array kDescriptors{AlgorithmDescriptor{.name = "mala",
                                                               .title = "MALA",
                                                               .kind = StepKind::kMetropolis,
                                                               .noise = NoiseKind::kGaussian,
                                                               .ledger = LedgerKind::kHeat,
                                                               .rows = RowsRead::kAll,
                                                               .uses_gradient = true,
                                                               .takes_box = true,
                                                               .several_batches = false,
                                                               .most_passes = 2,
                                                               .state_vectors = 1,
                                                               .scratch_vectors = 2},
                                           AlgorithmDescriptor{.name = "rwm",
                                                               .title = "a random walk",
                                                               .kind = StepKind::kMetropolis,
                                                               .noise = NoiseKind::kGaussian,
                                                               .ledger = LedgerKind::kHeat,
                                                               .rows = RowsRead::kAll,
                                                               .uses_gradient = false,
                                                               .takes_box = true,
                                                               .several_batches = false,
                                                               .most_passes = 2,
                                                               .state_vectors = 1,
                                                               .scratch_vectors = 2}};
  using Noise = NormalNoise;

  bool langevin = true;  // or a random walk
  Ramp ramp;
  float precision = 0;  // of the prior, and 0 in a box
  float box = 0;        // its half width, or 0 for none

  static Metropolis make(const Step& step) {
    return {step.algorithm->uses_gradient, Ramp::of(step),
            step.box > 0 ? 0 : static_cast<float>(std::pow(step.prior_std, -2)),
            static_cast<float>(step.box)};
  }

  template <class Context>
  SHOAL_INLINE void init(const Context& context, typename Context::Chain& chain) const {
    context.team.for_each([&](std::uint32_t i) { chain.state[0][i] = typename Context::Entry{}; });
  }

  template <class Context>
  SHOAL_INLINE void step(const Context& context, typename Context::Chain& chain) const {
    auto& x = chain.weights;
    auto& ledger = chain.ledger;
    auto& slope = chain.state[0];
    using Real = typename Context::Real;
    const auto& team = context.team;
    const float beta = ramp.beta_after(context.number);
    auto proposal = context.scratch(0);
    auto proposed_slope = context.scratch(1);
    // The first step begins with a move of size 0, which finds the loss and gradient at the start.
    SHOAL_KEEP_LOOP
    for (std::uint32_t pass = context.number == 0 ? 0 : 1; pass < 2; ++pass) {
      const bool priming = pass == 0;
      const float h = priming ? 0 : context.setup.step_sizes.at(context.number);
      const Real outside = propose(context, beta, h, x, slope, proposal);
      const Real loss = langevin ? context.full_loss_and_gradient(proposal, proposed_slope)
                                 : context.full_loss(proposal);
      const Real heat = (ledger.loss - loss) * beta;
      const Real gain =
          heat + (langevin ? langevin_terms(team, beta, h, x, slope, proposal, proposed_slope)
                           : prior_terms(team, x, proposal));
      // A proposal whose loss or gradient is not finite is rejected too.
      const Real log_ratio =
          select(both(outside <= Real(0.0F), is_finite(gain)), gain, Real(kImpossible));
      const auto accepted =
          priming ? Real(0.0F) < Real(1.0F) : context.draws.log_threshold() <= log_ratio;
      team.for_each([&](std::uint32_t i) {
        x[i] = select(accepted, proposal[i], x[i]);
        if (langevin) slope[i] = select(accepted, proposed_slope[i], slope[i]);
      });
      ledger.loss = select(accepted, loss, ledger.loss);
      if (priming) continue;
      ledger.theorem.add(select(accepted, heat, Real(0.0F)));
      ledger.path.add(select(accepted, heat, Real(0.0F)));
      ledger.statistic.value = exponential(at_least(at_most(log_ratio, 0), kImpossible));
    }
  }

 private:
  static constexpr float kImpossible = -40;  // below every threshold

  // Returns how far the proposal is outside the box. Padding stays zero, or it would weigh on the
  // acceptance.
  template <class Context, class Vector>
  SHOAL_INLINE auto propose(const Context& context, float beta, float h, const Vector& x,
                            const Vector& slope, Vector& proposal) const {
    using Entry = typename Context::Entry;
    const float spread = square_root(2 * h);
    const float pull = langevin ? h : 0;
    return context.sum_over_noise([&](std::uint32_t i, Entry xi) {
      const Entry noise = unless_padding(context.team, i, context.setup.dimension, xi);
      const Entry y = x[i] + (noise * spread - (slope[i] * beta + x[i] * precision) * pull);
      proposal[i] = box > 0 && !langevin ? fold_into_box(y, box) : y;
      return box > 0 ? at_least(magnitude(proposal[i]) - box, 0) : Entry{};
    });
  }

  template <class Team, class Vector>
  SHOAL_INLINE auto prior_terms(const Team& team, const Vector& x, const Vector& y) const {
    return sum_over(team, [&](std::uint32_t i) { return (x[i] - y[i]) * (x[i] + y[i]); }) *
           (precision / 2);
  }

  // The log ratios of the prior and of the two proposal densities, whose large terms cancel here.
  template <class Team, class Vector>
  SHOAL_INLINE auto langevin_terms(const Team& team, float beta, float h, const Vector& x,
                                   const Vector& x_slope, const Vector& y,
                                   const Vector& y_slope) const {
    return sum_over(team, [&](std::uint32_t i) {
      const auto slopes = (x_slope[i] + y_slope[i]) * beta;
      const auto forces = slopes + (x[i] + y[i]) * precision;
      const auto change = (x_slope[i] - y_slope[i]) * beta + (x[i] - y[i]) * precision;
      return slopes * (y[i] - x[i]) * 0.5F + forces * change * (h / 4);
    });
  }
};

}  // namespace shoal
