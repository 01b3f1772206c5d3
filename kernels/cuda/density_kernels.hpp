// Adds a wave's chains to histograms and moments that stay on the device.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shoal/chain/density_grid.hpp"
#include "shoal/chain/records.hpp"

namespace shoal::cuda {

struct DensityWave {
  // Moments are summed within each chunk, and then chunk after chunk. A chunk never spans two
  // units, so the size of a wave changes no bit.
  static constexpr std::uint32_t kLargestChunk = 256;

  DensityGrid grid;
  Records records;
  std::uint32_t chunk_chains = kLargestChunk;
  double* chunk_sums = nullptr;  // room for chunk_values()
  std::uint32_t* counts = nullptr;
  double* sums = nullptr;

  [[nodiscard]] SHOAL_INLINE std::uint32_t chunks() const {
    return (records.chains + chunk_chains - 1) / chunk_chains;
  }
  [[nodiscard]] static std::size_t chunk_values(const DensityGrid& grid) {
    return grid.times * grid.sums();
  }
};

// No launch has much more than `launch_work` multiply-adds.
void tally_densities(const DensityWave& wave, double launch_work);

}  // namespace shoal::cuda
