#include "analysis/observe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bounds/poisson_law.hpp"
#include "shoal/errors.hpp"
#include "shoal/theory.hpp"

namespace shoal {
namespace {

constexpr std::uint64_t kGroups = 32;  // whose spread gives the standard error

std::vector<double> bound_from(const Tally& by_step, const Plan& plan) {
  std::vector<double> grad_sq;
  std::vector<double> weight_sq;
  for (const TimeTally& at : by_step) {
    grad_sq.push_back(at.diverged > 0 ? kNoValue : estimate(at, Quantity::kGradSq).mean);
    weight_sq.push_back(estimate(at, Quantity::kWeightSq).mean);
  }
  const Step& step = plan.step();
  const std::vector<double>& constants = wasserstein_constants(plan.settings);
  const double noise_sq = step.sigma * step.sigma * plan.problem.dimension;
  const auto expansion = [&](double t) {
    // SGLD shares the prior step's noise, and plain SGD lacks it.
    const double distance = std::sqrt(step.eta * step.eta * theory::poissonize(grad_sq, t) +
                                      (step.noise() ? 0 : noise_sq));
    const double prior_reach =
        std::sqrt(std::pow(1 - step.gamma, 2) * theory::poissonize(weight_sq, t) + noise_sq);
    const double reach = std::sqrt(theory::poissonize(std::span(weight_sq).subspan(1), t));
    return distance * (constants[0] * (prior_reach + reach) / 2 + constants[1]);
  };
  return theory::theorem7_kl(step.gamma, plan.problem.initial.kl, expansion, plan.times);
}

}  // namespace

Estimates wasserstein_kl(const Engine& engine, const Plan& plan, const Problem& problem,
                         const Progress& progress) {
  const StepLaw last = poisson_law(plan.times.back());
  std::vector<double> steps(last.fewest_steps + last.weights.size() + 1);
  std::iota(steps.begin(), steps.end(), 0.0);
  Problem every_step = problem;
  every_step.clock = make_clock(ClockKind::kDiscrete, steps);
  every_step.score_rows = 1;

  const std::uint64_t chains =
      std::max(plan.chains / 8, std::min<std::uint64_t>(plan.chains, 4096));
  Tally all;
  std::vector<std::vector<double>> by_time(plan.times.size());
  for (const Block& group : split_evenly({kFirstSideChain, chains}, kGroups)) {
    const Tally tally = simulate(engine, every_step, group, progress);
    const std::vector<double> bounds = bound_from(tally, plan);
    for (std::size_t time = 0; time < bounds.size(); ++time) by_time[time].push_back(bounds[time]);
    merge(all, tally);
  }
  Estimates estimates;
  for (const double bound : bound_from(all, plan)) {
    estimates.push_back({bound, estimate(by_time[estimates.size()]).standard_error});
  }
  return estimates;
}

}  // namespace shoal
