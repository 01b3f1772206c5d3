// The plain step with noise, and the weights that Nelson's inequality gives its ledger.
#pragma once

#include <cmath>

#include "shoal/chain/ledger.hpp"
#include "shoal/chain/step.hpp"

namespace shoal {

// x' = x - gamma x + sigma (noise + b), with b = -drift g. Written so, the step and the ledger
// share the same b, and 1 - gamma is never rounded.
struct NoisyStep {
  float gamma = 0;  // lambda eta
  float sigma = 0;
  float drift = 0;  // eta / sigma

  static NoisyStep of(const Step& step) {
    return {static_cast<float>(step.gamma), static_cast<float>(step.sigma),
            static_cast<float>(step.eta / step.sigma)};
  }

  template <class Entry>
  [[nodiscard]] SHOAL_INLINE Entry moved(Entry x, Entry noise_plus_b) const {
    return x + (noise_plus_b * sigma - x * gamma);
  }

  // |b|^2 / 2 for each unit of |g|^2.
  [[nodiscard]] SHOAL_INLINE float step_kl_per_grad_sq() const { return 0.5F * drift * drift; }
};

// 1 - rho^2, which is also sigma^2 over the prior's variance.
inline double variance_decay(double gamma) { return gamma * (2 - gamma); }

// The gain of Theorem 12 of the Poissonization paper.
inline double theorem_gain(double gamma) { return 2 - gamma; }

// The recursion K <- c(a) K + a L that Nelson's inequality allows for a gain a >= 1, in float32
// and rounded to the safe side.
inline LedgerWeights nelson_weights(double gamma, double gain) {
  const auto rounded_gain = static_cast<float>(gain);
  const double excess = rounded_gain - 1.0;
  if (excess == 0) return {};
  const double decay = excess * variance_decay(gamma) / (std::pow(1 - gamma, 2) + excess);
  return {rounded_gain, std::nextafter(static_cast<float>(decay), 0.0F)};
}

}  // namespace shoal
