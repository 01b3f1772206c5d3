#include "flow/flow_curves.hpp"

#include <fmt/core.h>

#include <cmath>

namespace shoal::flow {
namespace {

constexpr const char* kNothingKnown =
    "the grid does not know the derivatives of ln v at every time";

// A start at the prior has ln v = 0, whose differences are only rounding.
bool exceeds(double value, double limit, double unit) {
  constexpr double kRounding = 1e-6;
  return value > limit + kRounding * unit;
}

}  // namespace

std::string why_no_smoothness(const FlowPlan& plan) {
  const bool fixed = plan.prior == FlowPrior::kGaussian || plan.prior == FlowPrior::kDiffusive;
  return fixed ? "" : "the bounds that assume it need an invariant prior on the whole space";
}

std::string why_no_theorem14(const FlowPlan& plan) {
  const bool covered = !plan.run.step().noise() && plan.prior == FlowPrior::kGaussian;
  return covered ? "" : "it is about plain SGD with a Gaussian prior";
}

Smoothness smoothness_until(const std::vector<Moment>& moments, double time) {
  Smoothness all = moments.front().smoothness;
  for (const Moment& moment : moments) {
    if (moment.time > time) break;
    all.cover(moment.smoothness);
  }
  return all;
}

Assumption judge_theorem14(const FlowPlan& plan, const Smoothness& measured) {
  if (const auto why = why_no_theorem14(plan); !why.empty()) return {Verdict::kDoesNotApply, why};
  const double unit = 1 / plan.run.step().prior_std;
  const bool sloped = !std::isnan(measured.slope_at_zero);
  const std::string found = fmt::format(
      "the Hessian of ln v is in [{:.4g}, {:.4g}], and its slope at 0 is {}", measured.hessian_min,
      measured.hessian_max,
      sloped ? fmt::format("at most {:.4g}", measured.slope_at_zero) : "not known at every time");
  if (exceeds(0, measured.hessian_min, unit * unit)) {
    return {Verdict::kFails, found + ", but the Hessian must not be negative"};
  }
  const std::vector<double>& given = plan.run.settings.constants.sgd;
  if (!given.empty() && (exceeds(measured.hessian_max, given[0], unit * unit) ||
                         exceeds(measured.slope_at_zero, given[1], unit))) {
    return {Verdict::kFails,
            fmt::format("{}, beyond --sgd-constants {:g},{:g}", found, given[0], given[1])};
  }
  if (!measured.complete) return {Verdict::kUnknown, kNothingKnown};
  return {sloped || given.empty() ? Verdict::kHolds : Verdict::kUnknown, found};
}

Assumption judge_proposition13(const FlowPlan& plan, const Smoothness& measured) {
  if (const auto why = why_no_smoothness(plan); !why.empty()) return {Verdict::kDoesNotApply, why};
  // The chains that have not moved keep a normal tail at every time. No finite grid would show it.
  if (plan.potential && plan.potential->degree() > 2) {
    return {Verdict::kFails,
            "the prior's tails are lighter than the start's, so ln v outgrows every parabola"};
  }
  // To three decimals, since a symmetric law's c2 is only rounding.
  const std::string found =
      fmt::format("the slope of ln v is at most {:.4g} |x| + {:.3f}", measured.c1, measured.c2);
  const std::vector<double>& given = wasserstein_constants(plan.run.settings);
  if (!given.empty() && exceeds(measured.c2, given[1], 1 / plan.run.step().init_std)) {
    return {Verdict::kFails, fmt::format("{}, where the given c2 is {:g}", found, given[1])};
  }
  if (!measured.complete) return {Verdict::kUnknown, kNothingKnown};
  return {Verdict::kHolds, found};
}

}  // namespace shoal::flow
