#include "analysis/columns.hpp"

#include <fmt/core.h>

#include <cmath>

#include "bounds/gaussian_kl.hpp"
#include "plan/model_plan.hpp"

namespace shoal {
namespace {

using enum ColumnKind;

bool has_gaussian_step(const Step& step) { return step.is_gaussian() && step.box == 0; }

bool has_theorem_12(const Step& step) { return has_gaussian_step(step) && !step.prior_moves(); }

bool has_theorem_14(const Step& step) { return step.algorithm->ledger == LedgerKind::kExpansion; }

constexpr const char* kForTheorem12 = "it is for sgld with an invariant Gaussian prior";

Column ledger_mean(const char* name, const Observations& seen, Quantity quantity, bool applies,
                   const std::string& why_not) {
  const Column column{name};
  return applies ? column.given(kEstimated, seen.means(quantity)) : column.withheld(why_not);
}

Column kl_uniform(const Plan& plan) {
  const Column column{"kl_uniform", ErrorBar::kNone};
  if (!has_theorem_12(plan.step())) return column.withheld(kForTheorem12);
  // An average of gradients is no longer than the longest of them.
  if (plan.step().optimizer == Optimizer::kAdam) {
    return column.withheld("a bound on the gradient does not bound Adam's update");
  }
  const double gradient = largest_gradient(plan.problem, plan.data);
  if (!std::isfinite(gradient)) return column.withheld("it needs a bounded gradient: give --clip");
  const NoisyStep sgld = NoisyStep::of(plan.step());
  const double bound = uniform_kl(sgld.gamma, plan.problem.initial.kl,
                                  sgld.step_kl_per_grad_sq() * gradient * gradient);
  return column.given(kCertified, Estimates(plan.times.size(), {bound}));
}

// What keeps Theorem 7 from the run, whatever constants are given.
std::string why_no_theorem_7(const Plan& plan, const Observations& seen) {
  const Step& step = plan.step();
  if (step.endpoint_noise > 0) return "it is about the weights without --endpoint-noise";
  if (step.optimizer != Optimizer::kPlain) return "an optimizer's step depends on the chain's past";
  if (!step.is_plain() || (step.noise() && !has_theorem_12(step))) {
    return "it is for sgd, and for sgld with an invariant Gaussian prior";
  }
  if (step.gamma == 0) return "without weight decay there is no prior to measure against";
  if (step.init_std == 0) return "a point start is infinitely far from the prior";
  return seen.clock == ClockKind::kDiscrete ? "it is about the Poisson clock" : "";
}

Column kl_sgd(const Plan& plan, const Observations& seen) {
  const Column column{"kl_sgd"};
  if (!has_theorem_14(plan.step())) return column.withheld("it is for plain sgd");
  if (const std::string why = why_no_theorem_7(plan, seen); !why.empty())
    return column.withheld(why);
  const std::vector<double>& constants = plan.settings.constants.sgd;
  if (constants.empty()) {
    return column.withheld(
        "plain SGD is bounded only under assumptions on its density: give their "
        "constants with --sgd-constants or --wasserstein-constants");
  }
  return column.given(
      kConditional, seen.means(Quantity::kKlTheorem),
      fmt::format("if ln v has a Hessian between 0 and {:g}, and a slope of at most {:g} at 0",
                  constants[0], constants[1]));
}

Column kl_wasserstein(const Plan& plan, const Observations& seen) {
  const Column column{"kl_wasserstein"};
  if (const std::string why = why_no_theorem_7(plan, seen); !why.empty())
    return column.withheld(why);
  const std::vector<double>& constants = wasserstein_constants(plan.settings);
  if (constants.empty()) return column.withheld("it needs --wasserstein-constants");
  if (seen.wasserstein.empty())
    return column.withheld("the run is too long to measure at every step");
  return column.given(
      kConditional, seen.until_divergence(seen.wasserstein),
      fmt::format("if ln v has a slope of at most {:g} |x| + {:g}", constants[0], constants[1]));
}

}  // namespace

std::string why_no_ledger(const Step& step) {
  if (step.noise()) return fmt::format("{} has no ledger", step.algorithm->title);
  return fmt::format("{} adds no noise, so it has no ledger without --endpoint-noise",
                     step.algorithm->title);
}

std::vector<Column> kl_columns(const Plan& plan, const Observations& seen) {
  const Step& step = plan.step();
  return {ledger_mean("kl_sgld", seen, Quantity::kKlTheorem, has_theorem_12(step), kForTheorem12),
          ledger_mean("kl_sharp", seen, Quantity::kStatistic, has_gaussian_step(step),
                      "it is for sgld with Gaussian noise and no box"),
          ledger_mean("kl_path", seen, Quantity::kKlPath, step.has_ledger(), why_no_ledger(step)),
          kl_uniform(plan),
          ledger_mean("kl_noisy", seen, Quantity::kKlTheorem,
                      step.algorithm->ledger == LedgerKind::kStepKl && !has_theorem_12(step),
                      "it is for sgld with a moving prior, or in a box"),
          kl_sgd(plan, seen),
          kl_wasserstein(plan, seen),
          kl_temperature(plan, seen),
          kl_untrained(plan, seen),
          kl_infinity(plan)};
}

const Column& leading_kl(const Plan& plan, const Curves& curves) {
  for (const char* name :
       {"kl_sharp", "kl_noisy", "kl_sgd", "kl_wasserstein", "kl_temperature", "kl_path"}) {
    if (curves.column(name).is_given()) return curves.column(name);
  }
  return curves.column(has_theorem_14(plan.step()) ? "kl_sgd" : "kl_path");
}

}  // namespace shoal
