#include "config/settings.hpp"

#include <algorithm>
#include <cmath>

#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {

const AlgorithmDescriptor& algorithm_named(std::string_view name) {
  if (const AlgorithmDescriptor* found = Algorithms::find(name)) return *found;
  throw InputError("there is no algorithm " + in_quotes(name), "`shoal run --help` lists them");
}

const ModelDescriptor& model_named(std::string_view name, const CustomModel* custom) {
  if (const ModelDescriptor* found = Models::find(name, custom)) return *found;
  throw InputError("the model is " + in_quotes(name) + ", which this program does not have",
                   "Use the program that made the run, or in Python give the same `model` again");
}

std::string_view program_name(const CustomModel* custom) {
  return custom == nullptr || custom->external != nullptr ? "shoal" : custom->descriptor.name;
}

std::vector<std::uint64_t> hidden_widths(const Settings& settings) {
  constexpr std::uint64_t kDefaultWidth = 32;
  return settings.hidden.empty() ? std::vector{kDefaultWidth} : settings.hidden;
}

StepSettings step_settings(const Settings& settings) {
  StepSettings step = settings.step;
  const bool scaled = settings.prior_by_fan_in ||
                      (settings.custom != nullptr && settings.custom->external != nullptr);
  if (scaled && !step.prior_std && !step.lambda && !step.box) step.prior_std = 1;
  if (!step.anneal && algorithm_named(step.algorithm).kind == StepKind::kKinetic) {
    const double last =
        settings.times.empty() ? settings.time.value_or(kDefaultRamp) : settings.times.back();
    step.anneal = static_cast<std::uint64_t>(std::max(std::ceil(last), 1.0));
  }
  return step;
}

std::uint64_t batch_rows(const Settings& settings) {
  const bool all = algorithm_named(settings.step.algorithm).samples_gibbs();
  return settings.batch.value_or(all ? kAllRows : kDefaultBatch);
}

std::optional<SyntheticLaw> synthetic_law(const Settings& settings) {
  if (settings.synthetic || settings.training.data || !settings.model) return settings.synthetic;
  // The embedded example may have nothing to show for the model.
  const auto* law = std::ranges::find(kSyntheticNames,
                                      model_named(*settings.model, settings.custom).synthetic_law);
  if (law == kSyntheticNames.end()) return std::nullopt;
  return static_cast<SyntheticLaw>(law - kSyntheticNames.begin());
}

const std::vector<double>& wasserstein_constants(const Settings& settings) {
  const Constants& constants = settings.constants;
  return constants.wasserstein.empty() ? constants.sgd : constants.wasserstein;
}

std::string option_name(Axis axis) {
  return (axis.is_direction ? "pc" : "") + std::to_string(axis.index + 1);
}

double own_delta(const Settings& settings) {
  return settings.delta * settings.delta_share.value_or(1) /
         static_cast<double>(settings.candidates);
}

std::vector<ClockKind> clocks_of(const Settings& settings) {
  if (settings.clock != ClockKind::kBoth) return {settings.clock};
  return {ClockKind::kPoisson, ClockKind::kDiscrete};
}

std::vector<double> reported_times(const Settings& settings) {
  if (!settings.times.empty()) return settings.times;
  const auto ramp = step_settings(settings).anneal;
  const double last = settings.time.value_or(ramp ? static_cast<double>(*ramp) : kDefaultTime);
  const std::uint64_t intervals = settings.points.value_or(kDefaultPoints) - 1;
  std::vector<double> times;
  for (std::uint64_t i = 0; i < intervals; ++i) {
    const double time = last * static_cast<double>(i) / static_cast<double>(intervals);
    times.push_back(settings.clock == ClockKind::kPoisson ? time : std::round(time));
  }
  times.push_back(last);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return times;
}

}  // namespace shoal
