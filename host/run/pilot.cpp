#include "run/pilot.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <variant>
#include <vector>

#include "bounds/gaussian_kl.hpp"
#include "stats/clock_table.hpp"
#include "stats/estimate.hpp"

namespace shoal {
namespace {

constexpr std::uint64_t kFewestChains = 64;
constexpr std::uint64_t kMostChains = 2048;
constexpr std::uint64_t kMainChainsPerPilotChain = 128;
constexpr std::uint32_t kMostEntries = 1U << 16U;
// After this many relaxation times, 1 / gamma, the theorem's gain is as good as any.
constexpr double kRelaxationTimes = 10;

// L_k = E |b_k|^2 / 2, measured at some steps and interpolated between them.
struct StepKlCurve {
  std::vector<double> steps;
  std::vector<double> values;

  [[nodiscard]] double at(double step) const {
    const std::size_t after = std::ranges::upper_bound(steps, step) - steps.begin();
    if (after == steps.size()) return values.back();
    return std::lerp(values[after - 1], values[after],
                     (step - steps[after - 1]) / (steps[after] - steps[after - 1]));
  }
};

// Every step at first, where gradients change fastest, and then ever fewer.
std::vector<double> steps_to_measure(double horizon, int count) {
  std::vector<double> steps{0};
  for (int i = 1; i < count && steps.back() < horizon; ++i) {
    const double geometric = std::round(std::pow(horizon, i / (count - 1.0)));
    steps.push_back(std::max(steps.back() + 1, geometric));
  }
  return steps;
}

StepKlCurve measure_step_kl(const Backend& backend, Problem problem, const Sgld& sgld,
                            double horizon, std::uint64_t chains, const Progress& progress) {
  // A wide model's pilot should not need more memory than its run.
  const int count = problem.dimension() <= 4096 ? 48 : 12;
  StepKlCurve curve{.steps = steps_to_measure(horizon, count)};
  problem.clock = make_clock(ClockKind::kDiscrete, curve.steps);
  problem.score_rows = 1;
  for (const TimeTally& tally : simulate(backend, problem, {kFirstPilotChain, chains}, progress)) {
    curve.values.push_back(estimate(tally, Quantity::kGradSq).mean * sgld.step_kl_per_grad_sq());
  }
  return curve;
}

ScheduleTable greedy_schedule(const Sgld& sgld, const StepKlCurve& curve, std::uint32_t horizon) {
  ScheduleTable schedule{
      .entries = {}, .shift = static_cast<std::uint32_t>(std::bit_width(horizon / kMostEntries))};
  const std::uint32_t span = 1U << schedule.shift;
  double kl = sgld.start_kl;
  for (std::uint32_t step = 0; step < horizon; step += span) {
    const double step_kl = curve.at(step + (span - 1) / 2.0);
    if (!std::isfinite(step_kl)) break;
    const auto weights = nelson_weights(sgld.gamma, best_gain(sgld.gamma, kl, step_kl));
    schedule.entries.push_back(weights);
    for (std::uint32_t i = 0; i < span; ++i) kl += weights.gain * step_kl - weights.decay * kl;
  }
  schedule.entries.push_back(sgld.theorem_weights);
  return schedule;
}

}  // namespace

ScheduleTable run_pilot(const Backend& backend, const Problem& problem, std::uint64_t chains,
                        const Progress& progress) {
  const Sgld& sgld = std::get<Sgld>(problem.algorithm);
  const double time = problem.clock.mean_steps;
  const double horizon =
      std::ceil(std::min(time + 5 * std::sqrt(time) + 5, kRelaxationTimes / sgld.gamma));
  const std::uint64_t pilot_chains =
      std::clamp(chains / kMainChainsPerPilotChain, kFewestChains, kMostChains);
  // Few chains get past the mean time, and the last value serves for those that do.
  const StepKlCurve curve = measure_step_kl(
      backend, problem, sgld, std::min(horizon, std::ceil(time) + 5), pilot_chains, progress);
  return greedy_schedule(sgld, curve, static_cast<std::uint32_t>(horizon));
}

double largest_gain(const ScheduleTable& schedule) {
  return std::ranges::max(schedule.entries, {}, &LedgerWeights::gain).gain;
}

}  // namespace shoal
