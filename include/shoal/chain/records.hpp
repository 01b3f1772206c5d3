// What chains write down at the reported times, for measuring and tallying afterwards.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shoal/portability.hpp"

namespace shoal {

// What is averaged over chains.
enum class Quantity : std::uint8_t {
  kGradSq,
  kWeightSq,
  kTrainLoss,
  kTrainRisk,
  kTestRisk,
  kGap,
  kKlTheorem,  // these three are the ledger's
  kStatistic,
  kKlPath,
};
inline constexpr std::size_t kQuantities = 9;

// A step that no chain reaches.
inline constexpr std::uint32_t kNever = 0x7FFFFFFFU;

// A view of the records of `chains` chains. Neighbouring chains are neighbours in memory, so that
// a SIMD pack or a warp reads and writes whole lines. There is one slot more than there are
// times: it holds a paused chain's weights, and kNever as the stop after the last.
struct Records {
  float* weights = nullptr;
  float* values = nullptr;
  std::uint32_t* counts = nullptr;
  std::uint32_t chains = 0;
  std::uint32_t dimension = 0;
  std::uint32_t weight_stride = 0;  // between a chain's weights
  std::uint32_t chain_stride = 0;   // between two chains' first weights

  // Sizes, for one chain, of the three arrays.
  SHOAL_INLINE static std::size_t weights_per_chain(std::size_t times, std::size_t dimension) {
    return (times + 1) * dimension;
  }
  SHOAL_INLINE static std::size_t values_per_chain(std::size_t times) {
    return times * kQuantities;
  }
  SHOAL_INLINE static std::size_t counts_per_chain(std::size_t times) { return (times + 1) * 2; }
  SHOAL_INLINE static std::size_t bytes_per_chain(std::size_t times, std::size_t dimension) {
    return 4 * (weights_per_chain(times, dimension) + values_per_chain(times) +
                counts_per_chain(times));
  }

  // The same records, starting at another chain.
  [[nodiscard]] SHOAL_INLINE Records from_chain(std::uint32_t chain) const {
    Records view = *this;
    view.weights += std::size_t{chain} * chain_stride;
    view.values += chain;
    view.counts += chain;
    return view;
  }

  [[nodiscard]] SHOAL_INLINE float* weight(std::size_t time, std::size_t index) const {
    return weights + time * dimension * chains + index * weight_stride;
  }
  [[nodiscard]] SHOAL_INLINE float* value(std::size_t time, Quantity quantity) const {
    return values + (time * kQuantities + static_cast<std::size_t>(quantity)) * chains;
  }
  // The number of steps that the chain has taken at this time.
  [[nodiscard]] SHOAL_INLINE std::uint32_t* stop(std::size_t time) const {
    return counts + 2 * time * chains;
  }
  // How many of those left it finite.
  [[nodiscard]] SHOAL_INLINE std::uint32_t* finite_steps(std::size_t time) const {
    return counts + (2 * time + 1) * chains;
  }
};

}  // namespace shoal
