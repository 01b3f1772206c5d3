#include "flow/choose_grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace shoal::flow {
namespace {

constexpr double kMostLostMass = 1e-4;
constexpr double kMostBlindMass = 1e-6;
constexpr double kMostRoughness = 0.8;  // a normal law about as wide as the spacing

using Moments = std::vector<Moment>;

// Null if there is none.
template <class Condition>
const Moment* first_where(const Moments& moments, const Condition& condition) {
  const auto found = std::ranges::find_if(moments, condition);
  return found == moments.end() ? nullptr : &*found;
}

double most_lost(const Moment& moment) {
  return std::max(moment.lost_mass, moment.prior_lost_mass);
}

// Without noise, interpolation too can make or lose mass. It has if none is near the edge.
bool is_misplaced(const FlowPlan& plan, const Moment& moment) {
  constexpr double kEmptyEdge = 1e-8;
  if (plan.run.step().noise() || std::abs(moment.lost_mass) <= kMostLostMass) return false;
  return moment.lost_mass < 0 || moment.edge_height < kEmptyEdge;
}

std::string lost_mass_warning(const FlowPlan& plan, const Grid& grid, const Moments& moments) {
  const Moment* first = first_where(moments, [&](const Moment& moment) {
    return most_lost(moment) > kMostLostMass && !is_misplaced(plan, moment);
  });
  if (first == nullptr) return "";
  double radius = 0;
  for (const Axis& axis : grid.axes) {
    radius = std::max({radius, -axis.first, axis.at(axis.count - 1)});
  }
  return fmt::format(
      "mass leaves the grid from t = {:.3g} on: up to {:.2g} of the posterior's and {:.2g} of the "
      "prior's. Give --grid-radius more than {:.3g}, or lower --eta if the chains diverge.",
      first->time, std::max(0.0, std::ranges::max(moments, {}, &Moment::lost_mass).lost_mass),
      std::max(0.0, std::ranges::max(moments, {}, &Moment::prior_lost_mass).prior_lost_mass),
      radius);
}

std::string coarseness_warning(const FlowPlan& plan, const Grid& grid, const Moments& moments) {
  const double spacing = grid.largest_spacing();
  const double widest = widest_spacing(plan);
  if (spacing > widest) {
    return fmt::format(
        "the grid is too coarse: its spacing is {:.3g}, and the noise and the start need {:.3g} or "
        "less. Raise --grid-points, or lower --grid-radius.",
        spacing, widest);
  }
  const Moment* first = first_where(moments, [&](const Moment& moment) {
    return moment.roughness > kMostRoughness || is_misplaced(plan, moment);
  });
  if (first == nullptr) return "";
  return fmt::format(
      "the grid is too coarse from t = {:.3g} on: the posterior has features narrower than its "
      "spacing, {:.3g}. Raise --grid-points, or lower --time.",
      first->time, spacing);
}

std::string underflow_warning(const Moments& moments) {
  const auto blind = [](const Moment& moment) { return moment.terms.blind_mass > kMostBlindMass; };
  const Moment* first = first_where(moments, blind);
  if (first == nullptr) return "";
  return fmt::format(
      "from t = {:.3g} to {:.3g}, a step takes mass to where a density is too small to know, so "
      "the terms of the rate are unreliable, and the KL too if that density is the prior's. Widen "
      "the start or the prior, or lower --eta.",
      first->time, std::find_if(moments.rbegin(), moments.rend(), blind)->time);
}

}  // namespace

std::vector<std::string> grid_warnings(const FlowPlan& plan, const Grid& grid,
                                       const Moments& moments) {
  std::vector warnings{lost_mass_warning(plan, grid, moments),
                       coarseness_warning(plan, grid, moments), underflow_warning(moments)};
  std::erase(warnings, "");
  return warnings;
}

}  // namespace shoal::flow
