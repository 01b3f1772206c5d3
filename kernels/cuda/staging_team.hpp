// A thread keeps a chain in its registers, and its warp fetches the sampled rows together.
//
// Alone, a thread would read its row 16 bytes at a time, and each of the warp's loads would touch
// 32 lines. Here neighbouring threads read one row, and shared memory hands it to its chain. So all
// 32 threads must take the same steps.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cuda/gpu_lane.hpp"
#include "cuda/quad_memory.hpp"
#include "platform.hpp"
#include "shoal/chain/register_team.hpp"

namespace shoal::cuda {

SHOAL_INLINE std::uint32_t warp_largest(std::uint32_t value) {
  return warp_fold(value, [](std::uint32_t a, std::uint32_t b) { return a < b ? b : a; });
}

template <std::uint32_t Capacity>
class StagingTeam : public RegisterTeam<GpuLane, Capacity> {
  using Base = RegisterTeam<GpuLane, Capacity>;
  static constexpr std::uint32_t kQuads = Capacity / 4;
  static constexpr std::uint32_t kStride = Capacity + 4;  // puts the rows in different banks
  static_assert(row_stride(Capacity) == Capacity && kQuads % 4 == 0);

 public:
  using typename Base::Vector;
  static constexpr std::uint32_t kSharedFloats = kStride + 1;  // a row, and its number

  SHOAL_INLINE StagingTeam(const Table& table, const Thread& thread)
      : Base(table),
        source_(table),
        lane_(thread.index % kWarpThreads),
        stage_(thread.shared + std::size_t{thread.index - lane_} * kSharedFloats) {}

  using Base::sum_rows;

  template <class Draws, class Weigh>
  SHOAL_INLINE void sum_rows(const SampledRows<Draws>& rows, const Vector& x, const Weigh& weigh,
                             Vector& sum) const {
    sum = {};
    rows.for_each([&](std::uint32_t row) {
      const float target = source_.targets[row];
      float score = source_.centre_scores == nullptr ? 0 : source_.centre_scores[row];
      const Vector features = fetch_together(row);
      this->for_each([&](std::uint32_t i) { score += features[i] * x[i]; });
      const float weight = weigh(score, target);
      this->for_each([&](std::uint32_t i) { sum[i] += weight * features[i]; });
    });
  }

 private:
  // Each group of kQuads threads fetches its own rows, one after the other.
  [[nodiscard]] SHOAL_INLINE Vector fetch_together(std::uint32_t row) const {
    auto* wanted = reinterpret_cast<std::uint32_t*>(stage_ + std::size_t{kWarpThreads} * kStride);
    wanted[lane_] = row;
    sync_warp();
    const std::uint32_t group = lane_ - lane_ % kQuads;
    const std::uint32_t column = 4 * (lane_ % kQuads);
    std::array<Quad<float>, kQuads> fetched{};
    SHOAL_UNROLL
    for (std::uint32_t i = 0; i < kQuads; i += 4) {
      const Quad<std::uint32_t> numbers = load_quad(wanted, group + i);
      SHOAL_UNROLL
      for (std::uint32_t j = 0; j < 4; ++j) {
        fetched[i + j] = load_quad(source_.features, numbers[j] * Capacity + column);
      }
    }
    SHOAL_UNROLL
    for (std::uint32_t i = 0; i < kQuads; ++i) {
      store_quad(stage_ + std::size_t{group + i} * kStride + column, fetched[i]);
    }
    sync_warp();
    return GpuLane::gather_row<Capacity>(stage_, lane_ * kStride);
  }

  Table source_;
  std::uint32_t lane_;
  float* stage_;  // the warp's
};

}  // namespace shoal::cuda
