#include "analysis/estimate_limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/least_squares.hpp"
#include "estimates/binned.hpp"
#include "estimates/gaussian_fit.hpp"

namespace shoal {
namespace {

constexpr std::size_t kWidestForNeighbours = 8;
constexpr std::size_t kWidestForMixture = 4;
constexpr std::size_t kFewestPoints = 200;

std::string why_not_from_samples(const Plan& plan, std::size_t widest, std::size_t points) {
  if (plan.problem.dimension > widest) {
    return fmt::format("it is unreliable with more than {} parameters", widest);
  }
  if (plan.step().box > 0) return "the walls of the box would bias it";
  if (plan.kept_chains < kFewestPoints)
    return fmt::format("it needs {} kept chains", kFewestPoints);
  return points < kFewestPoints ? "it would take too long at so many times" : "";
}

}  // namespace

// Both take a second or so at most.
std::size_t neighbour_points(const Plan& plan) {
  const std::size_t in_all = plan.problem.dimension <= 4 ? 1 << 20 : 1 << 17;
  return std::min<std::size_t>(plan.kept_chains, in_all / plan.times.size());
}

std::size_t mixture_points(const Plan& plan) {
  constexpr double kPairsInAll = 2e7;
  const double fitting = std::sqrt(kPairsInAll / static_cast<double>(plan.times.size()));
  return std::min<std::size_t>(plan.kept_chains, static_cast<std::size_t>(fitting));
}

std::string why_no_estimates(const Plan& plan) {
  const Step& step = plan.step();
  if (!plan.settings.densities.wanted) return "--no-densities leaves it out";
  if (!step.prior) return "without weight decay there is no prior to measure against";
  return step.noise() == NoiseKind::kLaplace ? "the prior of Laplace noise has no closed form" : "";
}

std::string why_no_gaussian_fit(const Plan& plan) {
  if (plan.step().box > 0) return "the prior is not Gaussian";
  if (plan.densities.moments == Moments::kNone) {
    return "the moments of so many weights at so many times are not tallied";
  }
  return static_cast<double>(plan.chains) < GaussianFit::kFewestChains
             ? fmt::format("it needs {} chains", GaussianFit::kFewestChains)
             : "";
}

std::string why_no_binned_kl(const Plan& plan) {
  constexpr double kFewest = kChainsPerCell * kAxisCells;
  if (static_cast<double>(plan.chains) < kFewest) return fmt::format("it needs {} chains", kFewest);
  const auto& axes = plan.densities.axes;
  return plan.step().box > 0 && std::ranges::all_of(axes, &Axis::is_direction)
             ? "the box's prior is known only along the weights"
             : "";
}

std::string why_no_neighbours(const Plan& plan) {
  return why_not_from_samples(plan, kWidestForNeighbours, neighbour_points(plan));
}

std::string why_no_mixture(const Plan& plan) {
  if (!plan.step().is_gaussian()) return "it needs a step with a Gaussian density";
  return why_not_from_samples(plan, kWidestForMixture, mixture_points(plan));
}

std::string why_no_exact_kl(const Plan& plan) {
  constexpr std::size_t kWidest = 512;
  if (std::string why = why_not_least_squares(plan); !why.empty()) return why;
  if (plan.problem.batch != kAllRows) return "it needs --batch full";
  if (!plan.step().prior_moves() && plan.step().init_std == 0) {
    return "gradient descent from a point stays a point, so the KL is infinite";
  }
  return plan.problem.dimension > kWidest ? fmt::format("it takes at most {} parameters", kWidest)
                                          : "";
}

std::string why_no_density(const Plan& plan, double time, const TimeTally& tally) {
  if (plan.step().init_std != 0 || plan.step().endpoint_noise > 0 || tally.unmoved == 0) return "";
  return fmt::format(
      "at t = {:g}, {:.1f} % of the chains have not moved from their point start; they coincide, "
      "and the KL to any "
      "invariant prior is infinite",
      time, 100.0 * static_cast<double>(tally.unmoved) / static_cast<double>(tally.chains));
}

}  // namespace shoal
