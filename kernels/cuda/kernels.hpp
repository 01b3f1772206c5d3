// The three kernels. Each finds its chain and hands it to the shared chain mathematics.
#pragma once

#include <cstdint>

#include "cuda/regimes.hpp"
#include "shoal/chain/measure.hpp"
#include "shoal/chain/walk.hpp"

namespace shoal::cuda {

// The chains that are on the device together, and their memory there.
template <class Regime, class Recipe>
struct Wave {
  Recipe recipe;
  Records records;
  Cursor<GpuLane>* cursors = nullptr;
  float* workspace = nullptr;
  std::uint64_t first_chain = 0;
  std::uint32_t chains = 0;

  template <class Work>
  SHOAL_INLINE void on_own_chain(const Thread& thread, const Work& work) const {
    const std::uint32_t chain =
        (thread.block * kBlockThreads + thread.index) / Regime::kThreadsPerChain;
    if (chain >= chains) return;
    work(Regime::team(recipe.setup.table, thread, workspace, chain),
         Stream<GpuLane>(recipe.setup.key, {first_chain + chain}), records.from_chain(chain),
         cursors[chain]);
  }

  // The slot of the records where weights wait between launches.
  [[nodiscard]] SHOAL_INLINE std::uint32_t paused() const { return recipe.setup.clock.times; }
};

template <class Wave>
struct StartKernel {
  Wave wave;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    wave.on_own_chain(
        thread, [&](const auto& team, const auto& stream, const Records& records, auto& saved) {
          auto x = team.vector(0);
          const auto cursor = start_chain(team, wave.recipe, stream, records, x);
          save_weights(team, records, wave.paused(), true, x);
          if (team.leads()) saved = cursor;
        });
  }
};

// The hot one: the chain stays on chip from step `begin` to step `end`.
template <class Wave>
struct AdvanceKernel {
  Wave wave;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    wave.on_own_chain(
        thread, [&](const auto& team, const auto& stream, const Records& records, auto& saved) {
          auto cursor = saved;
          std::uint32_t next_stop = *records.stop(cursor.next_time);
          if (next_stop == kNever) return;
          auto x = team.vector(0);
          load_weights(team, records, wave.paused(), x);
          const std::uint32_t last = last_stop<GpuLane>(wave.recipe.setup, records);
          advance_chain(team, wave.recipe, stream, records, begin, last < end ? last : end, x,
                        cursor, next_stop);
          save_weights(team, records, wave.paused(), true, x);
          team.wait_for_all();  // all must have read the cursor before one overwrites it
          if (team.leads()) saved = cursor;
        });
  }
};

template <class Wave>
struct MeasureKernel {
  Wave wave;
  std::uint32_t time = 0;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    wave.on_own_chain(thread,
                      [&](const auto& team, const auto& stream, const Records& records, auto&) {
                        measure_chain(team, wave.recipe, stream, records, time);
                      });
  }
};

}  // namespace shoal::cuda
