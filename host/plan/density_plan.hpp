// Which histograms and moments a run tallies.
#pragma once

#include <string>

#include "estimates/prior_law.hpp"
#include "plan/plan.hpp"

namespace shoal {

// Its directions, ranges and shifts await the pilot.
DensityTable plan_densities(const Plan& plan);

// For people.
std::string axis_name(const Plan& plan, Axis axis);

PriorLaw prior_at(const Step& step, ClockKind clock, double time);

}  // namespace shoal
