// Gives a problem its step, and the start that goes with it.
#pragma once

#include "config/settings.hpp"
#include "shoal/backend/problem.hpp"

namespace shoal {

// It needs the problem's dimension.
void set_algorithm(Problem& problem, const Settings& settings);

}  // namespace shoal
