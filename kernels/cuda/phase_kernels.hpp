// The lock-step engine's passes over the coordinates, each chain's spread over several blocks.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cuda/launcher.hpp"
#include "cuda/quad_memory.hpp"
#include "shoal/lock_step/act.hpp"
#include "shoal/lock_step/replay.hpp"

namespace shoal::cuda {

// The blocks of one chain. They fix the order of its sums, so they follow the dimension alone.
inline std::uint32_t chunks_of(std::uint32_t dimension) {
  constexpr std::size_t kMostChunks = 128;
  return static_cast<std::uint32_t>(
      std::min(groups_of(kBlockThreads, quads_of(dimension)), kMostChunks));
}

// A chain between its steps. A graph repeats its launches unchanged, so the number is here.
struct Stepping {
  Cursor<OneLane> cursor;
  std::uint32_t step = 0;
};

struct PhaseLaunch {
  Wave wave;  // whose cursors are those of the last pause
  lock_step::Group group;
  Stepping* stepping = nullptr;
  std::uint32_t chunks = 0;
  float* shares = nullptr;  // of two sums, for each chain and chunk
  lock_step::Act act;
  lock_step::Phase phase;
};

void launch_phase(const Algorithms::Any& algorithm, const PhaseLaunch& phase);

}  // namespace shoal::cuda
