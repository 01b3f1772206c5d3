#include "cuda/density_kernels.hpp"
#include "cuda/thread.hpp"
#include "platform.hpp"

namespace shoal::cuda {

// A block counts some chains at one time in shared memory. Integers add up the same in any order.
struct CountKernel {
  static constexpr std::uint32_t kChains = 4096;
  DensityWave wave;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    const DensityGrid& grid = wave.grid;
    const std::uint32_t time = thread.block % grid.times;
    const std::uint32_t first = thread.block / grid.times * kChains;
    const auto cells = static_cast<std::uint32_t>(grid.cells());
    auto* counts = reinterpret_cast<std::uint32_t*>(thread.shared);
    for (std::uint32_t cell = thread.index; cell < cells; cell += kBlockThreads) counts[cell] = 0;
    sync_block();
    for (std::uint32_t chain = first + thread.index;
         chain < first + kChains && chain < wave.records.chains; chain += kBlockThreads) {
      const Records records = wave.records.from_chain(chain);
      const auto read = [&](std::uint32_t i) { return *records.weight(time, i); };
      grid.count_chain(
          [&](std::uint32_t axis) { return grid.range(time, axis).place(grid.along(axis, read)); },
          [&](std::size_t cell) { atomic_add(counts + cell, 1); });
    }
    sync_block();
    for (std::uint32_t cell = thread.index; cell < cells; cell += kBlockThreads) {
      if (counts[cell] > 0) atomic_add(wave.counts + time * grid.cells() + cell, counts[cell]);
    }
  }
};

// A block takes one chunk at one time through shared memory, a tile at a time. Each sum has its
// own thread.
struct ProductKernel {
  static constexpr std::uint32_t kTileChains = 64;
  static constexpr std::uint32_t kStride = kTileChains + 1;  // puts the rows in different banks
  DensityWave wave;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    const DensityGrid& grid = wave.grid;
    const std::uint32_t first = thread.block / grid.times * wave.chunk_chains;
    const std::uint32_t left = wave.records.chains - first;
    const std::uint32_t chains = left < wave.chunk_chains ? left : wave.chunk_chains;
    for (std::uint32_t done = 0; done < chains; done += kTileChains) {
      load_tile(thread, wave.records.from_chain(first + done), chains - done);
      sync_block();
      add_tile(thread, done == 0);
      sync_block();
    }
  }

 private:
  SHOAL_INLINE void load_tile(const Thread& thread, const Records& records,
                              std::uint32_t chains) const {
    const std::uint32_t dimension = records.dimension;
    const std::size_t time = thread.block % wave.grid.times;
    const bool by_chain = records.chain_stride == 1;  // neighbouring threads read neighbours
    for (std::uint32_t at = thread.index; at < dimension * kTileChains; at += kBlockThreads) {
      const std::uint32_t i = by_chain ? at / kTileChains : at % dimension;
      const std::uint32_t chain = by_chain ? at % kTileChains : at / dimension;
      thread.shared[i * kStride + chain] =
          chain < chains
              ? *records.from_chain(chain).weight(time, i) - wave.grid.shifts[time * dimension + i]
              : 0;
    }
  }

  SHOAL_INLINE void add_tile(const Thread& thread, bool is_first) const {
    const std::uint32_t dimension = wave.grid.dimension;
    double* sums = wave.chunk_sums + thread.block * wave.grid.sums();
    const auto add = [&](std::uint32_t entry, const auto& term) {
      float sum = 0;
      for (std::uint32_t chain = 0; chain < kTileChains; ++chain) sum += term(chain);
      sums[entry] = (is_first ? 0 : sums[entry]) + sum;
    };
    const float* tile = thread.shared;
    for (std::uint32_t i = thread.index; i < dimension; i += kBlockThreads) {
      add(i, [&](std::uint32_t chain) { return tile[i * kStride + chain]; });
    }
    for (std::uint32_t i = 0, j = thread.index;; j += kBlockThreads) {
      while (j > i) j -= ++i;
      if (i >= dimension) return;
      add(dimension + i * (i + 1) / 2 + j, [&](std::uint32_t chain) {
        return tile[i * kStride + chain] * tile[j * kStride + chain];
      });
    }
  }
};

SHOAL_INLINE std::size_t place_in_grid(const Thread& thread) {
  return std::size_t{thread.block} * kBlockThreads + thread.index;
}

struct AddChunksKernel {
  DensityWave wave;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    const std::size_t entry = place_in_grid(thread);
    const std::size_t entries = wave.grid.times * wave.grid.sums();
    if (entry >= entries) return;
    double sum = wave.sums[entry];
    for (std::size_t chunk = 0, end = wave.chunks(); chunk < end; ++chunk) {
      sum += wave.chunk_sums[chunk * entries + entry];
    }
    wave.sums[entry] = sum;
  }
};

// For a wide model: a thread for each time and coordinate.
struct SquareKernel {
  DensityWave wave;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    const std::size_t dimension = wave.grid.dimension;
    const std::size_t time = place_in_grid(thread) / dimension;
    const std::size_t i = place_in_grid(thread) % dimension;
    if (time >= wave.grid.times) return;
    double* sums = wave.sums + time * wave.grid.sums() + i;
    double sum = sums[0];
    double squares = sums[dimension];
    for (std::uint32_t chain = 0; chain < wave.records.chains; ++chain) {
      const double value = *wave.records.from_chain(chain).weight(time, i);
      sum += value;
      squares += value * value;
    }
    sums[0] = sum;
    sums[dimension] = squares;
  }
};

void tally_densities(const DensityWave& wave) {
  const DensityGrid& grid = wave.grid;
  const auto groups = [](std::size_t count, std::size_t each) {
    return static_cast<std::uint32_t>((count + each - 1) / each);
  };
  if (grid.axis_count > 0) {
    launch(CountKernel{wave}, grid.times * groups(wave.records.chains, CountKernel::kChains),
           grid.cells() * sizeof(std::uint32_t));
  }
  if (grid.moments == Moments::kProducts) {
    launch(ProductKernel{wave}, grid.times * wave.chunks(),
           sizeof(float) * grid.dimension * ProductKernel::kStride);
    launch(AddChunksKernel{wave}, groups(grid.times * grid.sums(), kBlockThreads), 0);
  } else if (grid.moments == Moments::kSquares) {
    launch(SquareKernel{wave}, groups(std::size_t{grid.times} * grid.dimension, kBlockThreads), 0);
  }
}

}  // namespace shoal::cuda
