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
Widths widths_for(const ModelDescriptor& model) {
  if (model.hidden_layers) return {{1.5, 4, 0.6}, {0.05, 0.3}};
  if (model.classifies()) return {{12, 36, 4}, {3, 0.6}};
  return {{1, 3, 0.3}, {0.05, 0.3}};
}

double training_share(const Settings& settings) {
  return 1 -
         settings.preparation.test_fraction.value_or(settings.test.data ? 0 : kDefaultTestFraction);
}

}  // namespace

double rounded(double value) { return std::stod(fmt::format("{:.2g}", value)); }

Settings base_settings(const Request& request, const RawTable& table) {
  Settings base = request.settings;
  std::vector<Finding> unheeded;  // the summary says which model it took
  // A file of test rows has no say.
  RawTable labels{.source = table.source, .is_idx = table.is_idx, .targets = table.targets};
  labels.columns.reading = table.columns.reading;
  labels.targets.resize(table.rows() - table.test_rows);
  const ModelDescriptor& model = choose_model(labels, base, unheeded);
  base.model = model.name;
  if (!request.settings.model && !base.loss_cap && model.least_squares &&
      has_few_whole_targets(labels))
    base.model = "softmax";
  if (request.scale_is_given || !base.preparation.filters.empty()) return base;
  Preparation& preparation = base.preparation;
  // Standardizing would magnify the pixels that are nearly always blank.
  preparation.standardize = preparation.compress_tails = !table.is_idx;
  if (table.is_idx) {
    preparation.divisor = 255;
    preparation.center = true;
  }
  return base;
}

std::vector<PriorFamily> prior_families(const Request& request, const Settings& base,
                                        std::size_t rows) {
  constexpr double kRowsForScaling = 1000;
  constexpr double kRowsForEachComponent = 3;
  const Widths widths = widths_for(model_named(base.model.value_or("linear"), base.custom));
  std::vector<PriorFamily> families;
  if (request.warm_start != true) {
    const auto count = static_cast<double>(rows);
    const double for_components =
        kRowsForEachComponent * static_cast<double>(base.preparation.components.value_or(0));
    const double enough = std::max(std::clamp(kRowsForScaling / count, 0.01, 0.1),
                                   std::min(for_components / count, kWarmShares[0]));
    families.push_back({request.prior_fraction.value_or(rounded(enough)), false, widths.cold});
  }
  if (request.warm_start == false) return families;
  for (const double share : kWarmShares) {
    families.push_back({request.prior_fraction.value_or(rounded(share * training_share(base))),
                        true, widths.warm});
    if (request.prior_fraction) break;
  }
  return families;
}

PriorFamily hold_out_family(const Request& request, const Settings& base) {
  Request warm{.warm_start = true};
  if (request.warm_start != false) warm.prior_fraction = request.prior_fraction;
  return prior_families(warm, base, 1).front();
}

Plan plan_family(Settings base, const PriorFamily& family, const RawTable& table, double budget) {
  // Longer training overfits a few rows, since it has no weight decay.
  constexpr double kPasses = 120;
  constexpr double kFewestSteps = 300;
  constexpr double kShareOfBudget = 0.06;
  base.preparation.prior_fraction = family.prior_fraction;
  base.warm.wanted = family.warm;
  Plan plan = make_plan(base, table);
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
  plan.settings.warm.eta = plan.warm->eta = rounded(stable_eta(plan));
  const double passes = kPasses * plan.data.split.prior / static_cast<double>(plan.warm->batch);
  Problem warm = plan.problem;
  warm.step = warm_step(*plan.warm);
  warm.batch = static_cast<std::uint32_t>(plan.warm->batch);
  const double affordable =
      kShareOfBudget * budget / step_cost(warm) / static_cast<double>(pack_chains(plan.problem));
  plan.settings.warm.steps = plan.warm->steps =
      static_cast<std::uint64_t>(rounded(std::max(std::min(passes, affordable), kFewestSteps)));
  return plan;
}

double typical_row_length(const Plan& plan) {
  const Matrix& matrix = *plan.problem.matrix;
  const std::size_t rows = plan.data.split.prior;
  double squares = 0;
  for (std::size_t row = 0; row < rows; ++row) squares += matrix.squared_length(row);
  return std::sqrt(squares > 0 ? squares / static_cast<double>(rows) : matrix.width);
}

double stable_eta(const Plan& plan) {
  const double curvature = std::pow(typical_row_length(plan), 2);
  // The cross-entropy bends at most a quarter as much as a square, and far less once it fits.
  if (plan.model().classifies()) return std::min(6 / curvature, 0.3);
  return (plan.model().least_squares ? 0.5 : 0.1) / curvature;
}

}  // namespace shoal::search
