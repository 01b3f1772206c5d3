// What `shoal flow` tells a person.
#pragma once

#include <string>

#include "flow/flow.hpp"

namespace shoal {

std::string describe_flow_plan(const flow::FlowPlan& plan);

// The grid, a short table over time, and what became of each theorem.
std::string describe_flow(const flow::FlowResult& result);

}  // namespace shoal
