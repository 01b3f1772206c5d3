#include "cuda/phase_kernels.hpp"

#include <array>
#include <variant>

#include "block_sum.hpp"
#include "cuda/gpu_lane.hpp"
#include "platform.hpp"

namespace shoal::cuda {

using lock_step::Act;

// A thread owns the same quads of coordinates in every pass, so only sums make threads meet.
class SpreadPasses {
 public:
  using Lanes = GpuLane;
  using Real = float;
  using Entry = float;
  using Vector = float*;

  SHOAL_INLINE SpreadPasses(const PhaseLaunch& launch, const Thread& thread, std::uint32_t chain,
                            std::uint32_t chunk)
      : launch_(&launch), thread_(thread), chain_(chain), chunk_(chunk) {}

  [[nodiscard]] SHOAL_INLINE bool leads() const { return chunk_ == 0 && thread_.index == 0; }
  SHOAL_INLINE static float entry_of(const float* values, std::uint32_t i) { return values[i]; }

  template <class Visit>
  SHOAL_INLINE void for_each_index(std::uint32_t count, const Visit& visit) const {
    SHOAL_KEEP_LOOP
    for (std::uint32_t i = chunk_ * kBlockThreads + thread_.index; i < count;
         i += launch_->chunks * kBlockThreads) {
      visit(i);
    }
  }

  template <class Visit>
  SHOAL_INLINE void for_each(const Visit& visit) const {
    for_each_index(quads_of(dimension()), [&](std::uint32_t quad) {
      for_each_in(quad, [&](std::uint32_t j) { visit(4 * quad + j); });
    });
  }

  template <class Term>
  SHOAL_INLINE float sum_over(const Term& term) const {
    float share = 0;
    for_each([&](std::uint32_t i) { share += term(i); });
    return share;
  }

  template <class Law, class Draws, class Term>
  SHOAL_INLINE float sum_over_noise(Law law, const Draws& draws, const Term& term) const {
    float share = 0;
    for_each_index(quads_of(dimension()), [&](std::uint32_t quad) {
      const auto words = draws(quad);
      const std::array pairs{noise_pair(law, words[0], words[1]),
                             noise_pair(law, words[2], words[3])};
      for_each_in(quad, [&](std::uint32_t j) { share += term(4 * quad + j, pairs[j / 2][j % 2]); });
    });
    return share;
  }

  SHOAL_INLINE void leave_share(float share) const {
    const Share total = block_sum(thread_, Share{share});
    if (thread_.index == 0) shares(launch_->phase.number)[chunk_] = total.value;
  }

  [[nodiscard]] SHOAL_INLINE float total_of_shares() const {
    const float* all = shares(launch_->phase.number - 1);
    float total = 0;
    for (std::uint32_t chunk = 0; chunk < launch_->chunks; ++chunk) total += all[chunk];
    return total;
  }

 private:
  struct Share {
    float value;
    SHOAL_INLINE void merge(const Share& other) { value += other.value; }
  };

  [[nodiscard]] SHOAL_INLINE std::uint32_t dimension() const {
    return launch_->wave.setup.dimension;
  }

  template <class Visit>
  SHOAL_INLINE void for_each_in(std::uint32_t quad, const Visit& visit) const {
    SHOAL_UNROLL
    for (std::uint32_t j = 0; j < 4; ++j) {
      if (4 * quad + j < dimension()) visit(j);
    }
  }

  // A phase reads the last one's while it writes its own.
  [[nodiscard]] SHOAL_INLINE float* shares(std::uint32_t phase) const {
    return launch_->shares + (std::size_t{2} * chain_ + phase % 2) * launch_->chunks;
  }

  const PhaseLaunch* launch_;
  Thread thread_;
  std::uint32_t chain_;
  std::uint32_t chunk_;
};

// Calls play(team, stream, records, chain). The last phase has no passes, and so takes one thread
// for each chain, which may then overwrite what all others read before.
template <class Play>
SHOAL_INLINE void on_own_chunk(const PhaseLaunch& launch, Thread thread, const Play& play) {
  const bool is_last = launch.phase.is_last;
  const auto chain =
      static_cast<std::uint32_t>(is_last ? thread.in_grid() : thread.block / launch.chunks);
  if (chain >= launch.group.chains) return;
  if (is_last) thread.index = 0;
  const SpreadPasses passes(launch, thread, chain, is_last ? 0 : thread.block % launch.chunks);
  const Wave& wave = launch.wave;
  play(lock_step::ReplayTeam(passes, launch.group, chain, launch.phase),
       Stream<GpuLane>(wave.setup.key, {wave.first_chain + chain}), wave.records.from_chain(chain),
       chain);
}

template <class Algorithm>
struct AdvancePhaseKernel {
  PhaseLaunch launch;
  Recipe<lock_step::AskedModel, Algorithm> recipe;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    on_own_chunk(
        launch, thread,
        [&](const auto& team, const auto& stream, const Records& records, std::uint32_t chain) {
          Act act = launch.act;
          Stepping& stepping = launch.stepping[chain];
          Cursor<OneLane>& paused = launch.wave.cursors[chain];
          if (act.kind == Act::kStep) act.number = stepping.step;
          const auto cursor =
              lock_step::perform(team, recipe, stream, records, act,
                                 act.kind == Act::kResume ? paused : stepping.cursor);
          if (!team.leads()) return;
          stepping = {cursor, act.number + (act.kind == Act::kStep ? 1 : 0)};
          if (act.kind == Act::kStart || act.kind == Act::kPause) paused = cursor;
        });
  }
};

struct MeasurePhaseKernel {
  PhaseLaunch launch;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    on_own_chunk(launch, thread,
                 [&](const auto& team, const auto& stream, const Records& records, std::uint32_t) {
                   measure_chain(team, lock_step::AskedModel{}, launch.wave.setup, stream, records,
                                 launch.act.number);
                 });
  }
};

void launch_phase(const Algorithms::Any& algorithm, const PhaseLaunch& phase) {
  const std::size_t chains = phase.group.chains;
  const std::uint32_t blocks =
      phase.phase.is_last ? grid_for_threads(chains) : grid_of(chains * phase.chunks);
  constexpr std::size_t kSharedBytes = kBlockThreads * sizeof(float);
  if (phase.act.kind == Act::kMeasure)
    return launch(MeasurePhaseKernel{phase}, blocks, kSharedBytes);
  std::visit(
      [&]<class Algorithm>(const Algorithm& own) {
        launch(AdvancePhaseKernel<Algorithm>{phase, {{}, own, phase.wave.setup}}, blocks,
               kSharedBytes);
      },
      algorithm);
}

}  // namespace shoal::cuda
