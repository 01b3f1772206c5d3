// The training step P_S on the grid.
// Tabulating takes time in proportion to the nodes and the rows, and is slow for a mini-batch in a
// plane.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "flow/flow_plan.hpp"
#include "flow/grid.hpp"
#include "flow/moves.hpp"
#include "flow/prior_step.hpp"

namespace shoal::flow {

class TrainingStep {
 public:
  virtual ~TrainingStep() = default;

  // The law one step later.
  virtual Field after(const Field& law) = 0;
  // The mean under `law` of the KL between this step and the prior's. kNoValue without noise.
  virtual double step_kl(const Field& law) = 0;
};

// The arguments must outlive the step.
std::unique_ptr<TrainingStep> make_noisy_step(const FlowPlan& plan, const Grid& grid,
                                              const Moves& moves, const PriorStep& prior,
                                              const Poll& poll);
std::unique_ptr<TrainingStep> make_plain_step(const FlowPlan& plan, const Grid& grid,
                                              const Moves& moves, const Poll& poll);

// The exact law of a mini-batch step with Gaussian noise, from its characteristic function.

// The masses of the mean of `draws` of these points, drawn with replacement, plus normal noise.
// Nothing if that mean is spread over so many deviations of the noise that it would take too long.
std::optional<Patch> batch_law(const Grid& grid, const std::vector<Point>& ends,
                               std::uint32_t draws, double sigma);

}  // namespace shoal::flow
