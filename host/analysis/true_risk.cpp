#include "analysis/observe.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "analysis/row_risks.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

constexpr std::uint64_t kFirstFreshRow = std::uint64_t{1} << 32U;  // past every table

// None for a model whose score is not affine, or whose risk has no closed form.
std::optional<double> exact_risk(const Plan& plan, const SyntheticSource& source,
                                 const float* weights) {
  if (source.law == SyntheticLaw::kRandomLabels && !plan.data.classes.empty()) return 0.5;
  if (plan.model().family != Family::kScore ||
      !(source.has_labels() ? plan.model().classifies() : plan.model().least_squares)) {
    return std::nullopt;
  }
  const Preparation& preparation = plan.settings.preparation;
  if (preparation.compress_tails || preparation.bins > 0U || plan.settings.tolerance) {
    return std::nullopt;
  }
  // The score, in the units of the law's own features and target.
  const Scaling& target = plan.data.target_scaling;
  double offset = preparation.bias ? weights[source.features] : 0;
  std::vector<double> slopes;
  for (const Input& input : plan.data.inputs) {
    const Scaling& scaling = input.scaling;
    const double slope = weights[slopes.size()] / scaling.divisor;
    offset -= slope * scaling.offset;
    slopes.push_back(slope * target.divisor);
  }
  const AffineScore score{slopes, offset * target.divisor + target.offset};
  if (source.has_labels()) return source.error_rate(score);
  const double cap = plan.problem.model.cap;
  return source.capped_loss(score, cap * target.divisor * target.divisor);
}

Problem on_fresh_rows(const Plan& plan, const SyntheticSource& source, std::uint64_t model,
                      std::uint32_t rows) {
  const RawTable table = source.table(kFirstFreshRow + model * rows, rows);
  Targets targets = numeric_targets(table);
  if (plan.model().has_output_for_each_class()) std::ranges::replace(targets.values, -1.0, 0.0);
  std::vector<std::uint32_t> order(rows);
  std::iota(order.begin(), order.end(), 0U);
  Problem fresh = plan.problem;
  fresh.matrix = std::make_shared<const Matrix>(
      scaled_matrix(table, targets.values, order, plan.data, plan.settings.preparation.bias));
  fresh.split = {.test = rows};
  fresh.reparameterization =
      std::make_shared<ReparameterizationTable>();  // samples are weights already
  return fresh;
}

double mean_risk(const Problem& problem, const float* weights) {
  const std::vector<double> risks = row_risks(problem, weights);
  return std::accumulate(risks.begin(), risks.end(), 0.0) / problem.split.test;
}

// So many in all leave a standard error near 0.001, unless they would take more than seconds.
std::uint32_t fresh_rows_each(const Plan& plan) {
  constexpr double kFreshRows = 1 << 17;
  constexpr double kWork = 1e10;
  const double affordable = kWork / plan.problem.times() / plan.problem.dimension;
  const double rows = std::clamp(affordable, kFreshRows / 32, kFreshRows);
  return static_cast<std::uint32_t>(std::ceil(rows / static_cast<double>(plan.saved_chains())));
}

}  // namespace

Estimates true_risk(const Plan& plan, const SyntheticSource& source, std::span<const float> samples,
                    const Progress& progress) {
  const double flipped = plan.settings.preparation.label_noise.value_or(0);
  const std::size_t times = plan.times.size();
  std::vector<double> sums(times);
  std::vector<double> squares(times);
  for (std::size_t model = 0; model < plan.saved_chains(); ++model) {
    if (progress && !progress(0)) throw Interrupted();
    std::optional<Problem> fresh;
    for (std::size_t time = 0; time < times; ++time) {
      const auto weights = samples.subspan(
          (time * plan.saved_chains() + model) * plan.problem.dimension, plan.problem.dimension);
      if (!std::ranges::all_of(weights, [](float weight) { return std::isfinite(weight); })) {
        sums[time] = kNoValue;
        continue;
      }
      const auto exact = exact_risk(plan, source, weights.data());
      if (!exact && !fresh) fresh = on_fresh_rows(plan, source, model, fresh_rows_each(plan));
      const double clean = exact ? *exact : mean_risk(fresh.value(), weights.data());
      const double risk = flipped + (1 - 2 * flipped) * clean;
      sums[time] += risk;
      squares[time] += risk * risk;
    }
  }
  Estimates estimates;
  for (std::size_t time = 0; time < times; ++time) {
    estimates.push_back(
        estimate(sums[time], squares[time], static_cast<double>(plan.saved_chains())));
  }
  return estimates;
}

}  // namespace shoal
