#include "analysis/analysis.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/columns.hpp"
#include "analysis/one_model_claims.hpp"
#include "engine/pilot.hpp"

namespace shoal {
namespace {

using enum ColumnKind;

constexpr const char* kNoTestRows = "there are no test rows";
constexpr const char* kNoneKept = "it is about the kept chains, and there are none";

Column acceptance(const Plan& plan, const Observations& seen) {
  const Column column{"acceptance"};
  if (!plan.step().is_metropolis()) return column.withheld("it is for mala and rwm");
  constexpr auto kIndex = static_cast<std::size_t>(Quantity::kStatistic);
  Estimates values;
  for (const TimeTally& at : seen.all) {
    const auto moved = static_cast<double>(at.chains - at.unmoved);
    values.push_back(estimate(at.sum[kIndex], at.sum_of_squares[kIndex], moved));
  }
  return column.given(kMeasured, seen.until_divergence(values));
}

Column true_risk_column(const Plan& plan, const Observations& seen) {
  const Column column{"true_risk"};
  if (!plan.source) return column.withheld("it needs a known law: give --synthetic");
  if (seen.true_risk.empty()) return column.withheld(kNoneKept);
  return column.given(kMeasured, seen.until_divergence(seen.true_risk));
}

std::vector<Column> measured_columns(const Plan& plan, const Observations& seen) {
  const auto mean = [&](const char* name, Quantity quantity, bool of_test_rows = false) {
    if (of_test_rows && plan.data.split.test == 0) return Column{name}.withheld(kNoTestRows);
    // The risks stand beside the certificate, so they are about the same models.
    const bool is_risk = quantity == Quantity::kTrainRisk || quantity == Quantity::kTestRisk;
    return Column{name}.given(kMeasured, is_risk && plan.settings.one_model
                                             ? of_chosen(seen, quantity)
                                             : seen.means(quantity));
  };
  return {mean("grad_sq", Quantity::kGradSq),
          mean("weight_sq", Quantity::kWeightSq),
          mean("train_loss", Quantity::kTrainLoss),
          mean("train_risk", Quantity::kTrainRisk),
          mean("test_risk", Quantity::kTestRisk, true),
          true_risk_column(plan, seen),
          mean("gap", Quantity::kGap, true),
          acceptance(plan, seen)};
}

// Of the kind that the KL is.
Column gap_column(const char* name, const Plan& plan, Column kl) {
  const double draws = plan.data.draws.certified;
  const double priors = plan.step().prior_moves() ? static_cast<double>(plan.times.size()) : 1;
  const double delta = own_delta(plan.settings) / priors;
  kl.name = name;
  for (Estimate& value : kl.values) {
    const double bound = gap_bound(value.mean, draws, delta);
    value = {bound, gap_bound(value.mean + value.standard_error, draws, delta) - bound};
  }
  return kl;
}

std::vector<Column> certificate_columns(const Plan& plan, const Result& result,
                                        const Observations& seen, const Column& density) {
  const std::uint32_t rows = plan.data.split.certified;
  const double draws = plan.data.draws.certified;
  const auto column = [&](const char* name, const std::string& why_not, const auto& bound_at) {
    const Column empty{name, ErrorBar::kNone};
    if (!plan.step().has_ledger()) return empty.withheld(why_no_ledger(plan.step()));
    if (!why_not.empty()) return empty.withheld(why_not);
    Estimates values(plan.times.size(), {1});
    for (std::size_t time = 0, end = seen.finite_times(); time < end; ++time)
      values[time] = {bound_at(time)};
    return empty.given(kCertified, values);
  };
  const auto of_chains = [&](const TimeTally& tally, std::uint32_t score_rows) {
    return certificate({.draws = draws,
                        .chains = static_cast<double>(tally.chains),
                        .sampled_rows = static_cast<double>(rows_to_score(score_rows, rows)),
                        .mean_risk = estimate(tally, Quantity::kTrainRisk).mean,
                        .mean_ledger = estimate(tally, Quantity::kKlPath).mean,
                        .ledger_weight = result.ledger_weight,
                        .rows = static_cast<double>(rows)},
                       result.delta);
  };
  const auto of_all = [&](std::size_t time) {
    return of_chains(seen.all[time], plan.problem.score_rows);
  };
  const auto of_law = [&](std::size_t time) {
    return certificate_law(of_all(time), static_cast<double>(plan.chains), result.delta);
  };
  const auto of_kept = [&](std::size_t time) {
    return seen.chosen.empty()
               ? of_chains(seen.kept[time], plan.kept_score_rows)
               : certificate_of_chain(plan, seen, result.ledger_weight, time, seen.chosen[time]);
  };
  const auto of_headline = [&](std::size_t time) {
    return seen.chosen.empty() ? of_all(time) : of_kept(time);
  };
  const auto of_first = [&](std::size_t time) {
    return certificate_single(seen.first_chain_risks[time], density.values[time].mean, draws,
                              result.delta);
  };
  std::string why_no_single = density.is_given() ? "" : density.note;
  if (plan.settings.one_model)
    why_no_single = "it is about the first chain, and not the chosen one";
  return {column("certificate", "", of_headline), column("certificate_law", "", of_law),
          column("certificate_kept", plan.kept_chains > 0 ? "" : kNoneKept, of_kept),
          column("certificate_single", why_no_single, of_first)};
}

// It has no chains, so all that is about them or their KL is withheld.
void make_hold_out_columns(Curves& curves, const HoldOutTest& test) {
  for (Column& column : curves.columns) {
    if (column.name == "certificate" || column.name == "certificate_kept") {
      column = Column{column.name, ErrorBar::kNone}.given(kCertified, {{test.bound}});
    } else if (column.kind != kMeasured || column.name.starts_with("kl_") ||
               column.name.starts_with("certificate") || column.name.starts_with("gap_") ||
               column.name.starts_with("order_")) {
      column = Column{column.name, column.error_bar}.withheld("a hold-out runs no chains");
    }
  }
}

void make_conditional(Curves& curves) {
  for (Column& column : curves.columns) {
    const bool bounds_risk =
        column.name.starts_with("certificate") || column.name.starts_with("gap_bound");
    if (!bounds_risk || !column.is_given()) continue;
    column.note += (column.note.empty() ? "" : ", and ") + std::string(kIfGivenValuesSawNoRow);
    column.kind = kConditional;
  }
}

Curves curves_of(const Plan& plan, const Result& result, const Observations& seen) {
  Curves curves{plan.times, measured_columns(plan, seen)};
  const auto append = [&](const std::vector<Column>& more) {
    curves.columns.insert(curves.columns.end(), more.begin(), more.end());
  };
  append(kl_columns(plan, seen));
  append(seen.estimates);
  append({gap_column("gap_bound", plan, leading_kl(plan, curves)),
          gap_column("gap_untrained", plan, curves.column("kl_untrained"))});
  append(certificate_columns(plan, result, seen, curves.column("kl_infinity")));
  append(order_columns(plan, seen, curves.column("kl_sgld")));
  append(sampler_columns(plan, seen));
  append(chosen_columns(seen));
  return curves;
}

// A chain takes the same steps on both clocks, so groups of chains differ far less than their own
// errors suggest.
Column gap_difference(const Plan& plan, const Observations& poisson, const Observations& discrete) {
  const Column column{"gap_difference"};
  if (plan.data.split.test == 0) return column.withheld(kNoTestRows);
  Estimates values;
  for (std::size_t time = 0; time < plan.times.size(); ++time) {
    const auto difference = [&](const Tally& first, const Tally& second) {
      return estimate(second[time], Quantity::kGap).mean -
             estimate(first[time], Quantity::kGap).mean;
    };
    std::vector<double> by_group;
    by_group.reserve(poisson.groups.size());
    for (std::size_t group = 0; group < poisson.groups.size(); ++group) {
      by_group.push_back(difference(poisson.groups[group], discrete.groups[group]));
    }
    values.push_back({difference(poisson.all, discrete.all), estimate(by_group).standard_error});
  }
  return column.given(kMeasured, poisson.until_divergence(discrete.until_divergence(values)));
}

}  // namespace

DeltaShares delta_shares(const Plan& plan) {
  return delta_shares(plan, headline_delta(plan.settings, plan.model()));
}

DeltaShares delta_shares(const Plan& plan, double delta) {
  return spend_delta(delta, plan.times.size() * clocks_of(plan.settings).size(), 1,
                     {plan.step().prior_moves(), kl_infinity(plan).is_given()});
}

Result analyse(const Plan& plan, const Problem& problem, std::span<const Observations> clocks) {
  Result result{.delta = delta_shares(plan), .ledger_weight = largest_gain(problem.schedule)};
  for (const Observations& seen : clocks) {
    result.chain_steps += seen.all.back().steps;
    for (const TimeTally& tally : seen.all) {
      result.diverged = std::max(result.diverged, tally.diverged);
      result.first_diverged_step = std::min(result.first_diverged_step, tally.first_diverged_step);
    }
  }

  result.curves = curves_of(plan, result, clocks.front());
  if (plan.settings.hold_out) {
    result.hold_out = test_on_certified_rows(plan, clocks.front().samples.data());
    make_hold_out_columns(result.curves, *result.hold_out);
  }
  result.leading_kl = leading_kl(plan, result.curves).name;
  if (clocks.size() > 1) {
    for (Column& column : curves_of(plan, result, clocks.back()).columns) {
      column.name += "_discrete";
      result.curves.columns.push_back(std::move(column));
    }
    result.curves.columns.push_back(gap_difference(plan, clocks.front(), clocks.back()));
    result.curves.columns.push_back(gap_envelope(plan, problem));
  }
  if (const auto* external = problem.external();
      external != nullptr && external->description().has_given_values) {
    make_conditional(result.curves);
  }
  // Without a certificate there is nothing to choose by: the test rows must not choose.
  const Estimates& bounds = plan.settings.one_model ? clocks.front().chosen_by
                                                    : result.curves.column("certificate").values;
  result.best = bounds.empty()
                    ? std::max<std::size_t>(clocks.front().finite_times(), 1) - 1
                    : std::ranges::min_element(bounds, {}, &Estimate::mean) - bounds.begin();
  result.slack = slack_of(result);
  return result;
}

}  // namespace shoal
