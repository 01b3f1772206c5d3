// How a problem's chains are cut into blocks, units, waves and launches (docs/development/gpu.md).
// The limits count work, not time. A slice has at least 8 rows, so past about 3e7 parameters it
// grows with the network.
// Slicing begins at about 44,000 rows for a full batch of 32 features, and 2600 for a network of
// 100,000 parameters.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "cuda/cuda_backend.hpp"
#include "cuda/density_kernels.hpp"
#include "cuda/launcher.hpp"
#include "cuda/sliced_model.hpp"
#include "cuda/tally_kernels.hpp"

namespace shoal::cuda {

inline const Launcher& launcher_of(const Problem& problem) {
  if (problem.family() == Family::kScore) return score_launcher();
  if (problem.family() == Family::kLayered) return network_launcher();
  return *problem.model.custom->launcher;
}

// How a step or a measure is cut, if it is too long for one launch. All zeros if neither is.
struct Slices {
  bool of_steps = false;
  bool of_measures = false;
  std::uint32_t rows = 0;
  Layout layout;
  std::size_t tape_floats = 0;
};

// All of it follows from the problem and the limits, and nothing from the card.
class Sizes {
 public:
  // Of the free memory. The rest is for the driver, and for the rounding of allocations.
  static constexpr double kUsableShare = 0.9;

  Sizes(const Problem& problem, const Limits& limits)
      : layout(launcher_of(problem).layout(problem)),
        saved_bytes(Records::bytes_per_chain(problem.weight_slots(), problem.dimension) +
                    sizeof(Cursor<OneLane>)),
        row_work(row_stride(problem.dimension) + kLossWork * layout.threads_per_chain),
        step_work(problem.work_per_step() +
                  problem.step_rows() * kLossWork * layout.threads_per_chain),
        measure_work(step_work + problem.scored_rows() * row_work),
        limits_(limits) {
    plan_slices(problem);
    const std::size_t floats = std::max(layout.global_floats, slices.layout.global_floats);
    const std::uint64_t chain_bytes = saved_bytes + (floats + slices.tape_floats) * sizeof(float);
    unit_chains = static_cast<std::uint32_t>(std::bit_floor(std::clamp<std::uint64_t>(
        limits.unit_bytes / chain_bytes, 1, std::min<std::uint64_t>(kLargestUnit, busy_chains()))));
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

  // How many of each a wave takes before the host looks in again.
  [[nodiscard]] std::uint32_t steps_at_once(std::uint64_t chains) const {
    return slices.of_steps ? 1 : at_once(chains, step_work);
  }
  [[nodiscard]] std::uint32_t measures_at_once(std::uint64_t chains) const {
    return at_once(chains, measure_work);
  }

  Layout layout;
  std::uint64_t saved_bytes;  // of a paused chain
  // Of one chain, in the units of the limits.
  double row_work;
  double step_work;
  double measure_work;
  Slices slices;
  std::uint32_t unit_chains = 0;
  std::uint32_t chunk_chains = 0;
  std::size_t chunk_values = 0;
  double table_bytes = 0;
  double unit_bytes = 0;

 private:
  // Fewer threads than this finish a step no sooner, since they leave a large card idle.
  static constexpr std::uint64_t kBusyThreads = std::uint64_t{1} << 16U;
  // In a block or a wave. So a kernel's numbers for threads, chains and counts fit 32 bits.
  static constexpr std::uint64_t kMostThreads = std::uint64_t{1} << 20U;

  // What a row costs each thread of its chain beside the products: its loss, and a team's sum.
  static constexpr double kLossWork = 16;

  void plan_slices(const Problem& problem) {
    constexpr double kFewestRows = 8;
    constexpr double kTileRows = 32;
    const double most = limits_.slice_work * layout.threads_per_chain / row_work;
    const double rows = std::max(std::floor(most / kTileRows) * kTileRows, kFewestRows);
    if (problem.step_rows() + problem.scored_rows() <= rows) return;
    const bool of_steps = problem.step_rows() > rows;
    const std::size_t gradients =
        of_steps ? std::size_t{problem.step.algorithm->most_passes} * problem.step.batches : 1;
    // Calls of sum_scores by measure_chain.
    const std::size_t scoring_passes = std::max<std::size_t>(problem.strata.size(), 3);
    slices = {.of_steps = of_steps,
              .of_measures = true,
              .rows = static_cast<std::uint32_t>(rows),
              .layout = launcher_of(problem).slice_layout(problem),
              .tape_floats = gradients * Tape::gradient_floats(problem.dimension) +
                             (gradients + scoring_passes) * Tape::kScalarFloats};
  }

  [[nodiscard]] std::uint64_t busy_chains() const {
    return kBusyThreads / layout.threads_per_chain;
  }
  [[nodiscard]] std::uint64_t most_chains() const {
    return kMostThreads / layout.threads_per_chain;
  }

  [[nodiscard]] std::uint32_t at_once(std::uint64_t chains, double work) const {
    const auto busy = static_cast<double>(std::max(chains, busy_chains()));
    return static_cast<std::uint32_t>(std::clamp(limits_.launch_work / (busy * work), 1.0, 1e6));
  }

  Limits limits_;
};

}  // namespace shoal::cuda
