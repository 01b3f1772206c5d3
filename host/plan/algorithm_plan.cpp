#include "plan/algorithm_plan.hpp"

#include <algorithm>
#include <cmath>

#include "bounds/gaussian_kl.hpp"

namespace shoal {
namespace {

float single(double value) { return static_cast<float>(value); }

InitialDistribution make_initial(const ResolvedStep& step, std::uint32_t dimension) {
  if (step.box > 0) return {.width = single(step.box), .in_box = true};
  InitialDistribution initial{.width = single(step.init_std)};
  if (step.prior != PriorKind::kInvariant || step.init_std == 0) return initial;
  const double variance_ratio = std::pow(step.init_std / step.prior_std, 2);
  initial.kl = single(start_kl(variance_ratio, dimension));
  initial.slope = single((variance_ratio - 1) / 2);
  initial.statistic = step.is_euler() ? initial.kl : 0;
  return initial;
}

Metropolis make_metropolis(const ResolvedStep& step) {
  return {.langevin = step.algorithm == AlgorithmKind::kMala,
          .final_beta = single(step.beta),
          .ramp_per_step = single(1 / std::max(1.0, static_cast<double>(step.anneal))),
          .precision = step.box > 0 ? 0 : single(std::pow(step.prior_std, -2)),
          .box = single(step.box)};
}

AnyAlgorithm make_algorithm(const ResolvedStep& step, const Settings& settings) {
  if (step.is_metropolis()) return make_metropolis(step);
  const float gamma = single(step.gamma);
  if (step.algorithm == AlgorithmKind::kSgd) {
    std::vector<double> constants = settings.constants.sgd;
    constants.resize(2);
    return Sgd{gamma, single(step.eta), single(constants[0]), single(constants[1])};
  }
  const NoisyStep noisy{gamma, single(step.sigma), single(step.eta / step.sigma)};
  if (step.noise == NoiseKind::kLaplace) return LaplaceSgd{noisy};
  // Without an invariant Gaussian prior, the published bound is Corollary 11's plain sum.
  const bool decays = !step.prior_moves() && step.box == 0;
  const Sgld sgld{noisy, single(step.box),
                  decays ? nelson_weights(gamma, theorem_gain(gamma)) : LedgerWeights{}};
  if (settings.ledger_batches == 1) return sgld;
  return MixtureSgld{sgld, static_cast<std::uint32_t>(settings.ledger_batches)};
}

}  // namespace

void set_algorithm(Problem& problem, const ResolvedStep& step, const Settings& settings) {
  problem.algorithm = make_algorithm(step, settings);
  problem.initial = make_initial(step, problem.dimension);
  if (step.is_metropolis() && !std::isnan(step.eta)) problem.step_sizes = {{single(step.eta)}};
}

}  // namespace shoal
