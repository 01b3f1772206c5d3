// The training step P_S on the grid.
#pragma once

#include <memory>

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

}  // namespace shoal::flow
