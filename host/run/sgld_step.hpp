// Resolves the ways to state SGLD's constants into the float32 step that the chains take.
#pragma once

#include <cstdint>

#include "run/settings.hpp"
#include "shoal/algorithms/sgld.hpp"

namespace shoal {

// x' = (1 - gamma) x - eta g + sigma xi, from N(0, init_std^2).
struct ResolvedStep {
  double eta = 0;
  double sigma = 0;
  double beta = 0;
  double lambda = 0;
  double gamma = 0;
  double prior_std = 0;
  double init_std = 0;
};

// Throws InputError if the step has no invariant prior, or float32 cannot follow it.
ResolvedStep resolve_step(const StepSettings& settings);

Sgld make_sgld(const ResolvedStep& step, std::uint32_t dimension);

}  // namespace shoal
