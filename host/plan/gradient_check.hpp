// Checks a user's gradient against finite differences of their loss, on the run's own rows.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "plan/plan.hpp"

namespace shoal {

struct GradientCheck {
  std::size_t compared = 0;
  std::optional<std::string> fault;  // the first one found
};

// The plan's model must be the user's own.
GradientCheck check_gradient(const Plan& plan);

}  // namespace shoal
