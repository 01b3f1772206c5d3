#include "search/shapes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <string>

#include "plan/model_plan.hpp"
#include "shoal/external_model.hpp"

namespace shoal::search {
namespace {

constexpr std::uint64_t kBins = 8;

double adam_eta(const Plan& plan) {
  const ExternalModel* external = plan.problem.external();
  if (external == nullptr) return plan.model().convex ? 0.02 : 0.005;
  // Its steps are in units of its own deviations, and a narrow prior asks for small ones.
  const std::vector<float>& widths = external->description().prior_std;
  const double mean =
      std::reduce(widths.begin(), widths.end(), 0.0) / static_cast<double>(widths.size());
  return rounded(std::min(0.01 / mean, 0.1));
}

}  // namespace

double training_share(const Settings& settings) {
  return 1 -
         settings.preparation.test_fraction.value_or(settings.test.data ? 0 : kDefaultTestFraction);
}

double rounded(double value) { return std::stod(fmt::format("{:.2g}", value)); }

Settings base_settings(const Request& request, const RawTable& table) {
  Settings base = request.settings;
  // Histograms, and several kept models, are of use only for a claim about many chains.
  base.all_chains = base.all_chains || base.keep.value_or(1) != 1 ||
                    !base.densities.marginals.empty() || !base.densities.pairs.empty();
  base.model_card = !base.all_chains;
  std::vector<Finding> unheeded;  // the summary says which model it took
  // A file of test rows has no say.
  RawTable labels{.source = table.source, .is_idx = table.is_idx, .targets = table.targets};
  labels.columns.reading = table.columns.reading;
  labels.targets.resize(table.rows() - table.test_rows);
  Settings unweighed = base;  // since the target may yet be taken for classes
  unweighed.balanced = false;
  const ModelDescriptor& model = choose_model(labels, unweighed, unheeded);
  base.model = model.name;
  if (!request.settings.model && !base.task && !model.is_custom() && !base.loss_cap &&
      !base.tolerance && model.least_squares && has_few_whole_targets(labels))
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

std::optional<Settings> shaped(Settings base, const Shape& shape, const Request& request,
                               const RawTable& table) {
  const Settings& asked = request.settings;
  if (shape.binned) {
    const Preparation& preparation = base.preparation;
    if (base.all_chains || preparation.bins || table.is_idx || base.columns.plain_inputs ||
        !preparation.filters.empty() || preparation.components)
      return std::nullopt;
    base.preparation.bins = kBins;
  }
  if (shape.hidden.empty()) return base;
  const ModelDescriptor& model = model_named(base.model.value_or(""), base.custom);
  const bool has_network = !model.is_custom() && model.answer != Answer::kMagnitude;
  if (base.all_chains || asked.model || !asked.hidden.empty() || !has_network) return std::nullopt;
  base.model = model.classifies() ? "mlp" : "mlp-regression";
  base.hidden = shape.hidden;
  return base;
}

bool suits_bins(const Plan& plain) {
  constexpr double kMostNumbers = 256;
  constexpr double kMostValues = 1e8;  // 400 MB
  constexpr double kMostOfBudget = 0.05;
  const auto numbers = static_cast<double>(
      std::ranges::count(plain.data.inputs, Input::Kind::kNumber, &Input::kind));
  const double rows = plain.data.split.prior / plain.settings.preparation.prior_fraction;
  const double values = numbers * kBins * rows;
  return numbers > 0 && numbers <= kMostNumbers && plain.data.sparse_values == 0 &&
         values <= kMostValues &&
         values * kCostOfPreparing <= kMostOfBudget * plain.settings.budget * kBudgetCores;
}

WarmSettings adam_for(const Plan& plan, double rows, double memory) {
  constexpr double kPasses = 128;
  constexpr double kFastestDecay = 0.1;
  const auto batch =
      std::clamp<std::uint64_t>(std::bit_floor(static_cast<std::uint64_t>(rows) / 128), 64, 256);
  const double steps_in_pass = rows / static_cast<double>(batch);
  const double eta = adam_eta(plan);
  return {
      .wanted = true,
      .eta = eta,
      .batch = batch,
      .steps = static_cast<std::uint64_t>(rounded(std::clamp(kPasses * steps_in_pass, 400.0, 4e4))),
      .optimizer = Optimizer::kAdam,
      .lambda = rounded(std::min(1 / (memory * steps_in_pass), kFastestDecay) / eta)};
}

}  // namespace shoal::search
