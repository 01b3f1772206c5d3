// Checks this machine's back ends against exact values and against each other.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "shoal/backend/backend.hpp"

namespace shoal {

struct Check {
  std::string device;
  std::string name;
  std::optional<std::string> failure;
};

using CheckSink = std::function<void(const Check&)>;

// Any back end, against exact values and the CPU's portable code.
void check_backend(const Backend& backend, const CheckSink& sink);

}  // namespace shoal
