// The population risk of the kept models, where the rows come from a known law.
#pragma once

#include <span>

#include "engine/simulate.hpp"
#include "plan/plan.hpp"

namespace shoal {

// `samples` holds the models' own weights, by time and kept chain. Each model's risk is a closed
// form where there is one, and otherwise its mean over fresh rows of its own.
Estimates true_risk(const Plan& plan, const SyntheticSource& source, std::span<const float> samples,
                    const Progress& progress);

}  // namespace shoal
