// A wave in mid-run, in the host's memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace shoal::cuda {

// How far a wave has come.
struct WaveProgress {
  std::uint32_t chains = 0;
  std::uint32_t step = 0;  // that it takes next
  std::uint32_t last_step = 0;
  std::uint32_t measured = 0;  // times
};

// One of a wave's arrays is so many rows, in each of which every chain in turn has so many words.
struct ArrayShape {
  std::size_t rows = 0;
  std::size_t words = 0;

  [[nodiscard]] std::size_t size(std::size_t chains) const { return rows * words * chains; }
};

// The weights, values and counts of the records, and the cursors.
inline constexpr std::size_t kWaveArrays = 4;
using WaveShape = std::array<ArrayShape, kWaveArrays>;

struct PausedWave {
  WaveProgress progress;
  std::array<std::vector<std::uint32_t>, kWaveArrays> arrays;

  [[nodiscard]] bool has_shape(const WaveShape& shape) const {
    for (std::size_t i = 0; i < kWaveArrays; ++i) {
      if (arrays[i].size() != shape[i].size(progress.chains)) return false;
    }
    return true;
  }

  // Some of its chains, as a wave of their own.
  [[nodiscard]] PausedWave part(const WaveShape& shape, std::uint32_t first,
                                std::uint32_t chains) const {
    PausedWave piece{progress};
    piece.progress.chains = chains;
    for (std::size_t i = 0; i < kWaveArrays; ++i) {
      piece.arrays[i].reserve(shape[i].size(chains));
      for (std::size_t row = 0; row < shape[i].rows; ++row) {
        const auto* from = arrays[i].data() + (row * progress.chains + first) * shape[i].words;
        piece.arrays[i].insert(piece.arrays[i].end(), from, from + chains * shape[i].words);
      }
    }
    return piece;
  }
};

template <class Archive>
void serialize(Archive& archive, PausedWave& wave) {
  WaveProgress& progress = wave.progress;
  archive(progress.chains, progress.step, progress.last_step, progress.measured, wave.arrays);
}

}  // namespace shoal::cuda
