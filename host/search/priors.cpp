#include "search/priors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "engine/warm_start.hpp"
#include "plan/model_plan.hpp"
#include "search/cost.hpp"
#include "shoal/errors.hpp"

namespace shoal::search {
namespace {

constexpr std::array kWarmShares{0.5, 0.3};

struct Widths {
  std::vector<double> cold;
  std::vector<double> warm;
};

// A linear classifier's error ignores the scale of its weights, so it can afford a wide prior.
Widths widths_for(const ModelDescriptor& model, bool is_small_network) {
  if (model.is_custom() && model.answer != Answer::kCustom) return {{1, 3, 0.3}, {0.05, 0.3}};
  if (is_small_network) return {{4, 1.5}, {0.05}};
  if (model.hidden_layers) return {{1.5, 4, 0.6}, {0.05, 0.3}};
  if (model.classifies()) return {{12, 36, 4}, {3, 0.6}};
  return {{1, 3, 0.3}, {0.05, 0.3}};
}

}  // namespace

std::vector<PriorFamily> prior_families(const Request& request, const Settings& base,
                                        const RawTable& table) {
  constexpr double kRowsForScaling = 1000;
  constexpr double kRowsForEachComponent = 3;
  const auto draws = static_cast<double>(std::min<std::uint64_t>(
      base.preparation.rows.value_or(table.rows()), table.training_draws()));
  std::vector<PriorFamily> families;
  const auto add = [&](const Shape& shape, double share, bool warm, std::size_t most_widths) {
    auto settings = shaped(base, shape, request, table);
    if (!settings || request.warm_start == !warm) return;
    settings->preparation.prior_fraction = request.prior_fraction.value_or(rounded(share));
    settings->warm.wanted = warm;
    const Widths widths =
        widths_for(model_named(settings->model.value_or(""), base.custom), !shape.hidden.empty());
    std::vector<double> own = warm ? widths.warm : widths.cold;
    own.resize(std::min(own.size(), most_widths));
    families.push_back({*std::move(settings), std::move(own)});
  };
  const double for_components =
      kRowsForEachComponent * static_cast<double>(base.preparation.components.value_or(0));
  const double cold = std::max(std::clamp(kRowsForScaling / draws, 0.01, 0.1),
                               std::min(for_components / draws, kWarmShares[0]));
  add({}, cold, false, 3);
  for (const double share : kWarmShares) {
    add({}, share * training_share(base), true, 2);
    if (request.prior_fraction) break;
  }
  add({.binned = true}, cold, false, 2);
  add({{16}}, cold, false, 2);
  add({{16}, true}, cold, false, 2);
  add({{32}, true}, kWarmShares[0] * training_share(base), true, 1);
  return families;
}

PriorFamily baseline_family(const Request& request, Settings base) {
  base.warm.wanted = true;
  base.preparation.prior_fraction = rounded(kWarmShares[0] * training_share(base));
  if (request.warm_start != false && request.prior_fraction) {
    base.preparation.prior_fraction = *request.prior_fraction;
  }
  return {base};
}

Plan plan_family(const PriorFamily& family, const RawTable& table, double budget) {
  // Longer training overfits a few rows, since it has no weight decay.
  constexpr double kPasses = 120;
  constexpr double kFewestSteps = 300;
  constexpr double kWarmStartsShare = 0.06;
  Plan plan = make_plan(family.settings, table);
  // Steps and widths go as its inverse square, and must stay within the options' ranges.
  constexpr double kLongestRow = 1e4;
  if (const double length = typical_row_length(plan);
      length > kLongestRow || length < 1 / kLongestRow) {
    throw InputError(fmt::format("{}: as scaled, its rows have a length of about {:.2g}, which is "
                                 "too far from 1 to search on",
                                 table.source, length),
                     "Leave --scale out, or give it a divisor of about that size");
  }
  if (!plan.warm) return plan;
  WarmSettings& chosen = plan.settings.warm;
  chosen.eta = rounded(stable_eta(plan));
  if ((plan.model().hidden_layers && !family.settings.all_chains) ||
      plan.problem.external() != nullptr) {
    chosen = adam_for(plan, plan.data.split.prior, kUsualMemory);
  }
  plan.warm = resolve_warm_start(plan.settings, plan.data.split.prior);
  const double passes = kPasses * plan.data.split.prior / static_cast<double>(plan.warm->batch);
  Problem warm = plan.problem;
  warm.step = warm_step(*plan.warm);
  warm.batch = static_cast<std::uint32_t>(plan.warm->batch);
  const double affordable = kWarmStartsShare * budget / lone_step_cost(warm);
  chosen.steps = plan.warm->steps =
      static_cast<std::uint64_t>(rounded(std::max(std::min(passes, affordable), kFewestSteps)));
  return plan;
}

double stable_eta(const Plan& plan) {
  const double curvature = std::pow(typical_row_length(plan), 2);
  // The cross-entropy bends at most a quarter as much as a square, and far less once it fits.
  if (plan.model().classifies()) return std::min(6 / curvature, 0.3);
  return (plan.model().least_squares ? 0.5 : 0.1) / curvature;
}

}  // namespace shoal::search
