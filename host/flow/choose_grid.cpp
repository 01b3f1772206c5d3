// A spacing above 1.1 deviations of the noise or the start, or half of Laplace's scale, gets a
// warning, and over twice that is refused.
#include "flow/choose_grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bounds/gaussian_kl.hpp"
#include "engine/simulate.hpp"
#include "flow/noise.hpp"
#include "shoal/errors.hpp"

namespace shoal::flow {
namespace {

// By the number of parameters. A line can afford far tails and a fine spacing, and a plane cannot.
using ByDimension = std::array<double, kMostParameters>;
constexpr ByDimension kDeviationsCovered{10, 7};
constexpr double kLaplaceScalesCovered = 14;  // beyond those

struct Fineness {
  ByDimension nodes_per_feature;
  ByDimension fewest;
  ByDimension most;
};
// Sums over a normal density converge faster than any power of the spacing, and those over
// Laplace's as its square. Without noise, nothing says how narrow the law will get.
constexpr Fineness kForNormalNoise{{3, 1.3}, {400, 64}, {8000, 400}};
constexpr Fineness kForLaplaceNoise{{16, 4}, {400, 64}, {8000, 600}};
constexpr Fineness kForNoNoise{{3, 1.3}, {2000, 256}, {8000, 400}};

struct Range {
  double low = 0;
  double high = 0;

  void cover(double from, double to) {
    low = std::min(low, from);
    high = std::max(high, to);
  }
};

// Few clocks have passed this by the last time.
double most_steps(const FlowPlan& plan) {
  const double time = plan.run.times.back();
  return std::ceil(time + 4 * std::sqrt(time) + 4);
}

Range range_of_start_and_prior(const FlowPlan& plan, double deviations) {
  const Step& step = plan.run.step();
  double width = step.init_std;
  if (plan.prior == FlowPrior::kGaussian) width = std::max(width, step.prior_std);
  if (plan.prior == FlowPrior::kMoving) {
    const double noise = step.sigma * (plan.has_laplace_noise() ? std::numbers::sqrt2 : 1);
    const MovingPrior prior{step.gamma, noise, step.init_std};
    width = std::max(width, std::sqrt(prior.variance(most_steps(plan))));
  }
  Range range{-deviations * width, deviations * width};
  if (plan.potential) {
    const auto [low, high] = plan.potential->bulk(deviations * deviations / 2);
    range.cover(low, high);
  }
  return range;
}

// Percentiles, so that a stray chain does not stretch the grid, widened as a normal law's would be.
void cover_chains(std::vector<float> places, double deviations, double steps, Range& range) {
  constexpr double kPercentileDeviations = 2.33;
  const std::size_t strays = places.size() / 100;
  const std::size_t diverged = std::erase_if(places, [](float x) { return !std::isfinite(x); });
  if (diverged > strays) {
    throw InputError(
        fmt::format("the chains diverge within {} steps, so no grid holds them", steps),
        "Lower --eta, scale the features, or use --clip");
  }
  std::ranges::sort(places);
  const double low = places[strays];
  const double high = places[places.size() - 1 - strays];
  const double margin = (high - low) / 2 * (deviations / kPercentileDeviations - 1);
  range.cover(low - margin, high + margin);
}

void cover_posterior(const FlowPlan& plan, Problem problem, const Backend& backend,
                     const Poll& poll, std::span<Range> ranges) {
  constexpr std::size_t kChains = 512;
  constexpr double kGrowth = 1.3;
  std::vector<double> steps{1};
  while (steps.back() < most_steps(plan)) {
    steps.push_back(std::min(std::ceil(steps.back() * kGrowth), most_steps(plan)));
  }
  problem.clock = make_clock(ClockKind::kDiscrete, steps);
  problem.score_rows = 1;
  const std::size_t dimension = ranges.size();
  std::vector<float> samples(steps.size() * kChains * dimension);
  simulate(backend, problem, {kFirstSideChain, kChains, samples.data(), kChains * dimension},
           [&](double /*chains_done*/) {
             poll();
             return true;
           });
  for (std::size_t time = 0; time < steps.size(); ++time) {
    for (std::size_t axis = 0; axis < dimension; ++axis) {
      std::vector<float> places(kChains);
      for (std::size_t chain = 0; chain < kChains; ++chain) {
        places[chain] = samples[(time * kChains + chain) * dimension + axis];
      }
      cover_chains(places, kDeviationsCovered.at(dimension - 1), steps[time], ranges[axis]);
    }
  }
}

double finest_feature(const FlowPlan& plan) {
  const Step& step = plan.run.step();
  double finest = plan.prior_noise();
  if (step.noise()) finest = std::min(finest, step.sigma);
  if (step.init_std > 0) finest = std::min(finest, step.init_std);
  return plan.potential ? std::min(finest, plan.potential->finest_width()) : finest;
}

Axis axis_over(const FlowPlan& plan, Range range) {
  const std::size_t by = plan.run.problem.dimension - 1;
  const Fineness& noisy = plan.has_laplace_noise() ? kForLaplaceNoise : kForNormalNoise;
  const Fineness& fineness = plan.run.step().noise() ? noisy : kForNoNoise;
  const double length = range.high - range.low;
  const double wanted =
      std::ceil(length / finest_feature(plan) * fineness.nodes_per_feature.at(by));
  const std::size_t count = plan.run.settings.flow.grid_points.value_or(
      static_cast<std::size_t>(std::clamp(wanted, fineness.fewest.at(by), fineness.most.at(by))));
  const double spacing = length / static_cast<double>(count);
  if (plan.prior == FlowPrior::kBox) return {range.low + spacing / 2, spacing, count, true};
  // A point start and Theorem 14's slope both need a node at 0.
  const double below =
      std::clamp(std::floor(-range.low / spacing), 1.0, static_cast<double>(count - 2));
  return {-below * spacing, spacing, count};
}

}  // namespace

double widest_spacing(const FlowPlan& plan) {
  constexpr double kLaplaceScales = 0.5;
  const double widest = finest_feature(plan) / kLeastDeviationInSpacings;
  return plan.has_laplace_noise() ? std::min(widest, kLaplaceScales * plan.run.step().sigma)
                                  : widest;
}

Grid choose_grid(const FlowPlan& plan, const Problem& problem, const Backend& backend,
                 const Poll& poll) {
  Grid grid{.dimension = problem.dimension};
  const double radius = plan.run.settings.flow.grid_radius.value_or(plan.run.step().box);
  std::vector<Range> ranges(grid.dimension, {-radius, radius});
  if (radius == 0) {
    std::ranges::fill(ranges,
                      range_of_start_and_prior(plan, kDeviationsCovered.at(grid.dimension - 1)));
    cover_posterior(plan, problem, backend, poll, ranges);
    const double tail =
        plan.has_laplace_noise() ? kLaplaceScalesCovered * plan.run.step().sigma : 0;
    for (Range& range : ranges) range.cover(range.low - tail, range.high + tail);
  }
  for (std::size_t axis = 0; axis < grid.dimension; ++axis) {
    grid.axes.at(axis) = axis_over(plan, ranges[axis]);
  }
  constexpr double kHopeless = 2;
  if (grid.largest_spacing() <= kHopeless * widest_spacing(plan)) return grid;
  throw InputError(
      fmt::format("the grid is far too coarse: its spacing is {:.3g}, and the noise, the start and "
                  "the prior need {:.3g} or less",
                  grid.largest_spacing(), widest_spacing(plan)),
      "Raise --grid-points, lower --grid-radius, or give the step more noise");
}

}  // namespace shoal::flow
