// The ways in which a grid can fail its flow.
#pragma once

#include <string>
#include <vector>

#include "flow/flow.hpp"

namespace shoal::flow {

std::vector<std::string> grid_warnings(const FlowPlan& plan, const Grid& grid,
                                       const std::vector<Moment>& moments);

}  // namespace shoal::flow
