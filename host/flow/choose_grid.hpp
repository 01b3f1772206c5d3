// Places the grid over where the posterior and the prior have their mass.
#pragma once

#include "flow/flow_plan.hpp"
#include "flow/grid.hpp"
#include "shoal/backend/backend.hpp"

namespace shoal::flow {

// The width of the narrowest start, step or prior, which the spacing must not pass.
double finest_feature(const FlowPlan& plan);

// Unless the settings give its radius, a few of the problem's chains show where the posterior goes.
Grid choose_grid(const FlowPlan& plan, const Problem& problem, const Backend& backend,
                 const Poll& poll);

}  // namespace shoal::flow
