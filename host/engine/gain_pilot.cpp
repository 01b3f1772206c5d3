// The pilot has chains of its own: gains chosen from the main run's means would bias kl_sharp
// downward.
#include "engine/pilot.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "bounds/gaussian_kl.hpp"
#include "stats/clock_table.hpp"
#include "stats/estimate.hpp"

namespace shoal {
namespace {

// A larger model makes do with fewer, since its gradient's norm varies less.
constexpr double kFewestCheapChains = 64;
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

// From the i-th of the steps to the next, by what kl_sharp has summed.
double mean_step_kl(const Tally& tally, const std::vector<double>& steps, std::size_t i) {
  const auto summed = [&](std::size_t at) {
    return estimate(tally[at], Quantity::kStatistic).mean;
  };
  return (summed(i + 1) - summed(i)) / (steps[i + 1] - steps[i]);
}

// With the pilot's unit gains, kl_sharp sums the four-batch form over the steps. If that is clearly
// the smaller, the curve becomes what the mixture ledger will see, and the answer is true.
bool adopt_four_batches(std::uint32_t batches, double start_kl, const Tally& tally,
                        StepKlCurve& curve) {
  constexpr double kStandardErrors = 3;
  StepKlCurve mixed = curve;
  double plain = start_kl;
  for (std::size_t i = 0; i + 1 < curve.steps.size(); ++i) {
    const double steps = curve.steps[i + 1] - curve.steps[i];
    plain += steps * curve.at(curve.steps[i] + (steps - 1) / 2);
    const double four = mean_step_kl(tally, curve.steps, i);
    const double signal = std::fmin(std::fmax(four, 0), curve.values[i]);
    mixed.values[i] = mixed.values[i + 1] = signal + (curve.values[i] - signal) / batches;
  }
  const Estimate total = estimate(tally.back(), Quantity::kStatistic);
  const bool smaller = total.mean + kStandardErrors * total.standard_error < plain;
  if (smaller) curve = mixed;
  return smaller;
}

// `gamma_over(first, last)` is the least gamma of those steps, which is the safe one for all.
template <class Gamma>
LedgerSchedule greedy_schedule(const Gamma& gamma_over, double kl, const StepKlCurve& curve,
                               std::uint32_t horizon) {
  LedgerSchedule schedule{
      .entries = {}, .shift = static_cast<std::uint32_t>(std::bit_width(horizon / kMostEntries))};
  const std::uint32_t span = 1U << schedule.shift;
  std::uint32_t step = 0;
  for (; step < horizon; step += span) {
    const double step_kl = curve.at(step + (span - 1) / 2.0);
    if (!std::isfinite(step_kl)) break;
    const double gamma = gamma_over(step, step + span - 1);
    const auto weights = nelson_weights(gamma, best_gain(gamma, kl, step_kl));
    schedule.entries.push_back(weights);
    for (std::uint32_t i = 0; i < span; ++i) kl += weights.gain * step_kl - weights.decay * kl;
  }
  const double gamma = gamma_over(step, kNever);
  schedule.entries.push_back(nelson_weights(gamma, theorem_gain(gamma)));
  return schedule;
}

}  // namespace

std::uint64_t pilot_chains(const Problem& problem, std::uint64_t chains) {
  const double some = std::clamp(static_cast<double>(chains) / 16, 1.0, 8.0);
  const double cheap = std::clamp(kCheapWork / problem.work_per_chain(), some, kFewestCheapChains);
  return std::clamp(chains / kMainChainsPerPilotChain, static_cast<std::uint64_t>(cheap),
                    kMostChains);
}

Problem with_tuned_gains(const Engine& engine, const Problem& problem, std::uint64_t chains,
                         const Progress& progress) {
  const NoisyStep sgld = NoisyStep::of(problem.step);
  const double time = problem.clock.mean_steps;
  const double horizon =
      std::ceil(std::min(time + 5 * std::sqrt(time) + 5, kRelaxationTimes / sgld.gamma));
  // A wide model's pilot should not need more memory than its run.
  const int count =
      problem.dimension <= 65536 ? 48 : static_cast<int>(std::clamp(problem.times(), 4U, 24U));
  // Few chains get past the mean time, and the last value serves for those that do.
  StepKlCurve curve{.steps = steps_to_measure(std::min(horizon, std::ceil(time) + 5), count)};

  Problem pilot = problem;
  pilot.clock = make_clock(ClockKind::kDiscrete, curve.steps);
  pilot.schedule = {};
  pilot.score_rows = 1;
  const bool has_four = pilot.step.estimates_from_four =
      pilot.step.is_plain() && pilot.step.batches >= kBatchesForEstimates;
  const Tally tally =
      simulate(engine, pilot, {kFirstPilotChain, pilot_chains(pilot, chains)}, progress);
  for (const TimeTally& at : tally) {
    curve.values.push_back(estimate(at, Quantity::kGradSq).mean * sgld.step_kl_per_grad_sq());
  }

  // An optimizer's drift is no multiple of the gradient, but with unit gains kl_sharp sums it.
  for (std::size_t i = 0; !problem.step.is_plain() && i + 1 < tally.size(); ++i) {
    curve.values[i] = curve.values[i + 1] = mean_step_kl(tally, curve.steps, i);
  }

  Problem tuned = problem;
  tuned.step.estimates_from_four =
      has_four && adopt_four_batches(pilot.step.batches, problem.initial.kl, tally, curve);
  const MovingPrior prior{sgld.gamma, sgld.sigma, problem.initial.width};
  const auto gamma_over = [&](double first, double last) -> double {
    if (!problem.step.prior_moves()) return sgld.gamma;
    return std::min(prior.gamma_after(first), prior.gamma_after(last));
  };
  tuned.schedule =
      greedy_schedule(gamma_over, problem.initial.kl, curve, static_cast<std::uint32_t>(horizon));
  return tuned;
}

double largest_gain(const LedgerSchedule& schedule) {
  return std::ranges::max(schedule.entries, {}, &LedgerWeights::gain).gain;
}

}  // namespace shoal
