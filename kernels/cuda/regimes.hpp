// How chains are laid over a GPU's threads and memory, by their model and its size.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/group_team.hpp"
#include "cuda/launcher.hpp"
#include "cuda/warp_team.hpp"
#include "shoal/chain/register_team.hpp"

namespace shoal::cuda {

template <std::uint32_t Capacity>
struct ThreadInRegisters {
  static constexpr std::uint32_t kThreadsPerChain = 1;
  static Layout layout(const Setup& /*setup*/, std::uint32_t vectors) { return {1, vectors}; }

  SHOAL_INLINE static auto team(const Wave& wave, const Thread& /*thread*/,
                                std::uint32_t /*chain*/) {
    return RegisterTeam<GpuLane, Capacity>(wave.setup.table);
  }
};

// The chains' vectors are interleaved, so that a warp reads whole lines.
struct ThreadInGlobalMemory {
  static constexpr std::uint32_t kThreadsPerChain = 1;
  static Layout layout(const Setup& setup, std::uint32_t vectors) {
    return {1, vectors, 0, GroupTeam<1>::workspace_floats(setup, vectors)};
  }

  SHOAL_INLINE static GroupTeam<1> team(const Wave& wave, const Thread& /*thread*/,
                                        std::uint32_t chain) {
    return {wave.setup, wave.layout.vectors, 0, wave.workspace + chain, wave.records.chains};
  }
};

template <class Team, std::uint32_t Threads>
struct InSharedMemory {
  static constexpr std::uint32_t kThreadsPerChain = Threads;
  static Layout layout(const Setup& setup, std::uint32_t vectors) {
    return {Threads, vectors, Team::workspace_floats(setup, vectors), 0};
  }

  SHOAL_INLINE static Team team(const Wave& wave, const Thread& thread, std::uint32_t /*chain*/) {
    return {wave.setup, wave.layout.vectors, thread.index % Threads,
            thread.shared + thread.index / Threads * wave.layout.shared_floats};
  }
};

template <class Team, std::uint32_t Threads>
struct InGlobalMemory {
  static constexpr std::uint32_t kThreadsPerChain = Threads;
  static Layout layout(const Setup& setup, std::uint32_t vectors) {
    return {Threads, vectors, 0, Team::workspace_floats(setup, vectors)};
  }

  SHOAL_INLINE static Team team(const Wave& wave, const Thread& thread, std::uint32_t chain) {
    return {wave.setup, wave.layout.vectors, thread.index % Threads,
            wave.workspace + chain * wave.layout.global_floats};
  }
};

struct WarpInSharedMemory : InSharedMemory<WarpTeam, kWarpThreads> {};
struct WarpInGlobalMemory : InGlobalMemory<WarpTeam, kWarpThreads> {};
struct NetworkWarpInSharedMemory : InSharedMemory<GroupTeam<kWarpThreads>, kWarpThreads> {};
struct BlockInSharedMemory : InSharedMemory<GroupTeam<kBlockThreads>, kBlockThreads> {};
struct BlockInGlobalMemory : InGlobalMemory<GroupTeam<kBlockThreads>, kBlockThreads> {};

inline std::size_t shared_bytes(const Layout& layout) {
  return kBlockThreads / layout.threads_per_chain * layout.shared_floats * sizeof(float);
}

template <class Regime>
bool fits(const Setup& setup, std::uint32_t vectors) {
  // The most that a block gets on every card without asking for more.
  constexpr std::size_t kSharedBytesPerBlock = std::size_t{48} << 10U;
  return shared_bytes(Regime::layout(setup, vectors)) <= kSharedBytesPerBlock;
}

template <std::uint32_t Vectors, class Use>
void with_score_regime(const Setup& setup, const Use& use) {
  if (setup.dimension <= 2) return use(ThreadInRegisters<2>{});
  if (setup.dimension <= 4) return use(ThreadInRegisters<4>{});
  if (setup.dimension <= 8) return use(ThreadInRegisters<8>{});
  if (setup.dimension <= 16) return use(ThreadInRegisters<16>{});
  if constexpr (Vectors <= 2) {  // more would spill
    if (setup.dimension <= 32) return use(ThreadInRegisters<32>{});
  }
  if (fits<WarpInSharedMemory>(setup, Vectors)) return use(WarpInSharedMemory{});
  use(WarpInGlobalMemory{});
}

template <Family ModelFamily, std::uint32_t Vectors, class Use>
void with_regime(const Setup& setup, const Use& use) {
  if constexpr (ModelFamily == Family::kScore) {
    with_score_regime<Vectors>(setup, use);
  } else if constexpr (ModelFamily == Family::kPerExample) {
    use(ThreadInGlobalMemory{});
  } else if (fits<NetworkWarpInSharedMemory>(setup, Vectors)) {
    use(NetworkWarpInSharedMemory{});
  } else if (fits<BlockInSharedMemory>(setup, Vectors)) {
    use(BlockInSharedMemory{});
  } else {
    use(BlockInGlobalMemory{});
  }
}

}  // namespace shoal::cuda
