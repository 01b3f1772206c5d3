// How chains are laid over a GPU's threads and memory, by their number of parameters.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/warp_team.hpp"
#include "shoal/chain/register_team.hpp"

namespace shoal::cuda {

template <std::uint32_t Capacity>
struct ThreadInRegisters {
  static constexpr std::uint32_t kThreadsPerChain = 1;
  static std::size_t shared_floats(std::uint32_t /*width*/) { return 0; }
  static std::size_t global_floats(std::uint32_t /*width*/) { return 0; }

  SHOAL_INLINE static auto team(const Table& table, const Thread& /*thread*/, float* /*global*/,
                                std::uint32_t /*chain*/) {
    return RegisterTeam<GpuLane, Capacity>(table);
  }
};

struct WarpInSharedMemory {
  static constexpr std::uint32_t kThreadsPerChain = kWarpThreads;
  static std::size_t shared_floats(std::uint32_t width) {
    return WarpTeam::workspace_floats(width);
  }
  static std::size_t global_floats(std::uint32_t /*width*/) { return 0; }

  SHOAL_INLINE static WarpTeam team(const Table& table, const Thread& thread, float* /*global*/,
                                    std::uint32_t /*chain*/) {
    const std::size_t warp = thread.index / kWarpThreads;
    return {table, thread.index % kWarpThreads,
            thread.shared + warp * WarpTeam::workspace_floats(table.width)};
  }
};

struct WarpInGlobalMemory {
  static constexpr std::uint32_t kThreadsPerChain = kWarpThreads;
  static std::size_t shared_floats(std::uint32_t /*width*/) { return 0; }
  static std::size_t global_floats(std::uint32_t width) {
    return WarpTeam::workspace_floats(width);
  }

  SHOAL_INLINE static WarpTeam team(const Table& table, const Thread& thread, float* global,
                                    std::uint32_t chain) {
    return {table, thread.index % kWarpThreads,
            global + chain * WarpTeam::workspace_floats(table.width)};
  }
};

// The most that a block gets on every card without asking for more.
inline constexpr std::size_t kSharedBytesPerBlock = std::size_t{48} << 10U;

template <class Regime>
std::size_t shared_bytes(std::uint32_t width) {
  return kBlockThreads / Regime::kThreadsPerChain * Regime::shared_floats(width) * sizeof(float);
}

template <class Use>
auto with_regime(std::uint32_t width, const Use& use) {
  if (width <= 2) return use(ThreadInRegisters<2>{});
  if (width <= 4) return use(ThreadInRegisters<4>{});
  if (width <= 8) return use(ThreadInRegisters<8>{});
  if (width <= 16) return use(ThreadInRegisters<16>{});
  if (width <= 32) return use(ThreadInRegisters<32>{});
  if (shared_bytes<WarpInSharedMemory>(width) <= kSharedBytesPerBlock) {
    return use(WarpInSharedMemory{});
  }
  return use(WarpInGlobalMemory{});
}

}  // namespace shoal::cuda
