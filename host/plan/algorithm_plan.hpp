// Turns a resolved step into the float32 one that the chains take.
#pragma once

#include "config/step.hpp"
#include "shoal/backend/problem.hpp"

namespace shoal {

// Fills in the problem's algorithm, initial and any given step size. It needs the dimension.
void set_algorithm(Problem& problem, const ResolvedStep& step, const Settings& settings);

}  // namespace shoal
