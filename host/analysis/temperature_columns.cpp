#include "analysis/columns.hpp"

#include <cmath>

#include "bounds/earlier.hpp"
#include "bounds/gaussian_kl.hpp"
#include "plan/model_plan.hpp"

namespace shoal {
namespace {

// KL(p0 || nu). Langevin's nu is a little narrower than the prior of its Euler step.
double start_kl_to_gibbs_prior(const Plan& plan) {
  const Step& step = plan.step();
  if (step.box > 0) return 0;
  return start_kl(step.init_std * step.init_std * step.lambda * step.beta, plan.problem.dimension);
}

Column given_for(const Plan& plan, const Column& column, Estimates values) {
  if (plan.step().is_metropolis()) return column.given(ColumnKind::kEstimated, std::move(values));
  return column.given(ColumnKind::kConditional, std::move(values),
                      "only in the continuous-time limit: Euler steps can break it");
}

// The mean of |g|^2 that kl_sgld's integral holds.
Estimates remembered_grad_sq(const Plan& plan, const Observations& seen, const Column& kl_sgld) {
  const double gamma = plan.step().gamma;
  const double per_kl =
      gamma / (theorem_gain(gamma) * NoisyStep::of(plan.step()).step_kl_per_grad_sq());
  Estimates values;
  for (const double time : plan.times) {
    const double kept =
        seen.clock == ClockKind::kPoisson ? std::exp(-gamma * time) : std::pow(1 - gamma, time);
    const double added = kl_sgld.values[values.size()].mean - kept * plan.problem.initial.kl;
    values.push_back({(added < 0 ? 0 : added) * per_kl});
  }
  return values;
}

}  // namespace

std::string why_no_temperature_bound(const Plan& plan) {
  const Step& step = plan.step();
  if (step.anneal > 0) return "the temperature is not constant; kl_path takes its place";
  if (step.is_metropolis()) return "";
  if (step.optimizer != Optimizer::kPlain) return "an optimizer's drift has no Gibbs law";
  if (!step.is_gaussian()) return "the step has no Gibbs law, not even in the limit";
  if (plan.settings.clip) return "a clipped gradient has no Gibbs law";
  if (step.box == 0 && step.lambda == 0) return "the Gibbs law needs weight decay or a box";
  return step.init_std == 0 ? "a point start is infinitely far from the Gibbs law's prior" : "";
}

Column kl_temperature(const Plan& plan, const Observations& seen) {
  const Column column{"kl_temperature"};
  if (const std::string why = why_no_temperature_bound(plan); !why.empty())
    return column.withheld(why);
  if (plan.step().is_metropolis()) return given_for(plan, column, seen.means(Quantity::kKlTheorem));
  const double start = start_kl_to_gibbs_prior(plan);
  const Estimate first = seen.start_loss;
  Estimates values = seen.means(Quantity::kTrainLoss);
  for (Estimate& loss : values) {
    loss = {start + plan.step().beta * (first.mean - loss.mean),
            plan.step().beta * std::hypot(first.standard_error, loss.standard_error)};
  }
  if (plan.times[0] == 0) values[0] = {start, 0};
  return given_for(plan, column, values);
}

Column kl_untrained(const Plan& plan, const Observations& seen) {
  const Column column{"kl_untrained"};
  if (const std::string why = why_no_temperature_bound(plan); !why.empty())
    return column.withheld(why);
  if (plan.model().is_custom() && !plan.settings.loss_bound) {
    return column.withheld("it needs a loss that is never negative, which --loss-bound ensures");
  }
  const Estimate bound{start_kl_to_gibbs_prior(plan) + plan.step().beta * seen.start_loss.mean,
                       plan.step().beta * seen.start_loss.standard_error};
  return given_for(plan, column, Estimates(plan.times.size(), bound));
}

Column kl_infinity(const Plan& plan) {
  constexpr double kLossRounding = 1 + 0x1p-18;  // float32 can pass either end of [0, bound]
  const Column column{"kl_infinity", ErrorBar::kNone};
  const Step& step = plan.step();
  if (!step.is_metropolis()) return column.withheld("it is for mala and rwm");
  if (!plan.settings.loss_bound)
    return column.withheld("it needs a bounded loss: give --loss-bound");
  if (step.init_std > step.prior_std) {
    return column.withheld("a start wider than the prior has no bounded density over it");
  }
  const double start =
      step.box > 0 ? 0 : plan.problem.dimension * std::log(step.prior_std / step.init_std);
  const double bound = (start + step.beta * plan.problem.loss_bound) * kLossRounding;
  return column.given(ColumnKind::kCertified, Estimates(plan.times.size(), {bound}));
}

std::vector<Column> order_columns(const Plan& plan, const Observations& seen,
                                  const Column& kl_sgld) {
  const bool applies = kl_sgld.is_given() && why_no_temperature_bound(plan).empty();
  const LangevinScales scales{.beta = plan.step().beta,
                              .lambda = plan.step().lambda,
                              .rows = static_cast<double>(plan.data.draws.certified),
                              .loss_bound = plan.problem.loss_bound,
                              .lipschitz = largest_gradient(plan.problem, plan.data)};
  const std::string unbounded =
      scales.loss_bound > 0 ? "" : "it needs a bounded loss: give --loss-bound";
  const std::string steep =
      std::isfinite(scales.lipschitz) ? unbounded : "the loss has no proved Lipschitz constant";
  const auto order = [&](const char* name, const std::string& why_not, const auto& formula) {
    const Column column{name, ErrorBar::kNone};
    if (!applies)
      return column.withheld(
          "it is for unclipped sgld with an invariant Gaussian prior and no optimizer");
    if (!why_not.empty()) return column.withheld(why_not);
    Estimates values = remembered_grad_sq(plan, seen, kl_sgld);
    for (Estimate& value : values) value.mean = formula(value.mean);
    return column.given(ColumnKind::kConditional, values,
                        "an order of magnitude for the gap, with its constants left out");
  };
  return {order("order_mou", "", [&](double grad_sq) { return scales.mou(grad_sq); }),
          order("order_li", steep, [&](double /*grad_sq*/) { return scales.li(); }),
          order("order_futami", unbounded, [&](double grad_sq) { return scales.futami(grad_sq); }),
          order("order_harel", unbounded, [&](double /*grad_sq*/) { return scales.harel(); })};
}

}  // namespace shoal
