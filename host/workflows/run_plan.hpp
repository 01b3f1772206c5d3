// A whole run: the device check, the warm start, the pilot, the chains, and the analysis. It prints
// nothing.
#pragma once

#include "analysis/result.hpp"
#include "engine/device.hpp"
#include "engine/simulate.hpp"
#include "plan/plan.hpp"

namespace shoal {

// Throws InputError, with the sizes, if the run will not fit the memory.
void require_room(const Plan& plan, const Device& device);

Result run(const Plan& plan, const Device& device, const Progress& progress = {});

}  // namespace shoal
