// The columns of flow.csv.
#pragma once

#include <vector>

#include "flow/flow.hpp"
#include "flow/time_panels.hpp"

namespace shoal::flow {

// The moments rise in time from 0, and include the reported times and the panels' nodes.
Curves flow_curves(const FlowPlan& plan, const TimePanels& panels,
                   const std::vector<Moment>& moments);

}  // namespace shoal::flow
