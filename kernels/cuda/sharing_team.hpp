// The GPU's team for full batches of a linear model that is too wide for registers.
//
// A thread runs a chain, so a warp multiplies a tile of rows by the weights of 32 chains. One load
// gives a row's quad to all of them, and one load of a weight serves the whole tile.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cuda/gpu_lane.hpp"
#include "cuda/quad_memory.hpp"
#include "cuda/thread.hpp"
#include "shoal/chain/setup.hpp"

namespace shoal::cuda {

class SharingTeam {
 public:
  using Lanes = GpuLane;
  using Real = float;
  using Entry = float;
  static constexpr bool kHoldsOnePair = false;

  // A warp's vectors are interleaved, so that it reads whole lines.
  struct Vector {
    float* first;
    SHOAL_INLINE float& operator[](std::size_t i) const { return first[i * kWarpThreads]; }
  };

  SHOAL_INLINE static std::size_t workspace_floats(const Setup& setup, std::uint32_t vectors) {
    return std::size_t{vectors} * 4 * quads_of(setup.dimension);
  }

  SHOAL_INLINE SharingTeam(const Setup& setup, float* workspace)
      : table_(setup.table), quads_(quads_of(setup.dimension)), workspace_{workspace} {}

  [[nodiscard]] SHOAL_INLINE Vector vector(std::uint32_t slot) const {
    return {&workspace_[std::size_t{slot} * 4 * quads_]};
  }
  [[nodiscard]] SHOAL_INLINE static bool leads() { return true; }
  SHOAL_INLINE static void wait_for_all() {}
  [[nodiscard]] SHOAL_INLINE static float total(float share) { return share; }

  template <class Visit>
  SHOAL_INLINE void for_each_quad(const Visit& visit) const {
    SHOAL_KEEP_LOOP
    for (std::uint32_t quad = 0; quad < quads_; ++quad) visit(quad);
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
    for_each_tile(rows, [&](const auto& tile) {
      weigh_rows(tile, x, [&](float score, float target) {
        visit(score, target);
        return 0.0F;
      });
    });
  }

  template <class Rows, class Weigh>
  SHOAL_INLINE void sum_rows(const Rows& rows, const Vector& x, const Weigh& weigh,
                             const Vector& sum) const {
    for_each([&](std::uint32_t i) { sum[i] = 0; });
    for_each_tile(rows, [&](const auto& tile) { add_rows(tile, weigh_rows(tile, x, weigh), sum); });
  }

 private:
  static constexpr std::uint32_t kTileRows = 16;

  // Up to Size consecutive rows. The first stands in for any that are missing.
  template <std::uint32_t Size>
  struct RowTile : RowRange {
    std::array<std::uint32_t, Size> starts{};

    SHOAL_INLINE RowTile(const Table& table, RowRange range) : RowRange(range) {
      SHOAL_UNROLL
      for (std::uint32_t r = 0; r < Size; ++r) {
        starts[r] = (first + (r < count ? r : 0)) * table.stride;
      }
    }
  };

  template <class Use>
  SHOAL_INLINE void for_each_tile(const RowRange& rows, const Use& use) const {
    for (std::uint32_t done = 0; done < rows.count; done += kTileRows) {
      use(RowTile<kTileRows>(table_, {rows.first + done, rows.count - done}));
    }
  }

  // Rows that are a chain's own.
  template <class Rows, class Use>
  SHOAL_INLINE void for_each_tile(const Rows& rows, const Use& use) const {
    rows.for_each([&](std::uint32_t row) { use(RowTile<1>(table_, {row, 1})); });
  }

  // Returns weigh(score, target) for each row, and 0 for those that are missing.
  template <std::uint32_t Size, class Weigh>
  SHOAL_INLINE auto weigh_rows(const RowTile<Size>& tile, const Vector& x,
                               const Weigh& weigh) const {
    std::array<float, Size> values{};
    for_each_quad([&](std::uint32_t quad) {
      const Vector part{&x[std::size_t{4} * quad]};
      const Quad<float> weights{part[0], part[1], part[2], part[3]};
      SHOAL_UNROLL
      for (std::uint32_t r = 0; r < Size; ++r) {
        const Quad<float> features = load_quad(table_.features, tile.starts[r] + 4 * quad);
        SHOAL_UNROLL
        for (std::uint32_t j = 0; j < 4; ++j) values[r] += features[j] * weights[j];
      }
    });
    // Shifting keeps the values in registers, with one copy of the loss's code.
    SHOAL_KEEP_LOOP
    for (std::uint32_t r = 0; r < Size; ++r) {
      const float weight = r < tile.count ? weigh_row(tile.first + r, values[0], weigh) : 0;
      SHOAL_UNROLL
      for (std::uint32_t i = 1; i < Size; ++i) values[i - 1] = values[i];
      values[Size - 1] = weight;
    }
    return values;
  }

  template <class Weigh>
  SHOAL_INLINE float weigh_row(std::uint32_t row, float score, const Weigh& weigh) const {
    return weigh(score + (table_.centre_scores == nullptr ? 0 : table_.centre_scores[row]),
                 table_.targets[row]);
  }

  template <std::uint32_t Size, class Weights>
  SHOAL_INLINE void add_rows(const RowTile<Size>& tile, const Weights& weights,
                             const Vector& sum) const {
    for_each_quad([&](std::uint32_t quad) {
      const Vector part{&sum[std::size_t{4} * quad]};
      Quad<float> sums{part[0], part[1], part[2], part[3]};
      SHOAL_UNROLL
      for (std::uint32_t r = 0; r < Size; ++r) {
        const Quad<float> features = load_quad(table_.features, tile.starts[r] + 4 * quad);
        SHOAL_UNROLL
        for (std::uint32_t j = 0; j < 4; ++j) sums[j] += weights[r] * features[j];
      }
      SHOAL_UNROLL
      for (std::uint32_t j = 0; j < 4; ++j) part[j] = sums[j];
    });
  }

  Table table_;
  std::uint32_t quads_;
  Vector workspace_;
};

}  // namespace shoal::cuda
