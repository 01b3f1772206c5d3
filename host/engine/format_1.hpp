// The migration of checkpoints of format 1, whose keys hashed the layout of that release's structs.
#pragma once

#include <string>

#include "shoal/backend/problem.hpp"

namespace shoal {

// What that format named the problem's work. Empty if it could not run such a problem.
std::string format_1_digest(const Problem& problem);

}  // namespace shoal
