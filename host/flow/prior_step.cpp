#include "flow/prior_step.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cpu/memory.hpp"
#include "flow/grid_memory.hpp"
#include "flow/noise.hpp"

namespace shoal::flow {
namespace {

Field normal_law(const Grid& grid, double deviation) {
  return grid.product_law([&](const Axis& axis) {
    const Strip strip = normal_strip(axis, 0, deviation, kNormalRange);
    Field masses(strip.first);
    masses.insert(masses.end(), strip.values.begin(), strip.values.end());
    masses.resize(axis.count);
    return masses;
  });
}

}  // namespace

PriorStep::PriorStep(const FlowPlan& plan, const Grid& grid, const Poll& poll)
    : grid_(grid), noise_(plan.prior_noise()), laplace_(plan.has_laplace_noise()) {
  for (std::size_t i = 0; i < grid.dimension; ++i) {
    const Axis& axis = grid.axes.at(i);
    const auto count = static_cast<double>(axis.count);
    const double reached = laplace_ ? 2 : std::min(count, 2 * kNormalRange * noise_ / axis.spacing);
    require_grid_memory(count * reached * sizeof(double), cpu::free_memory(), "the prior's step");
    if (plan.potential) {
      strips_.at(i) = plan.potential->steps(axis, plan.diffusion_time, poll);
      continue;
    }
    // Whole tails, since the posterior may lie far out in them.
    for (std::size_t node = 0; node < axis.count; ++node) {
      poll();
      const double mean = (1 - plan.run.step().gamma) * axis.at(node);
      strips_.at(i).push_back(laplace_ ? point_strip(axis, mean)
                                       : normal_strip(axis, mean, noise_, kNormalRange));
    }
  }
}

Field PriorStep::along(std::size_t axis, Direction direction, const Field& field) const {
  const bool forward = direction == Direction::kForward;
  const std::vector<Strip>& strips = strips_.at(axis);
  const std::size_t stride = grid_.stride(axis);
  Field result(field.size());
  for (std::size_t from = 0; from < field.size(); from += stride) {
    const std::size_t index = grid_.index(from, axis);
    const auto& [first, chances] = strips[index];
    if (chances.empty()) continue;
    const std::size_t to = from - index * stride + first * stride;
    // Each branch keeps its inner loop on consecutive nodes.
    if (stride > 1) {
      for (std::size_t i = 0; i < chances.size(); ++i) {
        const std::size_t end = to + i * stride;
        add_scaled(&result[forward ? end : from], chances[i],
                   {&field[forward ? from : end], stride});
      }
    } else if (forward) {
      add_scaled(&result[to], field[from], chances);
    } else {
      result[from] = std::transform_reduce(chances.begin(), chances.end(), &field[to], 0.0);
    }
  }
  return result;
}

Field PriorStep::after(const Field& law) const {
  Field masses = grid_.node_masses(law);
  for (std::size_t axis = 0; axis < grid_.dimension; ++axis) {
    masses = along(axis, Direction::kForward, masses);
  }
  if (laplace_) add_laplace_noise(grid_, noise_, masses);
  masses.push_back(0);
  return masses;
}

Field PriorStep::mean_of(Field function) const {
  function.pop_back();
  if (laplace_) add_laplace_noise(grid_, noise_, function);
  for (std::size_t axis = 0; axis < grid_.dimension; ++axis) {
    function = along(axis, Direction::kBackward, function);
  }
  function.push_back(function[grid_.origin()]);
  return function;
}

double PriorStep::log_chance(std::size_t axis, std::size_t from, std::size_t to) const {
  const auto& [first, chances] = strips_.at(axis)[from];
  if (to >= first && to - first < chances.size() && chances[to - first] > 0) {
    return std::log(chances[to - first]);
  }
  // Past underflow, a normal tail about the likeliest node.
  const Axis& line = grid_.axes.at(axis);
  const std::size_t likeliest = first + (std::ranges::max_element(chances) - chances.begin());
  return -std::pow((line.at(to) - line.at(likeliest)) / resolvable(line, noise_), 2) / 2;
}

double PriorStep::kl_of(const Patch& step, std::size_t node) const {
  std::array marginals{Field(step.size[0]), Field(step.size[1])};
  double kl = 0;
  for (std::size_t i = 0; i < step.values.size(); ++i) {
    const double mass = step.values[i];
    if (mass == 0) continue;
    kl += mass * std::log(mass);
    marginals[0][i / step.size[1]] += mass;
    marginals[1][i % step.size[1]] += mass;
  }
  for (std::size_t axis = 0; axis < grid_.dimension; ++axis) {
    for (std::size_t i = 0; i < step.size.at(axis); ++i) {
      kl -= marginals.at(axis)[i] *
            log_chance(axis, grid_.index(node, axis), step.first.at(axis) + i);
    }
  }
  return kl;
}

Field start_law(const FlowPlan& plan, const Grid& grid) {
  if (plan.prior == FlowPrior::kBox) {
    return grid.product_law(
        [](const Axis& axis) { return Field(axis.count, 1 / static_cast<double>(axis.count)); });
  }
  if (plan.run.step().init_std > 0) return normal_law(grid, plan.run.step().init_std);
  Field unmoved(grid.nodes());
  unmoved.push_back(1);
  return unmoved;
}

Field first_prior_law(const FlowPlan& plan, const Grid& grid) {
  if (const auto& potential = plan.potential) {
    return grid.product_law([&](const Axis& axis) { return potential->masses(axis); });
  }
  return plan.prior == FlowPrior::kGaussian ? normal_law(grid, plan.run.step().prior_std)
                                            : start_law(plan, grid);
}

}  // namespace shoal::flow
