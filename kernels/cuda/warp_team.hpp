// The GPU's team for linear models of any width: a warp runs one chain.
//
// Thread t owns the quads of coordinates t, t + 32, ... in every operation, so threads meet only in
// shuffles and need no barrier. Each holds its own, equal, copy of the chain's scalars.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/gpu_lane.hpp"
#include "cuda/quad_memory.hpp"
#include "platform.hpp"
#include "shoal/chain/setup.hpp"

namespace shoal::cuda {

// A butterfly gives every thread the same bits, so the warp never parts at a branch.
SHOAL_INLINE float warp_total(float share) {
  return warp_fold(share, [](float a, float b) { return a + b; });
}

class WarpTeam {
 public:
  using Lanes = GpuLane;
  using Real = float;
  using Entry = float;
  static constexpr bool kHoldsOnePair = false;

  // Stored as four planes, so that a warp's access is to consecutive words: no bank conflicts in
  // shared memory, and whole lines in global memory.
  struct Vector {
    float* planes;
    std::uint32_t quads;
    SHOAL_INLINE float& operator[](std::uint32_t i) const { return planes[i % 4 * quads + i / 4]; }
  };

  SHOAL_INLINE static std::size_t workspace_floats(const Setup& setup, std::uint32_t vectors) {
    return std::size_t{vectors} * 4 * quads_of(setup.dimension);
  }

  SHOAL_INLINE WarpTeam(const Setup& setup, std::uint32_t /*vectors*/, std::uint32_t thread,
                        float* workspace)
      : table_(setup.table),
        quads_(quads_of(setup.dimension)),
        thread_(thread),
        workspace_(workspace) {}

  [[nodiscard]] SHOAL_INLINE Vector vector(std::uint32_t slot) const {
    return {workspace_ + std::size_t{slot} * 4 * quads_, quads_};
  }
  [[nodiscard]] SHOAL_INLINE bool leads() const { return thread_ == 0; }
  SHOAL_INLINE static void wait_for_all() { sync_warp(); }

  [[nodiscard]] SHOAL_INLINE static float total(float share) { return warp_total(share); }

  template <class Visit>
  SHOAL_INLINE void for_each_quad(const Visit& visit) const {
    for (std::uint32_t quad = thread_; quad < quads_; quad += kWarpThreads) visit(quad);
  }

  template <class Visit>
  SHOAL_INLINE void for_each(const Visit& visit) const {
    for_each_quad([&](std::uint32_t quad) {
      SHOAL_UNROLL
      for (std::uint32_t j = 0; j < 4; ++j) visit(4 * quad + j);
    });
  }

  template <class Rows, class Visit>
  SHOAL_INLINE void for_each_score(const Rows& rows, const Vector& x, const Visit& visit) const {
    rows.for_each([&](std::uint32_t row) { visit(score(row, x), table_.targets[row]); });
  }

  template <class Rows, class Weigh>
  SHOAL_INLINE void sum_rows(const Rows& rows, const Vector& x, const Weigh& weigh,
                             const Vector& sum) const {
    for_each([&](std::uint32_t i) { sum[i] = 0; });
    rows.for_each([&](std::uint32_t row) {
      const float weight = weigh(score(row, x), table_.targets[row]);
      for_each_feature(row, [&](std::uint32_t i, float value) { sum[i] += weight * value; });
    });
  }

 private:
  template <class Visit>
  SHOAL_INLINE void for_each_feature(std::uint32_t row, const Visit& visit) const {
    for_each_quad([&](std::uint32_t quad) {
      const auto values = Lanes::gather_row<4>(table_.features, row * table_.stride + 4 * quad);
      SHOAL_UNROLL
      for (std::uint32_t j = 0; j < 4; ++j) visit(4 * quad + j, values[j]);
    });
  }

  [[nodiscard]] SHOAL_INLINE float score(std::uint32_t row, const Vector& x) const {
    float share = 0;
    for_each_feature(row, [&](std::uint32_t i, float value) { share += value * x[i]; });
    return total(share) + (table_.centre_scores == nullptr ? 0 : table_.centre_scores[row]);
  }

  Table table_;
  std::uint32_t quads_;
  std::uint32_t thread_;
  float* workspace_;
};

}  // namespace shoal::cuda
