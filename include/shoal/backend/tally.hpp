// Sums over chains. Their size does not depend on the number of chains.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "shoal/backend/densities.hpp"
#include "shoal/chain/records.hpp"
#include "shoal/lane.hpp"

namespace shoal {

// The sums at one reported time.
struct TimeTally {
  std::array<double, kQuantities> sum{};
  std::array<double, kQuantities> sum_of_squares{};
  std::uint64_t chains = 0;
  std::uint64_t steps = 0;
  std::uint64_t unmoved = 0;  // chains that have taken no step
  std::uint64_t diverged = 0;
  std::uint32_t first_diverged_step = kNever;

  // The tally of the first chain of `records`.
  SHOAL_INLINE static TimeTally of_chain(const Records& records, std::uint32_t time) {
    TimeTally tally;
    tally.chains = 1;
    tally.steps = *records.stop(time);
    tally.unmoved = tally.steps == 0 ? 1 : 0;
    float poison = 0;  // NaN once any value is not finite
    SHOAL_UNROLL
    for (std::size_t q = 0; q < kQuantities; ++q) {
      const float value = *records.value(time, static_cast<Quantity>(q));
      tally.sum[q] = value;
      tally.sum_of_squares[q] = tally.sum[q] * tally.sum[q];
      poison += value * 0;
    }
    if (!is_finite(poison)) {
      const std::uint32_t finite = *records.finite_steps(time);
      tally.diverged = 1;
      tally.first_diverged_step = finite < tally.steps ? finite + 1 : finite;
    }
    return tally;
  }

  SHOAL_INLINE void merge(const TimeTally& other) {
    SHOAL_UNROLL
    for (std::size_t q = 0; q < kQuantities; ++q) {
      sum[q] += other.sum[q];
      sum_of_squares[q] += other.sum_of_squares[q];
    }
    chains += other.chains;
    steps += other.steps;
    unmoved += other.unmoved;
    diverged += other.diverged;
    if (other.first_diverged_step < first_diverged_step) {
      first_diverged_step = other.first_diverged_step;
    }
  }
};

// One entry for each reported time. Floating-point sums depend on their order, so tallies are
// always merged in the order of their chains.
struct Tally : std::vector<TimeTally> {
  using vector::vector;
  DensityTally densities;
};

template <class Archive>
void serialize(Archive& archive, TimeTally& tally) {
  archive(tally.sum, tally.sum_of_squares, tally.chains, tally.steps, tally.unmoved, tally.diverged,
          tally.first_diverged_step);
}

template <class Archive>
void serialize(Archive& archive, DensityTally& tally) {
  archive(tally.counts, tally.sums);
}

template <class Archive>
void serialize(Archive& archive, Tally& tally) {
  archive(static_cast<std::vector<TimeTally>&>(tally), tally.densities);
}

inline void merge(Tally& total, const Tally& part) {
  total.resize(part.size());
  for (std::size_t time = 0; time < part.size(); ++time) total[time].merge(part[time]);
  total.densities.merge(part.densities);
}

}  // namespace shoal
