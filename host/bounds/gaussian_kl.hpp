// Bounds on the KL divergence to the prior of x' = (1 - gamma) x + sigma xi
// (docs/methods/certificate.md).
#pragma once

#include <cmath>

#include "shoal/algorithms/noisy_step.hpp"

namespace shoal {

// The inverse of variance_decay, without the cancellation of 1 - sqrt(1 - decay).
inline double gamma_for_decay(double decay) { return decay / (1 + std::sqrt(1 - decay)); }

// The law of that step from N(0, start_std^2 I). If the start is the invariant law, it stands
// still.
struct MovingPrior {
  double gamma = 0;
  double sigma = 0;
  double start_std = 0;

  [[nodiscard]] double variance(double steps) const;
  // The gamma of the step that follows `steps` others, in the coordinates where the law stands
  // still. It is monotone in `steps`, and tends to gamma.
  [[nodiscard]] double gamma_after(double steps) const;
};

// KL(N(0, r I) || N(0, I)) in `dimension` dimensions.
double start_kl(double variance_ratio, double dimension);

// The gain that makes the next K least, given K and this step's L. It is capped, since the largest
// gain weighs on the certificate.
double best_gain(double gamma, double kl, double step_kl);

// Holds at every time if no step's L passes `largest_step_kl`.
double uniform_kl(double gamma, double start_kl, double largest_step_kl);

}  // namespace shoal
