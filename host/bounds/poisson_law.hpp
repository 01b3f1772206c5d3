// The number of steps that a Poisson clock has allowed by some time.
#pragma once

#include <cstdint>
#include <vector>

namespace shoal {

// A law on fewest_steps, fewest_steps + 1, ..., up to a constant factor.
struct StepLaw {
  std::uint32_t fewest_steps = 0;
  std::vector<double> weights;
};

// The mass left outside is under 1e-13.
StepLaw poisson_law(double mean);

}  // namespace shoal
