#include "run/analysis.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>

#include "bounds/gaussian_kl.hpp"

namespace shoal {
namespace {

using Values = std::vector<Estimate>;

// The first time at which some chain has left the finite numbers. No mean exists from then on, and
// dropping the chain would void the certificate.
std::size_t finite_times(const Tally& tally) {
  return std::ranges::find_if(tally, [](const TimeTally& at) { return at.diverged > 0; }) -
         tally.begin();
}

Values means(const Tally& tally, Quantity quantity) {
  Values values(tally.size());
  const std::size_t finite = finite_times(tally);
  for (std::size_t time = 0; time < finite; ++time) values[time] = estimate(tally[time], quantity);
  return values;
}

Values certificates(const Plan& plan, const Result& result, const Tally& tally,
                    std::uint32_t score_rows, std::size_t finite) {
  const std::uint32_t rows = plan.data.split.certified;
  Values values(tally.size(), Estimate{1});
  for (std::size_t time = 0; time < finite; ++time) {
    values[time].mean =
        certificate({.certified_rows = static_cast<double>(rows),
                     .chains = static_cast<double>(tally[time].chains),
                     .sampled_rows = static_cast<double>(rows_to_score(score_rows, rows)),
                     .mean_risk = estimate(tally[time], Quantity::kTrainRisk).mean,
                     .mean_ledger = estimate(tally[time], Quantity::kKlPath).mean,
                     .ledger_weight = result.ledger_weight},
                    result.delta);
  }
  return values;
}

Values gap_bounds(const Plan& plan, Values kl) {
  const double rows = plan.data.split.certified;
  const double delta = plan.settings.delta / static_cast<double>(plan.settings.candidates);
  for (Estimate& value : kl) {
    const double bound = gap_bound(value.mean, rows, delta);
    value = {bound, gap_bound(value.mean + value.standard_error, rows, delta) - bound};
  }
  return kl;
}

double kl_uniform(const Plan& plan) {
  const Problem& problem = plan.problem;
  const double row_norm = plan.data.largest_row_norm();
  double largest_gradient = std::visit(
      [&](const auto& model) { return model.gradient_bound(row_norm, problem.layers.size()); },
      problem.model);
  if (problem.clip > 0) largest_gradient = std::fmin(largest_gradient, problem.clip);
  if (!std::isfinite(largest_gradient)) return kNoValue;
  const Sgld sgld = problem.sgld();
  return uniform_kl(sgld.gamma, sgld.start_kl,
                    sgld.step_kl_per_grad_sq() * std::pow(largest_gradient, 2));
}

}  // namespace

Result analyse(const Plan& plan, const Tally& all, const Tally& kept, double ledger_weight) {
  const Settings& settings = plan.settings;
  const std::size_t times = plan.times.size();
  Result result{
      .delta = spend_delta(settings.delta, times, static_cast<double>(settings.candidates)),
      .ledger_weight = ledger_weight,
      .chain_steps = all.back().steps};
  for (const TimeTally& tally : all) {
    result.diverged = std::max(result.diverged, tally.diverged);
    result.first_diverged_step = std::min(result.first_diverged_step, tally.first_diverged_step);
  }

  const std::size_t finite = finite_times(all);
  const Values of_all = certificates(plan, result, all, plan.problem.score_rows, finite);
  Values of_law = of_all;
  for (Estimate& value : of_law) {
    value.mean = certificate_law(value.mean, static_cast<double>(plan.chains), result.delta);
  }
  const Values none(times);
  const bool tested = plan.data.split.test > 0;
  using enum ColumnKind;
  result.curves = {
      plan.times,
      {{"grad_sq", kMeasured, means(all, Quantity::kGradSq)},
       {"train_loss", kMeasured, means(all, Quantity::kTrainLoss)},
       {"train_risk", kMeasured, means(all, Quantity::kTrainRisk)},
       {"test_risk", kMeasured, tested ? means(all, Quantity::kTestRisk) : none},
       {"gap", kMeasured, tested ? means(all, Quantity::kGap) : none},
       {"kl_sgld", kEstimated, means(all, Quantity::kKlTheorem)},
       {"kl_sharp", kEstimated, means(all, Quantity::kKlSharp)},
       {"kl_path", kEstimated, means(all, Quantity::kKlPath)},
       {"kl_uniform", kCertified, Values(times, {kl_uniform(plan)})},
       {"gap_bound", kEstimated, gap_bounds(plan, means(all, Quantity::kKlSharp))},
       {"certificate", kCertified, of_all},
       {"certificate_law", kCertified, of_law},
       {"certificate_kept", kCertified,
        plan.kept_chains > 0 ? certificates(plan, result, kept, plan.kept_score_rows, finite)
                             : none}}};
  result.best = std::ranges::min_element(of_all, {}, &Estimate::mean) - of_all.begin();
  return result;
}

}  // namespace shoal
