// Places the grid over where the posterior and the prior have their mass.
#pragma once

#include <string>
#include <vector>

#include "flow/flow.hpp"
#include "flow/flow_plan.hpp"
#include "flow/grid.hpp"
#include "shoal/backend/backend.hpp"

namespace shoal::flow {

// The widest spacing that resolves the start, the noise and the prior.
double widest_spacing(const FlowPlan& plan);

// Unless the settings give its radius, a few of the problem's chains show where the posterior goes.
// Throws InputError if they diverge, or the grid is far too coarse to say anything.
Grid choose_grid(const FlowPlan& plan, const Problem& problem, const Backend& backend,
                 const Poll& poll);

// The ways in which a grid can fail its flow.
std::vector<std::string> grid_warnings(const FlowPlan& plan, const Grid& grid,
                                       const std::vector<Moment>& moments);

}  // namespace shoal::flow
