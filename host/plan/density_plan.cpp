#include "plan/density_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "shoal/errors.hpp"

namespace shoal {
namespace {

constexpr std::uint32_t kDefaultWeights = 8;
constexpr std::uint32_t kMostDirections = 8;
constexpr std::uint64_t kFewestChainsForDirections = 16;
// Over all times.
constexpr std::size_t kDefaultCells = 1 << 20;
constexpr std::size_t kMostCells = 1 << 23;
constexpr std::size_t kMostProducts = 1 << 22;
constexpr std::size_t kMostSquares = 1 << 23;

Moments moments_for(const Problem& problem) {
  const std::size_t squares = std::size_t{problem.times()} * problem.dimension;
  if (problem.dimension <= kWidestCovariance && squares * problem.dimension <= kMostProducts) {
    return Moments::kProducts;
  }
  return squares <= kMostSquares ? Moments::kSquares : Moments::kNone;
}

std::uint32_t add_axis(DensityTable& table, Axis axis) {
  const std::uint32_t limit =
      axis.is_direction ? std::min(table.dimension, kMostDirections) : table.dimension;
  if (axis.index >= limit) {
    throw InputError(
        fmt::format("--marginals or --pairs names {}, and there are only {} {}", option_name(axis),
                    limit, axis.is_direction ? "principal directions" : "weights"),
        "Name one of those");
  }
  const auto place =
      static_cast<std::uint32_t>(std::ranges::find(table.axes, axis) - table.axes.begin());
  if (place == table.axes.size()) table.axes.push_back(axis);
  return place;
}

void add_chosen(DensityTable& table, const DensitySettings& chosen) {
  const auto refuse_past = [](std::size_t count, std::size_t most, std::string_view what) {
    if (count <= most) return;
    throw InputError(fmt::format("--marginals and --pairs ask for more than {} {}", most, what),
                     "Name fewer, or report fewer times");
  };
  for (const Axis axis : chosen.marginals) add_axis(table, axis);
  for (const auto& [first, second] : chosen.pairs) {
    if (first == second) {
      throw InputError(fmt::format("--pairs pairs {} with itself", option_name(first)),
                       "Name two different axes");
    }
    table.pairs.push_back({add_axis(table, first), add_axis(table, second)});
  }
  refuse_past(table.axes.size(), kMostAxes, "axes");
  refuse_past(table.pairs.size(), kMostPairs, "pairs");
  refuse_past(table.times * table.host_view().cells(), kMostCells, "bins over all times");
}

void add_defaults(DensityTable& table, std::uint64_t chains) {
  const auto has_room = [&](std::size_t more) {
    return table.times * (table.host_view().cells() + more) <= kDefaultCells;
  };
  const auto add_first = [&](std::uint32_t count, bool directions) {
    for (std::uint32_t i = 0; i < std::min(count, table.dimension) && has_room(kAxisCells); ++i) {
      add_axis(table, {i, directions});
    }
  };
  if (table.dimension > 2 && chains >= kFewestChainsForDirections) add_first(2, true);
  const auto first_weight = static_cast<std::uint32_t>(table.axes.size());
  add_first(kDefaultWeights, false);
  for (std::uint32_t first = 0; first <= first_weight; first += 2) {
    if (first + 1 < table.axes.size() && has_room(kPairCells))
      table.pairs.push_back({first, first + 1});
  }
}

}  // namespace

DensityTable plan_densities(const Plan& plan) {
  const DensitySettings& chosen = plan.settings.densities;
  DensityTable table{.dimension = plan.problem.dimension, .times = plan.problem.times()};
  if (!chosen.wanted) return table;
  table.moments = moments_for(plan.problem);
  if (chosen.marginals.empty() && chosen.pairs.empty()) {
    add_defaults(table, plan.chains);
  } else {
    add_chosen(table, chosen);
  }
  return table;
}

std::string axis_name(const Plan& plan, Axis axis) {
  if (axis.is_direction) return fmt::format("principal direction {}", axis.index + 1);
  std::string numbered = fmt::format("weight {}", axis.index + 1);
  const Dataset& data = plan.data;
  if (plan.problem.family() != Family::kScore) return numbered;
  if (axis.index >= data.width()) return numbered + " (bias)";
  if (!data.columns.named || data.is_mapped()) return numbered;
  const Input& input = data.inputs[axis.index];
  const std::string& name = data.columns.features[input.feature].name;
  if (input.kind == Input::Kind::kMissing) return fmt::format("{} ({} is missing)", numbered, name);
  if (input.kind == Input::Kind::kBin) {
    return fmt::format("{} ({} near {:.3g})", numbered, name, input.scaling.offset);
  }
  return fmt::format("{} ({}{})", numbered, name,
                     input.kind == Input::Kind::kCategory ? " = " + input.category : "");
}

PriorLaw prior_at(const Step& step, ClockKind clock, double time) {
  if (step.box > 0) return {.box = static_cast<float>(step.box)};
  if (!step.prior || step.noise() == NoiseKind::kLaplace) return {};
  if (!step.prior_moves()) return {.parts = {{1, step.prior_std * step.prior_std}}};
  return PriorLaw::moving({step.gamma, step.sigma, step.init_std}, steps_taken(clock, time));
}

}  // namespace shoal
