// How chains are laid over a GPU's threads and memory, by their model and its size.
// A network's size counts its weights, its gradient and one tile of activations. Two more vectors,
// as Metropolis has, halve what fits shared memory.
// Past 128 parameters, and in networks, chains share a row only through the cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "cuda/group_team.hpp"
#include "cuda/launcher.hpp"
#include "cuda/sharing_team.hpp"
#include "cuda/sparse_team.hpp"
#include "cuda/staging_team.hpp"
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

// While it steps, a warp stays together and stages its rows.
template <std::uint32_t Capacity>
struct StagedInRegisters : ThreadInRegisters<Capacity> {
  using Stager = StagingTeam<Capacity>;
  using Unstaged = ThreadInRegisters<Capacity>;
  static Layout layout(const Setup& /*setup*/, std::uint32_t vectors) {
    return {1, vectors, Stager::kSharedFloats, 0};
  }
};

// Two parameters, one row a step, and no option. So short a step would spend much of its time
// asking for the options, so the compiler is told.
struct PlainPair : ThreadInRegisters<2> {
  template <class Algorithm>
  static constexpr bool kIsFor = kVectors<Algorithm> == 2 && requires(Algorithm one) { one.box; };

  template <class Recipe>
  static bool suits(const Recipe& recipe) {
    const Setup& setup = recipe.setup;
    return setup.batch == 1 && setup.clip == 0 && setup.loss_bound == 0 &&
           setup.table.centre_scores == nullptr && recipe.algorithm.box == 0;
  }

  template <class Recipe>
  SHOAL_INLINE static Recipe with_constants(Recipe recipe) {
    recipe.setup.batch = 1;
    recipe.setup.clip = recipe.setup.loss_bound = recipe.algorithm.box = 0;
    return recipe;
  }

  SHOAL_INLINE static auto team(const Wave& wave, const Thread& /*thread*/,
                                std::uint32_t /*chain*/) {
    Table table = wave.setup.table;
    table.centre_scores = nullptr;
    return RegisterTeam<GpuLane, 2>(table);
  }
};

struct ThreadSharingRows {
  static constexpr std::uint32_t kThreadsPerChain = 1;
  // The work of a thread grows with the width. Past this a few chains would take too long.
  static constexpr std::uint32_t kWidest = 128;
  static Layout layout(const Setup& setup, std::uint32_t vectors) {
    return {1, vectors, 0, SharingTeam::workspace_floats(setup, vectors), true};
  }

  SHOAL_INLINE static SharingTeam team(const Wave& wave, const Thread& /*thread*/,
                                       std::uint32_t chain) {
    const std::uint32_t lane = chain % kWarpThreads;
    return {wave.setup, wave.workspace + (chain - lane) * wave.layout.global_floats + lane};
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

// A sparse row meets few weights, so these read the request's own, and write the part's sums in
// place.
template <std::uint32_t Threads>
struct OnSparseRows : InGlobalMemory<SparseTeam<Threads>, Threads> {
  static constexpr bool kWorksInPlace = true;
  static Layout layout(const Setup& setup, std::uint32_t /*vectors*/) {
    return InGlobalMemory<SparseTeam<Threads>, Threads>::layout(setup, 0);
  }
};

template <class Policy>
bool fits(const Setup& setup, std::uint32_t vectors, std::size_t shared_limit) {
  return shared_bytes(Policy::layout(setup, vectors)) <= shared_limit;
}

template <class Algorithm, class Use>
void with_score_policy(const Setup& setup, std::size_t shared_limit, const Use& use) {
  constexpr bool kAlwaysAllRows = kRowsRead<Algorithm> == RowsRead::kAll;
  if (setup.dimension <= 2) return use(ThreadInRegisters<2>{});
  if (setup.dimension <= 4) return use(ThreadInRegisters<4>{});
  if (setup.dimension <= 8) return use(ThreadInRegisters<8>{});
  if constexpr (kAlwaysAllRows) {
    if (setup.dimension <= 16) return use(ThreadInRegisters<16>{});
    if (setup.dimension <= 32) return use(ThreadInRegisters<32>{});
  } else {
    if constexpr (kVectors<Algorithm> <= 4) {  // more would spill
      if (setup.dimension <= 16) return use(StagedInRegisters<16>{});
    }
    if constexpr (kVectors<Algorithm> <= 2) {
      if (setup.dimension <= 32) return use(StagedInRegisters<32>{});
    }
  }
  if constexpr (kRowsRead<Algorithm> != RowsRead::kSampled) {
    const bool all_rows = kAlwaysAllRows || setup.batch == kAllRows;
    if (all_rows && setup.dimension <= ThreadSharingRows::kWidest) return use(ThreadSharingRows{});
  }
  if (fits<WarpInSharedMemory>(setup, kVectors<Algorithm>, shared_limit)) {
    return use(WarpInSharedMemory{});
  }
  use(WarpInGlobalMemory{});
}

// The card's limit chooses only between two places for the same team.
template <Family ModelFamily, class Algorithm, class Use>
void with_policy(const Setup& setup, std::size_t shared_limit, const Use& use) {
  if constexpr (ModelFamily == Family::kScore) {
    with_score_policy<Algorithm>(setup, shared_limit, use);
  } else if constexpr (ModelFamily == Family::kPerExample) {
    use(ThreadInGlobalMemory{});
  } else if (fits<NetworkWarpInSharedMemory>(setup, kVectors<Algorithm>, kSharedBytesOfAnyCard)) {
    use(NetworkWarpInSharedMemory{});
  } else if (fits<BlockInSharedMemory>(setup, kVectors<Algorithm>, shared_limit)) {
    use(BlockInSharedMemory{});
  } else {
    use(BlockInGlobalMemory{});
  }
}

// The weights and the gradient.
inline constexpr std::uint32_t kPartVectors = 2;

// For a part of a request's rows. Rows of up to two features hold their targets too, which only the
// registers' team knows.
template <Family ModelFamily, class Use>
void with_part_policy(const Setup& setup, std::size_t shared_limit, const Use& use) {
  if constexpr (ModelFamily != Family::kPerExample) {
    constexpr std::uint32_t kThreads = ModelFamily == Family::kScore ? kWarpThreads : kBlockThreads;
    if (setup.table.starts != nullptr) return use(OnSparseRows<kThreads>{});
  }
  if constexpr (ModelFamily == Family::kScore) {
    if (setup.dimension <= kInlineTargetColumn) return use(ThreadInRegisters<2>{});
    if (setup.dimension <= ThreadSharingRows::kWidest) return use(ThreadSharingRows{});
    use(WarpInGlobalMemory{});
  } else if constexpr (ModelFamily == Family::kPerExample) {
    use(ThreadInGlobalMemory{});
  } else if (fits<BlockInSharedMemory>(setup, kPartVectors, shared_limit)) {
    use(BlockInSharedMemory{});
  } else {
    use(BlockInGlobalMemory{});
  }
}

}  // namespace shoal::cuda
