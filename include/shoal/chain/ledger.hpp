// The numbers that a chain carries beside its weights (docs/methods/certificate.md).
#pragma once

#include <cstdint>

#include "shoal/lane.hpp"

namespace shoal {

// Kahan's sum: float32 arithmetic that does not lose small terms, however many come.
template <class Real>
struct CompensatedSum {
  Real value{};
  Real excess{};

  SHOAL_INLINE void add(Real term) {
    const Real corrected = term - excess;
    const Real next = value + corrected;
    excess = (next - value) - corrected;
    value = next;
  }
};

// One step of the recursion K <- (1 - decay) K + gain L. Holding the decay, not 1 - decay, keeps
// its digits when it is tiny.
struct LedgerWeights {
  float gain = 1;
  float decay = 0;

  template <class Real>
  SHOAL_INLINE void apply(CompensatedSum<Real>& sum, Real term) const {
    sum.add(term * gain - sum.value * decay);
  }
};

// A value for every step. An entry covers 2^shift steps, and the last one all that follow.
template <class Value>
struct Schedule {
  const Value* entries = nullptr;
  std::uint32_t last = 0;
  std::uint32_t shift = 0;

  [[nodiscard]] SHOAL_INLINE Value at(std::uint32_t step) const {
    const std::uint32_t index = step >> shift;
    return entries[index < last ? index : last];
  }
};

template <class Real>
struct Ledger {
  CompensatedSum<Real> theorem;    // its mean is the algorithm's published KL bound
  CompensatedSum<Real> statistic;  // its mean is kl_sharp, or as LedgerKind says
  CompensatedSum<Real> path;       // Z: its mean is kl_path, and it enters the certificate
  Real loss{};                     // the training loss that a Gibbs sampler saw last
};

}  // namespace shoal
