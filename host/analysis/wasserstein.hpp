// Proposition 13's bound, which is not linear in the chains' means and so needs them at every step.
#pragma once

#include "engine/simulate.hpp"
#include "plan/plan.hpp"

namespace shoal {

// From chains of its own. The plan must have the constants.
Estimates wasserstein_kl(const Engine& engine, const Plan& plan, const Problem& problem,
                         const Progress& progress);

}  // namespace shoal
