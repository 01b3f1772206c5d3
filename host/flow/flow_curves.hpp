// The columns of flow.csv.
#pragma once

#include <string>
#include <vector>

#include "flow/flow.hpp"
#include "flow/time_panels.hpp"

namespace shoal::flow {

// Whether what Theorem 14 and Proposition 13 assume of ln v is true where the grid can tell.

// Each is empty if nothing speaks against it.
std::string why_no_smoothness(const FlowPlan& plan);
std::string why_no_theorem14(const FlowPlan& plan);

// The constants that cover every moment up to this time.
Smoothness smoothness_until(const std::vector<Moment>& moments, double time);

// With the user's constants if the settings have any, and otherwise with the measured ones.
Assumption judge_theorem14(const FlowPlan& plan, const Smoothness& measured);
Assumption judge_proposition13(const FlowPlan& plan, const Smoothness& measured);

// The moments rise in time from 0, and include the reported times and the panels' nodes.
Curves flow_curves(const FlowPlan& plan, const TimePanels& panels,
                   const std::vector<Moment>& moments);

}  // namespace shoal::flow
