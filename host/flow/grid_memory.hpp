// Refuses a grid that the memory will not hold.
#pragma once

#include <string>

#include "shoal/backend/memory.hpp"

namespace shoal::flow {

// Half of what is free, since several such tables live side by side.
inline void require_grid_memory(double bytes, double free_bytes, const char* what) {
  if (bytes <= free_bytes / 2) return;
  throw InputError(std::string(what) + " would need at least " + as_size(bytes) +
                       " on this grid, over half of the " + as_size(free_bytes) + " that is free",
                   "Lower --grid-points or --points, or give --batch full");
}

}  // namespace shoal::flow
