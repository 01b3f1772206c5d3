#include "flow/potential.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bounds/poisson_law.hpp"
#include "shoal/errors.hpp"
#include "shoal/theory.hpp"

namespace shoal::flow {
namespace {

constexpr std::size_t kMostDegree = 12;
constexpr double kLargestCoefficient = 1e12;
constexpr int kPlacesEachSide = 20'000;

// A walk between neighbouring nodes, at the times of a Poisson clock, that leaves exp(-V) exactly
// invariant and tends to the diffusion as the square of the spacing.
struct Walk {
  std::vector<double> up, down;  // chances at each tick
  double ticks_per_time = 0;

  Walk(const Potential& potential, const Axis& axis) : up(axis.count), down(axis.count) {
    for (std::size_t i = 0; i + 1 < axis.count; ++i) {
      const double rise = potential.at(axis.at(i + 1)) - potential.at(axis.at(i));
      up[i] = 1 / (1 + std::exp(rise));
      down[i + 1] = 1 / (1 + std::exp(-rise));
    }
    double busiest = 0;
    for (std::size_t i = 0; i < axis.count; ++i) busiest = std::max(busiest, up[i] + down[i]);
    for (std::size_t i = 0; i < axis.count; ++i) {
      up[i] /= busiest;
      down[i] /= busiest;
    }
    ticks_per_time = 2 * busiest / (axis.spacing * axis.spacing);
  }

  // Up to a factor. Only positive terms are added, so the far tails keep their digits.
  [[nodiscard]] Field law_from(std::size_t start, const StepLaw& ticks) const {
    const std::size_t last = up.size() - 1;
    Field now(up.size());
    Field next(up.size());
    Field law(up.size());
    now[start] = 1;
    for (std::size_t tick = 0; tick < ticks.fewest_steps + ticks.weights.size(); ++tick) {
      const double weight =
          tick < ticks.fewest_steps ? 0 : ticks.weights[tick - ticks.fewest_steps];
      const std::size_t high = std::min(last, start + tick + 1);
      for (std::size_t i = start - std::min(start, tick + 1); i <= high; ++i) {
        law[i] += weight * now[i];
        next[i] = now[i] * std::max(0.0, 1 - up[i] - down[i]) +
                  (i > 0 ? now[i - 1] * up[i - 1] : 0) + (i < last ? now[i + 1] * down[i + 1] : 0);
      }
      std::swap(now, next);
    }
    return law;
  }
};

// The law at every `stride`th node, from the middle of the first cell on.
Strip thinned(const Field& law, std::size_t stride) {
  Strip strip;
  for (std::size_t i = stride / 2; i < law.size(); i += stride) {
    if (law[i] == 0 && strip.values.empty()) {
      ++strip.first;
    } else {
      strip.values.push_back(law[i]);
    }
  }
  while (!strip.values.empty() && strip.values.back() == 0) strip.values.pop_back();
  const double sum = total(strip.values);
  for (double& value : strip.values) value /= sum;
  return strip;
}

}  // namespace

Potential::Potential(std::vector<double> coefficients) : coefficients_(std::move(coefficients)) {
  const auto in_range = [](double value) { return std::abs(value) <= kLargestCoefficient; };
  if (degree() < 2 || degree() % 2 != 0 || degree() > kMostDegree ||
      coefficients_.back() < 1 / kLargestCoefficient ||
      !std::ranges::all_of(coefficients_, in_range)) {
    throw InputError(
        fmt::format("--potential is {}", fmt::join(coefficients_, ",")),
        fmt::format("Give it the coefficients of x, x^2 and so on, each at most {:g} in size, up "
                    "to an even power of at most {} whose coefficient is positive, as in 0,-1,0,1",
                    kLargestCoefficient, kMostDegree));
  }
  // Fujiwara's bound on the roots of V - depth, which holds for those of its derivatives too.
  double reach = 0;
  for (std::size_t power = 0; power < degree(); ++power) {
    const double size = power == 0 ? -std::log(kLeastMass) : std::abs(coefficients_[power - 1]);
    reach = std::max(reach, 2 * std::pow(size / coefficients_.back(),
                                         1 / static_cast<double>(degree() - power)));
  }
  for (int i = -kPlacesEachSide; i <= kPlacesEachSide; ++i) {
    places_.push_back(reach * i / kPlacesEachSide);
    least_ = std::min(least_, at(places_.back()));
  }
}

double Potential::at(double x) const {
  double sum = 0;
  for (std::size_t power = degree(); power > 0; --power) sum = (sum + coefficients_[power - 1]) * x;
  return sum;
}

double Potential::curvature(double x) const {
  double sum = 0;
  for (std::size_t power = degree(); power > 1; --power) {
    sum = sum * x + coefficients_[power - 1] * static_cast<double>(power * (power - 1));
  }
  return sum;
}

std::pair<double, double> Potential::bulk(double depth) const {
  const auto inside = [&](double x) { return at(x) <= least_ + depth; };
  return {*std::find_if(places_.begin(), places_.end(), inside),
          *std::find_if(places_.rbegin(), places_.rend(), inside)};
}

double Potential::finest_width() const {
  constexpr double kDepth = 5;
  double sharpest = 0;
  for (const double x : places_) {
    if (at(x) <= least_ + kDepth) sharpest = std::max(sharpest, std::abs(curvature(x)));
  }
  return 1 / std::sqrt(sharpest);
}

// How far V rises above the largest function below it that has at least this curvature.
double Potential::gap_to_convex(double least_curvature) const {
  const auto height = [&](double x) { return at(x) - least_curvature * x * x / 2; };
  const auto above_chord = [&](double left, double x, double right) {
    return height(x) - std::lerp(height(left), height(right), (x - left) / (right - left));
  };
  std::vector<double> hull;
  for (const double x : places_) {
    while (hull.size() > 1 && above_chord(hull[hull.size() - 2], hull.back(), x) >= 0) {
      hull.pop_back();
    }
    hull.push_back(x);
  }
  double gap = 0;
  std::size_t right = 1;
  for (const double x : places_) {
    if (x > hull[right]) ++right;
    gap = std::max(gap, above_chord(hull[right - 1], x, hull[right]));
  }
  return gap;
}

double Potential::modified_lsi_constant(double duration) const {
  constexpr int kTrials = 60;
  constexpr double kTrialRatio = 0.8;
  double best = 0;
  const double convexity =
      curvature(std::ranges::min(places_, {}, [&](double x) { return curvature(x); }));
  if (convexity > 0) best = theory::convex_modified_lsi_constant({convexity, duration});
  // Holley and Stroock: a bounded change to a k-convex potential costs exp(-its range) of k.
  double k = std::min(curvature(places_.front()), curvature(places_.back()));
  for (int trial = 0; trial < kTrials; ++trial, k *= kTrialRatio) {
    const double lsi = k * std::exp(-gap_to_convex(k));
    if (lsi > 0) best = std::max(best, theory::modified_lsi_constant({lsi, duration}));
  }
  return best;
}

Field Potential::masses(const Axis& axis) const {
  double integral = 0;
  for (const double x : places_) integral += std::exp(least_ - at(x)) * (places_[1] - places_[0]);
  Field masses(axis.count);
  for (std::size_t i = 0; i < axis.count; ++i) {
    masses[i] = std::exp(least_ - at(axis.at(i))) * axis.spacing / integral;
  }
  return masses;
}

std::vector<Strip> Potential::steps(const Axis& axis, double duration, const Poll& poll) const {
  constexpr double kNodesPerWidth = 16;
  constexpr double kMostParts = 51;
  constexpr double kMostWork = 3e10;
  // An odd number of parts puts a fine node on each of the axis's own.
  const double wanted =
      kNodesPerWidth * axis.spacing / std::min(std::sqrt(2 * duration), finest_width());
  const double parts = std::min(2 * std::ceil((wanted - 1) / 2) + 1, kMostParts);
  const auto stride = static_cast<std::size_t>(parts);
  const Axis fine{axis.first - axis.spacing * (parts - 1) / (2 * parts), axis.spacing / parts,
                  axis.count * stride};
  const Walk walk(*this, fine);
  const double mean_ticks = walk.ticks_per_time * duration;
  if (static_cast<double>(axis.count) * mean_ticks *
          std::min(static_cast<double>(fine.count), mean_ticks) >
      kMostWork) {
    throw InputError(
        fmt::format("a diffusion for the time {:g} is too long to follow on a grid of spacing {:g}",
                    duration, axis.spacing),
        "Lower --diffusion-time or --grid-points");
  }
  const StepLaw ticks = poisson_law(mean_ticks);
  std::vector<Strip> strips;
  for (std::size_t node = 0; node < axis.count; ++node) {
    poll();
    strips.push_back(thinned(walk.law_from(node * stride + stride / 2, ticks), stride));
  }
  return strips;
}

}  // namespace shoal::flow
