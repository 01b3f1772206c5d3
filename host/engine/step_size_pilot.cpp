// Runs a short version of the walk again and again, and each time moves every step's size toward
// the acceptance rate at which such chains mix fastest.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "engine/pilot.hpp"
#include "shoal/algorithms/ramp.hpp"

namespace shoal {
namespace {

constexpr int kMostRounds = 16;
constexpr double kUsualRounds = 6;
constexpr double kShareOfRun = 0.2;
constexpr double kFewestSteps = 64;
constexpr double kMostSteps = 2048;
constexpr double kMeasuringWork = 500;  // of each step
constexpr double kMostRecordedWeights = 1 << 20;
constexpr double kSettled = 0.1;  // a round's mean change in the logarithm of the sizes

struct Tuning {
  double acceptance;
  double exponent;  // near the target, -ln(acceptance) grows about as the size to the inverse power
  double first_share;
};

// The rates and sizes that are best for many independent coordinates. Few allow a random walk more.
Tuning tuning_for(const Step& step, double dimension) {
  if (step.algorithm->uses_gradient) return {0.574, 0.6, 1 / std::cbrt(dimension)};
  return {0.234 + 0.2 / dimension, 1.2, 2 / dimension};
}

// A pilot's step stands for 2^shift of the run's, so that the pilot gets through a long ramp. Its
// chains then lag behind the run's, which makes the sizes a little too large.
struct PilotSize {
  std::uint64_t chains = 0;
  std::uint32_t steps = 0;
  std::uint32_t shift = 0;
};

PilotSize pilot_size(const Problem& problem, std::uint64_t chains) {
  const double time = problem.clock.mean_steps;
  // A pack of chains costs no more than one.
  const std::uint64_t fewest = problem.family() == Family::kScore ? 16 : 4;
  PilotSize size{.chains = std::clamp<std::uint64_t>(chains / 4, fewest, 32)};
  const double run_steps = static_cast<double>(chains) * time;
  const double chain_steps = std::clamp(kCheapWork / (problem.work_per_step() + kMeasuringWork),
                                        kShareOfRun * run_steps, run_steps);
  const double affordable = std::min({chain_steps / kUsualRounds / static_cast<double>(size.chains),
                                      kMostSteps, kMostRecordedWeights / problem.dimension});
  const double most = std::max(affordable, kFewestSteps);
  const double ramp = std::min(static_cast<double>(problem.step.anneal), time);
  size.shift = std::bit_width(static_cast<std::uint32_t>(ramp / (0.75 * most)));
  size.steps = static_cast<std::uint32_t>(std::min(most, time / (1U << size.shift) + 2));
  return size;
}

// Over a window that widens as the walk settles down.
double mean_about(const std::vector<double>& values, std::size_t centre) {
  const std::size_t reach = centre / 8;
  const auto window = std::span(values)
                          .subspan(centre - reach)
                          .first(std::min(2 * reach + 1, values.size() - (centre - reach)));
  return std::reduce(window.begin(), window.end()) / static_cast<double>(window.size());
}

// Without a ramp, chains start where the loss is steep. A step that suits them later would be
// rejected there for ever, and the mean acceptance would not show which chains are stuck.
void ease_in(std::vector<float>& sizes, const Step& step) {
  constexpr std::size_t kEasedSteps = 40;
  if (!step.algorithm->uses_gradient || step.anneal > kEasedSteps) return;
  const std::size_t eased = std::min(kEasedSteps, sizes.size() - 1);
  for (std::size_t k = 0; k < eased; ++k) {
    const double share = std::pow(static_cast<double>(k + 1) / static_cast<double>(eased + 1), 2);
    const double most = std::max(smallest_step_size(step), share * sizes[eased]);
    sizes[k] = std::min(sizes[k], static_cast<float>(most));
  }
}

}  // namespace

Problem with_tuned_step_sizes(const Engine& engine, const Problem& problem, std::uint64_t chains,
                              const Progress& progress) {
  const Step& step = problem.step;
  const PilotSize size = pilot_size(problem, chains);
  Problem pilot = problem;
  pilot.step.ramp_shift = size.shift;
  const Ramp ramp = Ramp::of(pilot.step);
  std::vector<double> steps(size.steps);
  std::iota(steps.begin(), steps.end(), 1.0);
  pilot.clock = make_clock(ClockKind::kDiscrete, steps);
  pilot.batch = pilot.score_rows = 1;  // which only the measuring reads

  const Tuning tuning = tuning_for(step, problem.dimension);
  const double variance = std::pow(step.box > 0 ? step.box : step.prior_std, 2);
  const auto allowed = [&](double h) {
    return static_cast<float>(std::max(smallest_step_size(step), std::min(h, 3 * variance)));
  };
  auto& sizes = pilot.step_sizes.entries;
  sizes.clear();
  for (std::uint32_t k = 0; k < size.steps; ++k) {
    // As if the loss had a curvature of 1.
    sizes.push_back(allowed(tuning.first_share / (1 / variance + ramp.beta_after(k))));
  }

  ease_in(sizes, step);

  for (std::uint64_t round = 0; round < kMostRounds; ++round) {
    const Tally tally =
        simulate(engine, pilot, {kFirstPilotChain + round * size.chains, size.chains}, progress);
    std::vector<double> rates;
    for (const TimeTally& at : tally) rates.push_back(estimate(at, Quantity::kStatistic).mean);
    // Later rounds move less, so that they cannot swing for ever.
    const double exponent = tuning.exponent * std::min(1.0, 4 / static_cast<double>(round + 1));
    const std::vector<float> before = sizes;
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      const double rate = std::clamp(mean_about(rates, k), 1e-9, 0.95);
      sizes[k] =
          allowed(sizes[k] * std::pow(std::log(tuning.acceptance) / std::log(rate), exponent));
    }
    ease_in(sizes, step);
    double change = 0;
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      change += std::abs(std::log(sizes[k] / before[k])) / static_cast<double>(sizes.size());
    }
    if (change < kSettled) break;
  }
  Problem tuned = problem;
  tuned.step_sizes = {sizes, size.shift};
  return tuned;
}

}  // namespace shoal
