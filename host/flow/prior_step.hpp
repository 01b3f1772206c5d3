// The prior's step P and the first laws. Every prior here moves each coordinate on its own.
#pragma once

#include <array>
#include <vector>

#include "flow/flow_plan.hpp"
#include "flow/grid.hpp"

namespace shoal::flow {

class PriorStep {
 public:
  PriorStep(const FlowPlan& plan, const Grid& grid, const Poll& poll);

  // The law one step later.
  [[nodiscard]] Field after(const Field& law) const;
  // P f, for a function with a value wherever a law has a mass.
  [[nodiscard]] Field mean_of(Field function) const;
  // The KL of `step` from this prior's step out of the same node. Not for Laplace noise.
  [[nodiscard]] double kl_of(const Patch& step, std::size_t node) const;

 private:
  enum class Direction : std::uint8_t { kForward, kBackward };

  [[nodiscard]] Field along(std::size_t axis, Direction direction, const Field& field) const;
  [[nodiscard]] double log_chance(std::size_t axis, std::size_t from, std::size_t to) const;

  Grid grid_;
  double noise_;
  bool laplace_;                                            // whose noise comes after the strips
  std::array<std::vector<Strip>, kMostParameters> strips_;  // for each axis, from each node
};

Field start_law(const FlowPlan& plan, const Grid& grid);
Field first_prior_law(const FlowPlan& plan, const Grid& grid);

}  // namespace shoal::flow
