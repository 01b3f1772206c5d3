// A whole run: the device check, the pilot, the chains, and the analysis. It prints nothing.
#pragma once

#include "run/device.hpp"
#include "run/plan.hpp"
#include "run/result.hpp"
#include "run/simulate.hpp"

namespace shoal {

Result run(const Plan& plan, const Device& device, const Progress& progress = {});

}  // namespace shoal
