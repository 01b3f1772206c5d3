// The log likelihood ratio of an even mixture, from those of its parts.
#pragma once

#include <cstdint>

#include "shoal/lane.hpp"

namespace shoal {

// Keeps exponentials in range. A term that is this small rounds up, to the safe side.
inline constexpr float kLargestExponent = 20;

template <class Real>
struct LogMeanExp {
  Real largest{};
  Real sum{};  // of exp(term - largest)

  SHOAL_INLINE void add(Real term, bool first) {
    const Real next = first ? term : select(largest < term, term, largest);
    const auto power = [&](Real of) { return exponential(at_least(of - next, -kLargestExponent)); };
    sum = first ? Real(1.0F) : sum * power(largest) + power(term);
    largest = next;
  }

  // The last term carries a NaN through, which a SIMD logarithm does not.
  [[nodiscard]] SHOAL_INLINE Real value(std::uint32_t count) const {
    return largest + logarithm(sum / static_cast<float>(count)) + sum * 0.0F;
  }
};

}  // namespace shoal
