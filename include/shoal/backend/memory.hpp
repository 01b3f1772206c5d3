// Refuses work that the memory will not hold, before it starts.
#pragma once

#include <array>
#include <cstdio>
#include <string>

#include "shoal/errors.hpp"

namespace shoal {

inline std::string as_size(double bytes) {
  std::array<char, 64> text{};
  const bool large = bytes >= 1e9;
  std::snprintf(text.data(), text.size(), "%.1f %s", bytes / (large ? 1e9 : 1e6),
                large ? "GB" : "MB");
  return text.data();
}

// `memory` names it, as in "memory on GPU 0".
inline void require_memory(double needed, double free, const std::string& memory) {
  if (needed <= free) return;
  throw InputError("this model needs " + as_size(needed) + " of " + memory + ", and " +
                       as_size(free) + " is free",
                   "Make the model smaller, or report fewer times with --points");
}

}  // namespace shoal
