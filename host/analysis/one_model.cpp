// The best of the chains, as one fixed model (docs/methods/certificate.md).
#include <algorithm>

#include "analysis/columns.hpp"
#include "analysis/one_model_claims.hpp"
#include "engine/pilot.hpp"

namespace shoal {
namespace {

// The kept chains' shares, spread over every chain that might be chosen.
DeltaShares for_any_chain(DeltaShares delta, const Plan& plan) {
  delta.chains /= static_cast<double>(plan.chains);
  delta.rows /= static_cast<double>(plan.chains);
  return delta;
}

}  // namespace

double certificate_of_part(const Plan& plan, double ledger, double ledger_weight,
                           const Sampled& sampled, double delta) {
  return certificate({.draws = sampled.draws,
                      .chains = 1,
                      .mean_risk = sampled.mean,
                      .mean_ledger = ledger,
                      .ledger_weight = ledger_weight},
                     for_any_chain(delta_shares(plan, delta), plan));
}

double certificate_of_chain(const Plan& plan, const Observations& seen, double ledger_weight,
                            std::size_t time, std::size_t chain) {
  const std::uint32_t rows = plan.data.split.certified;
  return certificate(
      {.draws = static_cast<double>(plan.data.draws.certified),
       .chains = 1,
       .sampled_rows = static_cast<double>(rows_to_score(plan.kept_score_rows, rows)),
       .mean_risk = seen.of_kept.at(time, chain, Quantity::kTrainRisk),
       .mean_ledger = seen.of_kept.at(time, chain, Quantity::kKlPath),
       .ledger_weight = ledger_weight,
       .rows = static_cast<double>(rows)},
      for_any_chain(delta_shares(plan), plan));
}

void choose_models(const Plan& plan, const Problem& problem, Observations& seen) {
  const double weight = largest_gain(problem.schedule);
  std::vector<float> models;
  for (std::size_t time = 0; time < plan.times.size(); ++time) {
    std::vector<double> bounds(time < seen.finite_times() ? plan.chains : 1, 1);
    const auto weights_of = [&](std::size_t chain) {
      return &seen.samples[(time * plan.chains + chain) * problem.dimension];
    };
    for (std::size_t chain = 0; time < seen.finite_times() && chain < bounds.size(); ++chain) {
      const double ledger = seen.of_kept.at(time, chain, Quantity::kKlPath);
      bounds[chain] = plan.settings.balanced
                          ? mean_class_bound(plan, weights_of(chain), ledger, weight)
                          : certificate_of_chain(plan, seen, weight, time, chain);
    }
    const std::size_t best = std::ranges::min_element(bounds) - bounds.begin();
    seen.chosen.push_back(best);
    seen.chosen_by.push_back({bounds[best]});
    models.insert(models.end(), weights_of(best), weights_of(best) + problem.dimension);
  }
  seen.samples = std::move(models);
}

Estimates of_chosen(const Observations& seen, Quantity quantity) {
  Estimates values;
  for (const std::size_t chain : seen.chosen) {
    values.push_back({seen.of_kept.at(values.size(), chain, quantity)});
  }
  return seen.until_divergence(values);
}

std::vector<Column> chosen_columns(const Observations& seen) {
  if (seen.chosen.empty()) return {};
  Estimates chains;
  for (const std::size_t chain : seen.chosen) chains.push_back({static_cast<double>(chain)});
  return {Column{"chosen_chain", ErrorBar::kNone}.given(ColumnKind::kMeasured, chains),
          Column{"chosen_ledger", ErrorBar::kNone}.given(ColumnKind::kMeasured,
                                                         of_chosen(seen, Quantity::kKlPath))};
}

}  // namespace shoal
