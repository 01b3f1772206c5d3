// What stands between a network's products, for a tile that holds the same number of rows of
// several chains, one chain after the other.
#pragma once

#include <cstddef>
#include <cstdint>

#include "block_sum.hpp"
#include "cuda/part_sums.hpp"
#include "cuda/thread.hpp"
#include "shoal/models/network.hpp"

namespace shoal::cuda {

SHOAL_INLINE std::uint32_t row_in_table(const GradientRequest& request, std::size_t chain,
                                        std::uint32_t row) {
  return request.listed == nullptr ? request.rows.first + row
                                   : request.listed[chain * request.list_stride + row];
}

// Copies the listed rows together, a quad in each thread.
struct GatherKernel {
  Table table;
  GradientRequest request;
  float* gathered;

  [[nodiscard]] SHOAL_INLINE std::size_t threads() const {
    return std::size_t{request.chains} * request.rows.count * (table.stride / 4);
  }

  SHOAL_INLINE void operator()(const Thread& thread) const {
    if (thread.in_grid() >= threads()) return;
    const auto quad = static_cast<std::uint32_t>(thread.in_grid());
    const std::uint32_t place = quad / (table.stride / 4);
    const std::uint32_t row =
        row_in_table(request, place / request.rows.count, place % request.rows.count);
    store_quad(gathered + std::size_t{4} * quad,
               load_quad(table.features, row * table.stride + quad % (table.stride / 4) * 4));
  }
};

// Turns a hidden layer's sums into its outputs, or with `passed` those into the loss's slopes in
// the sums. A quad in each thread.
struct ActivationKernel {
  Network network;
  Layer layer;
  std::size_t rows;
  float* outputs;
  const float* passed;

  [[nodiscard]] SHOAL_INLINE std::size_t threads() const { return rows * (layer.stride() / 4); }

  SHOAL_INLINE void operator()(const Thread& thread) const {
    const auto first = static_cast<std::uint32_t>(4 * thread.in_grid());
    const std::uint32_t column = first % layer.stride();
    if (thread.in_grid() >= threads() || column > layer.outputs) return;
    Quad<float> values = load_quad(outputs, first);
    const Quad<float> slopes = passed == nullptr ? Quad<float>{} : load_quad(passed, first);
    SHOAL_UNROLL
    for (std::uint32_t j = 0; j < 4; ++j) {
      const float value =
          passed == nullptr ? network.activate(values[j]) : network.pass_back(slopes[j], values[j]);
      values[j] = column + j < layer.outputs ? value : 1;  // the next layer's bias, if it has one
    }
    store_quad(outputs + first, values);
  }
};

// A row in each thread. A block's rows are one chain's, and it sums their losses and risks as a
// part.
struct LossKernel {
  OutputLoss loss;
  const float* targets;
  GradientRequest request;
  PartSums sums;

  [[nodiscard]] SHOAL_INLINE std::uint32_t parts() const {
    return static_cast<std::uint32_t>(groups_of(kBlockThreads, request.rows.count));
  }

  SHOAL_INLINE void operator()(const Thread& thread) const {
    const std::uint32_t chain = thread.block % request.chains;
    const std::uint32_t row = thread.block / request.chains * kBlockThreads + thread.index;
    QuadSum share{};
    if (row < request.rows.count) {
      const OneRow team{chain * request.rows.count + row};
      loss.tile.targets()[team.place] = targets[row_in_table(request, chain, row)];
      if (request.risks != nullptr) {
        loss.score(team);
        share.values[1] = loss.tile.risks()[team.place];
      } else if (request.losses != nullptr) {
        loss.differentiate<Losses::kSummed>(team);
      } else {
        loss.differentiate<Losses::kSkipped>(team);
      }
      if (request.losses != nullptr) share.values[0] = loss.tile.losses()[team.place];
    }
    if (request.losses == nullptr) return;
    const QuadSum total = block_sum(thread, share);
    if (thread.index == 0) store_quad(sums.scores(thread.block), total.values);
  }

 private:
  struct OneRow {
    using Entry = float;
    std::uint32_t place;

    SHOAL_INLINE static float& cell(float* address) { return *address; }
    template <class Visit>
    SHOAL_INLINE void for_each_index(std::uint32_t /*count*/, const Visit& visit) const {
      visit(place);
    }
  };
};

}  // namespace shoal::cuda
