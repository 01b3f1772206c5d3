#include "analysis/one_model_claims.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "analysis/columns.hpp"
#include "analysis/row_risks.hpp"
#include "bounds/hold_out.hpp"
#include "plan/model_plan.hpp"

namespace shoal {
namespace {

double card_share(const Settings& settings, const ModelDescriptor& model) {
  const bool has_more_to_say =
      model.classifies() || (model.answer == Answer::kQuantity && !settings.tolerance);
  if (!settings.model_card || !has_more_to_say) return 0;
  return settings.balanced ? 0.5 : 0.1;
}

// By the plan's rows, of which only the certified ones are filled in.
std::vector<double> certified_risks(const Plan& plan, const ModelChoice& model,
                                    const float* weights) {
  constexpr std::uint32_t kRowsAtOnce = 4096;
  const std::uint32_t end = plan.data.split.training_rows().count;
  std::vector<double> risks(plan.data.split.prior);
  for (std::uint32_t first = plan.data.split.prior; first < end; first += kRowsAtOnce) {
    std::vector<std::uint32_t> rows(std::min(kRowsAtOnce, end - first));
    std::iota(rows.begin(), rows.end(), first);
    Problem part = on_rows(plan.problem, rows);
    part.model = model;
    const std::vector<double> own = row_risks(part, weights, plan.settings.device);
    risks.insert(risks.end(), own.begin(), own.end());
  }
  return risks;
}

// For each of `kinds` of rows, the mean over the certified draws that have such a row of their mean
// risk on those rows. If `counted`, each draw gives only its first such row, which is a random one:
// that keeps the expectation, and makes the sum a binomial count.
std::vector<Sampled> by_kind(const Dataset& data, std::span<const double> risks, bool counted,
                             std::size_t kinds) {
  std::vector<Sampled> all(kinds, {.binary = counted});
  data.draws.certified_rows().for_each([&](std::uint32_t draw) {
    std::map<std::size_t, Sampled> own;
    data.rows_of(draw).for_each([&](std::uint32_t row) {
      Sampled& rows = own[kinds == 1 ? 0 : data.class_of(row)];
      if (!counted || rows.draws == 0) rows.add(risks[row]);
    });
    for (const auto& [kind, rows] : own) {
      all[kind].mean += rows.mean;
      ++all[kind].draws;
    }
  });
  for (Sampled& one : all) one.mean /= std::max(one.draws, 1.0);
  return all;
}

// Whether one row says about as much as its whole draw: the groups are copies, or most prior draws
// are single rows. Those are sorted by size.
bool one_row_will_do(const Dataset& data) {
  return !data.columns.grouping.column || data.rows_of(data.draws.prior / 2).count == 1;
}

// The distance within which the centre has four prior rows in five, as a round number.
double usual_miss(const Plan& plan, std::span<const float> centre) {
  constexpr double kShare = 0.8;
  const auto rows = plan.data.rows_standing_for(plan.data.draws.part(0));
  if (rows.empty()) return 0;
  const Problem prior = on_rows(plan.problem, rows);
  std::vector<float> misses =
      centre.empty() ? std::vector<float>(rows.size()) : model_outputs(prior, centre.data());
  for (std::size_t i = 0; i < rows.size(); ++i)
    misses[i] = std::abs(misses[i] - prior.matrix->targets[i]);
  const auto usual = misses.begin() + std::lround(kShare * static_cast<double>(rows.size() - 1));
  std::ranges::nth_element(misses, usual);
  const double miss = *usual * plan.data.target_scaling.divisor;
  const bool begins_with_one = fmt::format("{:e}", miss).starts_with('1');
  return std::strtod(fmt::format("{:.{}g}", miss, begins_with_one ? 2 : 1).c_str(), nullptr);
}

double risk_of_zero_weights(const Plan& plan, const ModelChoice& model) {
  const std::vector<float> zeros(plan.problem.dimension);
  return by_kind(plan.data, certified_risks(plan, model, zeros.data()), false, 1).front().mean;
}

}  // namespace

double headline_delta(const Settings& settings, const ModelDescriptor& model) {
  return own_delta(settings) * (1 - card_share(settings, model));
}

HoldOutTest test_on_certified_rows(const Plan& plan, const float* weights) {
  const auto risks = certified_risks(plan, plan.problem.model, weights);
  const bool counted =
      risk_of(plan.model(), plan.settings).is_share_of_rows() && one_row_will_do(plan.data);
  const Sampled sampled = by_kind(plan.data, risks, counted, 1).front();
  const double delta = headline_delta(plan.settings, plan.model());
  return {sampled, delta, hold_out_bound(sampled, delta)};
}

double mean_class_bound(const Plan& plan, const float* weights, double ledger,
                        double ledger_weight) {
  const auto classes = static_cast<double>(plan.data.classes.size());
  const auto risks = certified_risks(plan, plan.problem.model, weights);
  double sum = 0;
  for (const Sampled& own : by_kind(plan.data, risks, false, plan.data.classes.size())) {
    if (own.draws == 0) continue;
    sum +=
        certificate_of_part(plan, ledger, ledger_weight, own, own_delta(plan.settings) / classes);
  }
  return sum / classes;
}

BlindGuess blind_guess(const Plan& plan) {
  const Dataset& data = plan.data;
  if (data.classes.empty()) return {.risk = risk_of_zero_weights(plan, plan.problem.model)};
  const ClassShare commonest = data.commonest_class(data.draws.certified_rows());
  return {commonest.label, 1 - commonest.share};
}

ModelCard model_card(const Plan& plan, const Result& result, std::span<const float> centre) {
  const Dataset& data = plan.data;
  const Settings& settings = plan.settings;
  ModelCard card{.guess = blind_guess(plan)};
  if (settings.tolerance) {
    card.misses = {*settings.tolerance, result.at_best("certificate"), card.guess.risk};
  }
  const double share = card_share(settings, plan.model());
  if (share == 0) return card;

  const float* weights = &result.samples[result.best * plan.problem.dimension];
  const bool counted = settings.hold_out && one_row_will_do(data);
  const std::size_t claims = std::max<std::size_t>(data.classes.size(), 1);
  card.delta_each = own_delta(settings) * share / static_cast<double>(claims);
  const auto bound = [&](const Sampled& sampled) {
    if (settings.hold_out || sampled.draws == 0) return hold_out_bound(sampled, card.delta_each);
    return certificate_of_part(plan, result.at_best("chosen_ledger"), result.ledger_weight, sampled,
                               card.delta_each);
  };
  if (plan.model().classifies()) {
    const auto risks = certified_risks(plan, plan.problem.model, weights);
    for (const Sampled& own : by_kind(data, risks, counted, claims)) {
      card.classes.push_back({data.classes[card.classes.size()], own, bound(own)});
    }
  } else if (const double tolerance = usual_miss(plan, centre); std::isnormal(tolerance)) {
    ModelChoice model = plan.problem.model;
    count_misses(model, tolerance, data);
    card.misses = {tolerance,
                   bound(by_kind(data, certified_risks(plan, model, weights), counted, 1).front()),
                   risk_of_zero_weights(plan, model)};
  }
  return card;
}

}  // namespace shoal
