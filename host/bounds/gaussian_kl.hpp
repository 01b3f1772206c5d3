// Bounds on the KL divergence to the invariant prior of x' = (1 - gamma) x + sigma xi
// (docs/methods.md).
#pragma once

#include "shoal/chain/ledger.hpp"

namespace shoal {

// 1 - rho^2, which is also sigma^2 over the prior's variance.
inline double variance_decay(double gamma) { return gamma * (2 - gamma); }

// KL(N(0, r I) || N(0, I)) in `dimension` dimensions.
double start_kl(double variance_ratio, double dimension);

// The recursion K <- c(a) K + a L that Nelson's inequality allows for a gain a >= 1, in float32
// and rounded to the safe side.
LedgerWeights nelson_weights(double gamma, double gain);

// The gain of Theorem 12 of the Poissonization paper.
inline double theorem_gain(double gamma) { return 2 - gamma; }

// The gain that makes the next K least, given K and this step's L. It is capped, since the largest
// gain weighs on the certificate.
double best_gain(double gamma, double kl, double step_kl);

// Holds at every time if no step's L passes `largest_step_kl`.
double uniform_kl(double gamma, double start_kl, double largest_step_kl);

}  // namespace shoal
