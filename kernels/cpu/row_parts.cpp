#include "cpu/row_parts.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "cpu/core_team.hpp"
#include "cpu/score_tiles.hpp"
#include "shoal/lock_step/script.hpp"

namespace shoal::cpu {
namespace {

std::size_t part_workspace_floats(const Problem& problem) {
  const bool tiles = problem.family() == Family::kScore && !problem.matrix->is_sparse();
  return tiles ? score_workspace_floats(problem.dimension) : core_tile_floats(problem.host_setup());
}

// With many slots the threads meet seldom, and a slow one holds up no other.
std::uint32_t slots_for(std::size_t slot_floats, unsigned threads) {
  constexpr std::size_t kFloats = 1 << 20;
  constexpr std::size_t kMostTurns = 64;
  if (threads == 1) return 1;
  return threads * std::clamp<std::size_t>(kFloats / slot_floats / threads, 1, kMostTurns);
}

}  // namespace

RowParts::RowParts(const Target& target, const Problem& problem, std::uint32_t chains,
                   unsigned threads)
    : target_(&target),
      model_(Models::make(problem.model)),
      setup_(lock_step::without_reparameterization(problem.host_setup())),
      part_rows_(part_rows(problem)),
      // Any more would find no part.
      threads_(std::min<std::size_t>(
          threads,
          std::max<std::size_t>(problem.matrix->targets.size(), problem.batch) / part_rows_ + 1)),
      chains_(chains),
      stride_(core_vector_floats(problem.dimension)),
      slots_(slots_for(chains * stride_, threads_)),
      gradients_(slots_ * (chains * stride_)),
      scores_(std::size_t{2} * slots_ * chains),
      totals_(std::size_t{2} * chains),
      workspaces_(threads_, AlignedVector<float>(part_workspace_floats(problem))) {}

std::uint32_t RowParts::part_rows(const Problem& problem) {
  const std::uint32_t dense = problem.family() == Family::kScore ? 2048 : 512;
  if (!problem.matrix->is_sparse()) return dense;
  return std::max(dense, std::bit_ceil(static_cast<std::uint32_t>(2 * problem.dimension /
                                                                  problem.row_weights())));
}

std::size_t RowParts::floats_for_each_thread(const Problem& problem, std::uint32_t chains) {
  return chains * core_vector_floats(problem.dimension) + part_workspace_floats(problem);
}

template <class Task>
void RowParts::share(std::uint32_t tasks, const Task& task) const {
  if (tasks == 1) return task(0);
  const auto run = [](const void* own, std::uint32_t index) {
    (*static_cast<const Task*>(own))(index);
  };
  share_tasks(threads_, tasks, run, &task);
}

void RowParts::evaluate(const GradientRequest& request) {
  const std::uint32_t parts = (request.rows.count - 1) / part_rows_ + 1;
  if (parts == 1) return target_->sum_part({&model_, &setup_, request, workspaces_[0].data()});
  std::ranges::fill(totals_, 0);
  for (std::uint32_t first = 0; first < parts; first += slots_) {
    const std::uint32_t slots = std::min(slots_, parts - first);
    std::atomic<std::uint32_t> next = 0;
    share(std::min(threads_, slots), [&](std::uint32_t thread) {
      for (std::uint32_t slot = next++; slot < slots; slot = next++) {
        const GradientRequest part = request.of_rows((first + slot) * part_rows_, part_rows_);
        target_->sum_part({&model_, &setup_, into_slot(part, slot), workspaces_[thread].data()});
      }
    });
    if (request.gradients != nullptr) add_gradients(request, slots, first == 0);
    for (std::size_t slot = 0; request.losses != nullptr && slot < slots; ++slot) {
      for (std::size_t i = 0; i < totals_.size(); ++i) {
        totals_[i] += scores_[slot * totals_.size() + i];
      }
    }
  }
  for (std::size_t chain = 0; chain < request.chains; ++chain) {
    if (request.losses != nullptr) request.losses[chain] = static_cast<float>(totals_[chain]);
    if (request.risks != nullptr) {
      request.risks[chain] = static_cast<float>(totals_[chains_ + chain]);
    }
  }
}

GradientRequest RowParts::into_slot(GradientRequest part, std::size_t slot) {
  if (part.gradients != nullptr) part.gradients = &gradients_[slot * chains_ * stride_];
  part.gradient_stride = stride_;
  if (part.losses != nullptr) part.losses = &scores_[2 * slot * chains_];
  if (part.risks != nullptr) part.risks = &scores_[(2 * slot + 1) * chains_];
  return part;
}

void RowParts::add_gradients(const GradientRequest& request, std::uint32_t slots, bool are_first) {
  constexpr std::size_t kFloatsWorthSharing = 1 << 16;
  const std::size_t dimension = setup_.dimension;
  const std::uint32_t tasks = slots * dimension < kFloatsWorthSharing ? 1 : threads_;
  share(tasks, [&](std::size_t task) {
    const std::size_t begin = task * dimension / tasks;
    const std::size_t end = (task + 1) * dimension / tasks;
    for (std::size_t chain = 0; chain < request.chains; ++chain) {
      float* total = request.gradients + chain * request.gradient_stride;
      if (are_first) std::fill(total + begin, total + end, 0.0F);
      for (std::size_t slot = 0; slot < slots; ++slot) {
        const float* part = &gradients_[(slot * chains_ + chain) * stride_];
        for (std::size_t i = begin; i < end; ++i) total[i] += part[i];
      }
    }
  });
}

}  // namespace shoal::cpu
