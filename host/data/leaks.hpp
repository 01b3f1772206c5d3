// Finds the features that give the target away on their own.
#pragma once

#include <optional>

#include "data/arrangement.hpp"
#include "data/targets.hpp"
#include "shoal/finding.hpp"

namespace shoal {

std::optional<Finding> find_leaks(const RawTable& table, const Targets& targets,
                                  const Arrangement& arranged);

}  // namespace shoal
