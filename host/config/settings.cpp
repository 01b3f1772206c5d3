#include "config/settings.hpp"

#include <algorithm>
#include <cmath>

namespace shoal {

std::string_view model_name(ModelKind kind, const Settings& settings) {
  return kind == ModelKind::kCustom ? settings.custom->name : name_in(kModelNames, kind);
}

std::vector<std::uint64_t> hidden_widths(const Settings& settings) {
  constexpr std::uint64_t kDefaultWidth = 32;
  return settings.hidden.empty() ? std::vector{kDefaultWidth} : settings.hidden;
}

StepSettings step_settings(const Settings& settings) {
  StepSettings step = settings.step;
  if (settings.prior_by_fan_in && !step.prior_std && !step.lambda && !step.box) step.prior_std = 1;
  return step;
}

std::uint64_t batch_rows(const Settings& settings) {
  return settings.batch.value_or(is_metropolis(settings.step.algorithm) ? kAllRows : kDefaultBatch);
}

std::optional<SyntheticLaw> synthetic_law(const Settings& settings) {
  // The embedded example has no wells to show.
  const bool implied =
      settings.model == ModelKind::kDoubleWell && !settings.training.data && !settings.synthetic;
  return implied ? SyntheticLaw::kDoubleWell : settings.synthetic;
}

const std::vector<double>& wasserstein_constants(const Settings& settings) {
  const Constants& constants = settings.constants;
  return constants.wasserstein.empty() ? constants.sgd : constants.wasserstein;
}

std::vector<ClockKind> clocks_of(const Settings& settings) {
  if (settings.clock != ClockKind::kBoth) return {settings.clock};
  return {ClockKind::kPoisson, ClockKind::kDiscrete};
}

std::vector<double> reported_times(const Settings& settings) {
  if (!settings.times.empty()) return settings.times;
  const double last = settings.time.value_or(
      settings.step.anneal ? static_cast<double>(*settings.step.anneal) : kDefaultTime);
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
