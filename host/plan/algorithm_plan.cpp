#include "plan/plan.hpp"

#include <cmath>

#include "bounds/gaussian_kl.hpp"
#include "config/step.hpp"

namespace shoal {
namespace {

float single(double value) { return static_cast<float>(value); }

InitialDistribution make_initial(const Step& step, std::uint32_t dimension) {
  if (step.box > 0) return {.width = single(step.box), .in_box = true};
  InitialDistribution initial{.width = single(step.init_std)};
  if (step.prior != PriorKind::kInvariant || step.init_std == 0 || step.endpoint_noise > 0)
    return initial;
  const double variance_ratio = std::pow(step.init_std / step.prior_std, 2);
  initial.kl = single(start_kl(variance_ratio, dimension));
  initial.slope = single((variance_ratio - 1) / 2);
  initial.statistic = step.is_gaussian() ? initial.kl : 0;
  return initial;
}

}  // namespace

void set_algorithm(Problem& problem, const Settings& settings, double draws) {
  const Step& step = problem.step = resolve_step(settings, draws);
  problem.initial = make_initial(step, problem.dimension);
  if (step.samples_gibbs() && !std::isnan(step.eta)) problem.step_sizes = {{single(step.eta)}};
}

}  // namespace shoal
