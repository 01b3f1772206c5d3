#include "cuda/density_kernels.hpp"
#include "cuda/launch_in_parts.hpp"
#include "cuda/thread.hpp"
#include "platform.hpp"

namespace shoal::cuda {

// A block counts some chains at one time in shared memory. Integers add up the same in any order.
struct CountKernel {
  DensityWave wave;
  std::uint32_t chains = 0;  // for each block

  SHOAL_INLINE void operator()(const Thread& thread) const {
    const DensityGrid& grid = wave.grid;
    const std::uint32_t time = thread.block % grid.times;
    const std::uint32_t first = thread.block / grid.times * chains;
    const auto cells = static_cast<std::uint32_t>(grid.cells());
    auto* counts = reinterpret_cast<std::uint32_t*>(thread.shared);
    for (std::uint32_t cell = thread.index; cell < cells; cell += kBlockThreads) counts[cell] = 0;
    sync_block();
    for (std::uint32_t chain = first + thread.index;
         chain < first + chains && chain < wave.records.chains; chain += kBlockThreads) {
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

struct AddChunksKernel {
  DensityWave wave;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    const std::size_t entry = thread.in_grid();
    const std::size_t entries = wave.grid.times * wave.grid.sums();
    if (entry >= entries) return;
    double sum = wave.sums[entry];
    for (std::size_t chunk = 0, end = wave.chunks(); chunk < end; ++chunk) {
      sum += wave.chunk_sums[chunk * entries + entry];
    }
    wave.sums[entry] = sum;
  }
};

// For a wide model: a thread for each chunk, time and coordinate.
struct SquareKernel {
  DensityWave wave;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    const std::size_t dimension = wave.grid.dimension;
    const std::size_t i = thread.in_grid() % dimension;
    const std::size_t chunk_and_time = thread.in_grid() / dimension;
    const std::size_t time = chunk_and_time % wave.grid.times;
    const std::size_t first = chunk_and_time / wave.grid.times * wave.chunk_chains;
    if (first >= wave.records.chains) return;
    double sum = 0;
    double squares = 0;
    for (auto chain = static_cast<std::uint32_t>(first);
         chain < first + wave.chunk_chains && chain < wave.records.chains; ++chain) {
      const double value = *wave.records.from_chain(chain).weight(time, i);
      sum += value;
      squares += value * value;
    }
    double* sums = wave.chunk_sums + chunk_and_time * wave.grid.sums() + i;
    sums[0] = sum;
    sums[dimension] = squares;
  }
};

void tally_densities(const DensityWave& wave, double launch_work) {
  const DensityGrid& grid = wave.grid;
  if (grid.times == 0) return;
  const double pass = 1.0 * wave.records.chains * grid.times * grid.dimension / launch_work;
  if (grid.axis_count > 0) {
    // A wide chain takes long to project, so each gets a thread.
    const std::uint32_t chains = grid.dimension <= kWidestCovariance ? 4096 : kBlockThreads;
    launch_in_parts(CountKernel{wave, chains},
                    grid_of(grid.times * groups_of(chains, wave.records.chains)),
                    grid.cells() * sizeof(std::uint32_t), pass * grid.axis_count);
  }
  if (grid.moments == Moments::kNone) return;
  const std::size_t chunks_and_times = std::size_t{wave.chunks()} * grid.times;
  if (grid.moments == Moments::kProducts) {
    launch_in_parts(ProductKernel{wave}, grid_of(chunks_and_times),
                    sizeof(float) * grid.dimension * ProductKernel::kStride,
                    pass * grid.dimension / 2);
  } else {
    launch(SquareKernel{wave}, grid_for_threads(chunks_and_times * grid.dimension), 0);
  }
  launch(AddChunksKernel{wave}, grid_for_threads(grid.times * grid.sums()), 0);
}

}  // namespace shoal::cuda
