// The device's memory for a wave of up to so many chains.
#pragma once

#include <algorithm>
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

inline std::size_t workspace_floats(const Layout& layout, std::size_t chains) {
  return layout.global_floats *
         (layout.global_by_warps ? groups_of(kWarpThreads, chains) * kWarpThreads : chains);
}

class WaveMemory {
 public:
  WaveMemory(unsigned gpu, const Problem& problem, const Sizes& sizes, std::uint32_t chains)
      : workspace(gpu, std::max(workspace_floats(sizes.layout, chains),
                                workspace_floats(sizes.slices.layout, chains))),
        tapes(gpu, chains * sizes.slices.tape_floats),
        unfinished(gpu, sizes.slices.of_measures ? 1 : 0),
        last_stops(gpu, groups_of(sizes.unit_chains, chains)),
        tallies(gpu, last_stops.size() * problem.times()),
        chunk_sums(gpu, groups_of(sizes.chunk_chains, chains) * sizes.chunk_values),
        capacity_(chains),
        layout_(sizes.layout),
        shape_(wave_shape(problem, sizes.layout)),
        arrays_{{{gpu, shape_[0].size(chains)},
                 {gpu, shape_[1].size(chains)},
                 {gpu, shape_[2].size(chains)},
                 {gpu, shape_[3].size(chains)}}} {}

  [[nodiscard]] std::uint32_t capacity() const { return capacity_; }

  [[nodiscard]] Wave lay_out(const Setup& setup, std::uint64_t first_chain,
                             std::uint32_t chains) const {
    const bool interleaved = interleaves_weights(layout_);
    return {.setup = setup,
            .records = {.weights = reinterpret_cast<float*>(arrays_[0].data()),
                        .values = reinterpret_cast<float*>(arrays_[1].data()),
                        .counts = arrays_[2].data(),
                        .chains = chains,
                        .dimension = setup.dimension,
                        .weight_stride = interleaved ? chains : 1,
                        .chain_stride = interleaved ? 1 : setup.dimension},
            .layout = layout_,
            .cursors = reinterpret_cast<Cursor<OneLane>*>(arrays_[3].data()),
            .workspace = workspace.data(),
            .first_chain = first_chain};
  }

  [[nodiscard]] std::vector<float> download_weights(std::size_t count) const {
    return arrays_[0].download<float>(count);
  }

  [[nodiscard]] PausedWave pause(const WaveProgress& progress) const {
    PausedWave wave{progress};
    for (std::size_t i = 0; i < kWaveArrays; ++i) {
      wave.arrays[i] = arrays_[i].download(shape_[i].size(progress.chains));
    }
    return wave;
  }

  void restore(const PausedWave& wave) {
    for (std::size_t i = 0; i < kWaveArrays; ++i) {
      arrays_[i].upload(wave.arrays[i].data(), wave.arrays[i].size() * sizeof(std::uint32_t));
    }
  }

  // Nothing in these outlasts a pass.
  DeviceArray<float> workspace;
  DeviceArray<float> tapes;
  DeviceArray<std::uint32_t> unfinished;
  DeviceArray<std::uint32_t> last_stops;
  DeviceArray<TimeTally> tallies;
  DeviceArray<double> chunk_sums;

 private:
  std::uint32_t capacity_;
  Layout layout_;
  WaveShape shape_;
  std::array<DeviceArray<std::uint32_t>, kWaveArrays> arrays_;
};

}  // namespace shoal::cuda
