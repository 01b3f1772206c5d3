// The device's memory for a wave of up to so many chains.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cuda/device_memory.hpp"
#include "cuda/paused_wave.hpp"
#include "cuda/sizes.hpp"

namespace shoal::cuda {

// Neighbouring threads should touch neighbouring weights: other chains', or their own chain's.
inline bool interleaves_weights(const Layout& layout) { return layout.threads_per_chain == 1; }

inline WaveShape wave_shape(const Problem& problem, const Layout& layout) {
  const std::size_t together = interleaves_weights(layout) ? 1 : problem.dimension;
  return {
      {{Records::weights_per_chain(problem.weight_slots(), problem.dimension) / together, together},
       {Records::values_per_chain(problem.times()), 1},
       {Records::counts_per_chain(problem.times()), 1},
       {1, sizeof(Cursor<OneLane>) / sizeof(std::uint32_t)}}};
}

class WaveMemory {
 public:
  WaveMemory(unsigned gpu, const Problem& problem, const Sizes& sizes, std::uint32_t chains)
      : workspace(zeros<float>(gpu, workspace_floats(sizes.layout, chains))),
        tallies(zeros<TimeTally>(gpu, groups_of(sizes.unit_chains, chains) * problem.times())),
        chunk_sums(zeros<double>(gpu, groups_of(sizes.chunk_chains, chains) * sizes.chunk_values)),
        capacity_(chains),
        layout_(sizes.layout),
        shape_(wave_shape(problem, sizes.layout)),
        arrays_{zeros<std::uint32_t>(gpu, shape_[0].size(chains)),
                zeros<std::uint32_t>(gpu, shape_[1].size(chains)),
                zeros<std::uint32_t>(gpu, shape_[2].size(chains)),
                zeros<std::uint32_t>(gpu, shape_[3].size(chains))} {}

  [[nodiscard]] std::uint32_t capacity() const { return capacity_; }

  [[nodiscard]] Wave lay_out(const Setup& setup, std::uint64_t first_chain, std::uint32_t chains) {
    const bool interleaved = interleaves_weights(layout_);
    return {.setup = setup,
            .records = {.weights = reinterpret_cast<float*>(raw(arrays_[0])),
                        .values = reinterpret_cast<float*>(raw(arrays_[1])),
                        .counts = raw(arrays_[2]),
                        .chains = chains,
                        .dimension = setup.dimension,
                        .weight_stride = interleaved ? chains : 1,
                        .chain_stride = interleaved ? 1 : setup.dimension},
            .layout = layout_,
            .cursors = reinterpret_cast<Cursor<OneLane>*>(raw(arrays_[3])),
            .workspace = raw(workspace),
            .first_chain = first_chain};
  }

  [[nodiscard]] PausedWave pause(const WaveProgress& progress) {
    PausedWave wave{progress};
    for (std::size_t i = 0; i < kWaveArrays; ++i) {
      wave.arrays[i] = download(raw(arrays_[i]), shape_[i].size(progress.chains));
    }
    return wave;
  }

  void restore(const PausedWave& wave) {
    for (std::size_t i = 0; i < kWaveArrays; ++i) {
      thrust::copy(wave.arrays[i].begin(), wave.arrays[i].end(), arrays_[i].begin());
    }
  }

  // Nothing in these outlasts a pass.
  DeviceVector<float> workspace;
  DeviceVector<TimeTally> tallies;
  DeviceVector<double> chunk_sums;

 private:
  std::uint32_t capacity_;
  Layout layout_;
  WaveShape shape_;
  std::array<DeviceVector<std::uint32_t>, kWaveArrays> arrays_;
};

}  // namespace shoal::cuda
