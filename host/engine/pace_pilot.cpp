// Sets the steps of a chain with momentum (docs/methods/momentum.md). Chains that size their own
// steps give the shape along the ramp. Fresh ones then show what pace the heat allows, and which
// friction wastes least.
//
// A chain sizes its steps by the squared difference of two kicks in a row, which grows as h^4 with
// the curvature, and also with a ReLU's kinks and a batch's noise. The heat is the work less beta
// times the fall of the loss, summed over the steps. With batches it is a quarter of the squared
// differences between kicks, which their noise dominates.
#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "engine/pilot.hpp"
#include "stats/estimate.hpp"

namespace shoal {
namespace {

constexpr std::uint64_t kMostChecks = 6;

// The run, with its ramp made `squeeze` times shorter.
struct ShortRun {
  Problem problem;
  std::uint64_t chains = 0;
  double steps = 0;
  double squeeze = 1;
};

ShortRun short_run(const Problem& problem, std::uint64_t chains) {
  constexpr double kShareForEachRound = 0.06;
  constexpr double kShortest = 200;
  constexpr double kLongest = 4000;
  const double time = std::max(std::ceil(problem.clock.mean_steps), 1.0);
  // A pack of chains costs no more than one, and one network's stiffness is not another's.
  const std::uint64_t fewest = problem.family() == Family::kScore ? 8 : 2;
  ShortRun run{problem, std::clamp<std::uint64_t>(chains / 10, fewest, 64)};
  const double chain_steps =
      kShareForEachRound * static_cast<double>(std::max(chains, fewest)) * time;
  const double affordable = std::floor(chain_steps / static_cast<double>(run.chains));
  run.steps = std::min(time, std::clamp(affordable, kShortest, kLongest));
  run.squeeze = time / run.steps;
  Step& step = run.problem.step;
  step.anneal =
      static_cast<std::uint64_t>(std::ceil(static_cast<double>(step.anneal) / run.squeeze));
  if (std::isnan(step.friction)) step.friction = usual_friction(problem.step);
  step.friction *= std::sqrt(run.squeeze);
  run.problem.score_rows = 1;
  return run;
}

// The logarithm of the step's size, at some shares of the run.
struct SizeCurve {
  std::vector<double> shares;
  std::vector<double> logs;

  [[nodiscard]] double at(double share) const {
    const std::size_t after = std::ranges::upper_bound(shares, share) - shares.begin();
    if (after == shares.size()) return std::exp(logs.back());
    return std::exp(std::lerp(logs[after - 1], logs[after],
                              (share - shares[after - 1]) / (shares[after] - shares[after - 1])));
  }

  [[nodiscard]] ScheduleTable<float> table(double steps, double pace, double smallest) const {
    constexpr double kMostSizes = 512;
    const auto shift =
        static_cast<std::uint32_t>(std::bit_width(static_cast<std::uint64_t>(steps / kMostSizes)));
    ScheduleTable<float> sizes{.entries = {}, .shift = shift};
    for (std::uint64_t step = 0; static_cast<double>(step) <= steps; step += 1U << shift) {
      const double size = std::min(at(static_cast<double>(step) / steps),
                                   at(static_cast<double>(step + (1U << shift)) / steps));
      sizes.entries.push_back(static_cast<float>(std::max(pace * size, smallest)));
    }
    return sizes;
  }
};

SizeCurve own_sizes(const Engine& engine, ShortRun run, const Progress& progress) {
  constexpr int kPoints = 24;
  // In one dimension that makes a step about a tenth of a period. Many stiff directions share it.
  const double dimension = run.problem.dimension;
  Step& step = run.problem.step;
  step.sought_kick_change = std::min(0.1 * dimension, 3.0);
  // As if the loss were steep, since a size that is too small soon grows.
  const double stiffness = Ramp::of(step).beta_after(0) * std::pow(step.prior_std, 2) * dimension;
  const double first = Underdamped::kLongestStep / std::sqrt(1 + 16 * stiffness);
  run.problem.step_sizes = {{static_cast<float>(first)}};
  std::vector<double> steps;
  for (int i = 1; i <= kPoints; ++i) {
    steps.push_back(std::ceil(run.steps * std::pow(1.0 * i / kPoints, 1.5)));
  }
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  run.problem.clock = make_clock(ClockKind::kDiscrete, steps);
  const Tally tally = simulate(engine, run.problem, {kFirstPilotChain, run.chains}, progress);

  SizeCurve curve{{0}, {std::log(first)}};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const double size = estimate(tally[i], Quantity::kStatistic).mean;
    curve.shares.push_back(steps[i] / run.steps);
    curve.logs.push_back(tally[i].diverged == 0 && size > 0 ? std::log(size) : curve.logs.back());
  }
  // A size that stands above its neighbours is luck.
  const std::vector<double> seen = curve.logs;
  for (std::size_t i = 1; i < seen.size(); ++i) {
    const double next = seen[std::min(i + 1, seen.size() - 1)];
    curve.logs[i] = std::min(seen[i], (seen[i - 1] + seen[i] + next) / 3);
  }
  return curve;
}

// The whole run's heat over what is allowed, as a short run foretells it. NaN if a chain diverged.
double excess_heat(const TimeTally& end, const ShortRun& run) {
  constexpr double kNegligibleNats = 0.05;
  const double heat = estimate(end, Quantity::kKlTheorem).mean;
  const double useful = std::max(estimate(end, Quantity::kKlPath).mean - heat, 0.0);
  // Batch noise heats at any pace, so a chain that is to move at all must pay more.
  if (run.problem.batch != kAllRows) return heat * run.squeeze / (0.3 * useful + kNegligibleNats);
  // A little does not build up from step to step.
  return heat / (useful * (0.01 + 0.02 / run.squeeze) + kNegligibleNats);
}

// Where the curvatures are alike, more friction wastes less. The work Z + beta F shows it, since
// its mean is the same free energy plus the waste.
double friction_factor(const Engine& engine, ShortRun run, const Progress& progress) {
  constexpr std::uint64_t kFewestToCompare = 8;
  constexpr double kRise = 3;
  constexpr double kMostFriction = 1;
  if (run.chains < kFewestToCompare || run.problem.batch != kAllRows) return 1;
  run.problem.score_rows = kAllRows;
  const double beta = Ramp::of(run.problem.step).beta_after(static_cast<std::uint32_t>(run.steps));
  const auto mean_work = [&] {
    const Block fresh{kFirstPilotChain + (kMostChecks + 1) * run.chains, run.chains};
    const TimeTally end = simulate(engine, run.problem, fresh, progress).back();
    return estimate(end, Quantity::kKlPath).mean + beta * estimate(end, Quantity::kTrainLoss).mean;
  };
  double factor = 1;
  double least = mean_work();
  while (run.problem.step.friction * kRise < kMostFriction) {
    run.problem.step.friction *= kRise;
    const double work = mean_work();
    if (!(work < least)) break;
    least = work;
    factor *= kRise;
  }
  return factor;
}

}  // namespace

Problem with_paced_steps(const Engine& engine, const Problem& problem, std::uint64_t chains,
                         const Progress& progress) {
  ShortRun run = short_run(problem, chains);
  const SizeCurve curve = own_sizes(engine, run, progress);
  const double smallest = smallest_step_size(problem.step);
  // Heat grows as the square of the pace under batch noise, and otherwise at least as the cube.
  const double power = problem.batch == kAllRows ? -1.0 / 3 : -0.5;
  run.problem.clock = make_clock(ClockKind::kDiscrete, std::vector{run.steps});
  // The loss does not show the heat of a clipped kick, so a margin must do.
  const bool shows_heat = problem.clip == 0 || problem.batch != kAllRows;
  double pace = shows_heat ? 1 : 0.5;
  for (std::uint64_t check = 1; shows_heat && check <= kMostChecks; ++check) {
    run.problem.step_sizes = curve.table(run.steps, pace, smallest);
    const Block fresh{kFirstPilotChain + check * run.chains, run.chains};
    const double excess = excess_heat(simulate(engine, run.problem, fresh, progress).back(), run);
    if (excess <= 1) break;
    pace *= std::isfinite(excess) ? std::clamp(std::pow(excess, power), 0.4, 0.8) : 0.4;
  }
  run.problem.step_sizes = curve.table(run.steps, pace, smallest);
  Problem tuned = problem;
  if (std::isnan(problem.step.friction)) {
    tuned.step.friction = usual_friction(problem.step) * friction_factor(engine, run, progress);
  }
  // More steps and more chains meet stiffer places than the check did.
  const double unseen =
      run.squeeze * std::max(static_cast<double>(chains) / static_cast<double>(run.chains), 1.0);
  if (problem.batch == kAllRows) pace *= std::max(std::pow(unseen, -0.08), 0.6);
  tuned.step_sizes = curve.table(run.steps * run.squeeze, pace, smallest);
  return tuned;
}

}  // namespace shoal
