// How a problem's chains are cut into blocks, units, waves and launches (docs/development/gpu.md),
// and which engine takes them (docs/development/lock-step.md). The limits count work, not time.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "cuda/cuda_backend.hpp"
#include "cuda/density_kernels.hpp"
#include "cuda/launcher.hpp"
#include "cuda/tally_kernels.hpp"
#include "shoal/lock_step/script.hpp"

namespace shoal::cuda {

// Fewer threads than this finish a step no sooner, since they leave a large card idle.
inline constexpr std::size_t kBusyThreads = std::size_t{1} << 16U;

inline const Launcher& launcher_of(const Problem& problem) {
  // An external model takes only the sizes of a layout, and none of its kernels.
  if (problem.family() == Family::kScore || problem.external() != nullptr) return score_launcher();
  if (problem.family() == Family::kLayered) return network_launcher();
  return *problem.model.custom->launcher;
}

// Beside the products, a row costs each thread of its chain the loss and a team's sum.
inline double loss_work(const Layout& layout) { return 16.0 * layout.threads_per_chain; }

inline double row_work(const Problem& problem, const Layout& layout) {
  return problem.row_weights() + loss_work(layout);
}

// In one request to a gradient source.
inline std::uint32_t most_asked_rows(const Problem& problem) {
  return std::max({problem.split.training_rows().count, problem.split.test, problem.batch});
}

// Which of a block's passes run in lock step.
struct InLockStep {
  bool steps = false;
  bool measures = false;

  [[nodiscard]] bool any() const { return steps || measures; }
};

// What fixes the order of sums follows from the problem and the limits, and not from the card.
class Sizes {
 public:
  // Of the free memory. The rest is for the driver, and for the rounding of allocations.
  static constexpr double kUsableShare = 0.9;

  Sizes(const Problem& problem, const Limits& limits, const CardSizes& card = {})
      : layout(launcher_of(problem).layout(problem, card.shared_limit())),
        saved_bytes(Records::bytes_per_chain(problem.weight_slots(), problem.dimension) +
                    sizeof(Cursor<OneLane>)),
        step_work(problem.work_per_step() + problem.step_rows() * loss_work(layout)),
        measure_work(step_work + problem.scored_rows() * row_work(problem, layout)),
        problem_(&problem),
        limits_(limits),
        card_(card) {
    const Layout on_any_card = launcher_of(problem).layout(problem, kSharedBytesOfAnyCard);
    const std::uint64_t chain_bytes = saved_bytes + on_any_card.global_floats * sizeof(float);
    const std::uint64_t listed_bytes =
        in_lock_step(1).any() ? lock_step::list_stride_of(problem) * sizeof(std::uint32_t) : 0;
    unit_chains = static_cast<std::uint32_t>(std::bit_floor(
        std::clamp<std::uint64_t>(limits.unit_bytes / (chain_bytes + listed_bytes), 1,
                                  std::min<std::uint64_t>(kLargestUnit, busy_chains()))));
    chunk_chains = std::min(unit_chains, DensityWave::kLargestChunk);
    table_bytes = static_cast<double>(problem.densities->tally_bytes());
    const auto count_bytes = [&](const auto& table) {
      table_bytes += static_cast<double>(table.size() * sizeof(table[0]));
      return table.data();
    };
    static_cast<void>(problem.setup(count_bytes));
    chunk_values = DensityWave::chunk_values(problem.densities->view(count_bytes));
    const std::uint64_t chunks = unit_chains / chunk_chains;
    unit_bytes =
        static_cast<double>(unit_chains * chain_bytes + chunks * chunk_values * sizeof(double) +
                            problem.times() * sizeof(TimeTally));
  }

  [[nodiscard]] const Limits& limits() const { return limits_; }
  [[nodiscard]] std::size_t shared_limit() const { return card_.shared_limit(); }
  // The most that one launch should have, on this card.
  [[nodiscard]] double launch_work() const {
    return limits_.launch_work * card_.multiprocessors / 32;
  }
  // Of a network's activations, which so stay in the cache from one product to the next.
  [[nodiscard]] std::size_t tile_bytes() const {
    constexpr std::size_t kLeast = std::size_t{32} << 20U;  // or the launches would be too short
    return limits_.tile_bytes > 0 ? limits_.tile_bytes : std::max(kLeast, card_.cache_bytes);
  }

  // The rule, for a block of so many chains. Fewer are never less in lock step.
  [[nodiscard]] InLockStep in_lock_step(std::uint64_t chains) const {
    const double thread_work = step_work / layout.threads_per_chain;
    const bool too_long = thread_work > limits_.most_thread_work;
    const bool too_large =
        problem_->family() == Family::kLayered && problem_->dimension > limits_.most_fused_weights;
    const bool too_few =
        chains * layout.threads_per_chain < limits_.fewest_fused_threads &&
        thread_work > limits_.phase_work + limits_.chain_phase_work * static_cast<double>(chains);
    const bool steps = problem_->takes_lock_step(too_long || too_large || too_few);
    // Measures are too few to repay loading cuBLAS, unless one is too long for a launch.
    const bool long_measures = measure_work / layout.threads_per_chain > limits_.most_thread_work;
    return {steps, steps || (long_measures && problem_->engine != EngineChoice::kFused)};
  }

  // Enough to fill a card, and more only while that leaves many blocks to share.
  [[nodiscard]] std::uint64_t block_chains(std::uint64_t chains) const {
    constexpr std::uint64_t kBlocksToShare = 64;
    return std::min(limits_.block_chains, std::clamp(std::bit_floor(chains / kBlocksToShare),
                                                     busy_chains(), most_chains()));
  }

  // At least one, however little is free, and no more than keep a single step or measure short.
  [[nodiscard]] std::uint32_t wave_units(double free_bytes) const {
    const double chains =
        std::clamp(limits_.launch_work / measure_work, static_cast<double>(busy_chains()),
                   static_cast<double>(most_chains()));
    return static_cast<std::uint32_t>(std::clamp(
        (kUsableShare * free_bytes - table_bytes) / unit_bytes, 1.0, chains / unit_chains));
  }

  // How many steps or measures of this work a wave takes before the host looks in again.
  [[nodiscard]] std::uint32_t at_once(std::uint64_t chains, double work, bool in_lock) const {
    constexpr double kMostInLockStep = 2000;  // which take some tens of microseconds each
    const auto busy = static_cast<double>(in_lock ? chains : std::max(chains, busy_chains()));
    return static_cast<std::uint32_t>(
        std::clamp(limits_.launch_work / (busy * work), 1.0, in_lock ? kMostInLockStep : 1e6));
  }

  Layout layout;
  std::uint64_t saved_bytes;  // of a paused chain
  // Of one chain, in the units of the limits.
  double step_work;
  double measure_work;
  std::uint32_t unit_chains = 0;
  std::uint32_t chunk_chains = 0;
  std::size_t chunk_values = 0;
  double table_bytes = 0;
  double unit_bytes = 0;

 private:
  // In a block or a wave. So a kernel's numbers for threads, chains and counts fit 32 bits.
  static constexpr std::uint64_t kMostThreads = std::uint64_t{1} << 20U;

  [[nodiscard]] std::uint64_t busy_chains() const {
    return kBusyThreads / layout.threads_per_chain;
  }
  [[nodiscard]] std::uint64_t most_chains() const {
    return kMostThreads / layout.threads_per_chain;
  }

  const Problem* problem_;
  Limits limits_;
  CardSizes card_;
};

}  // namespace shoal::cuda
