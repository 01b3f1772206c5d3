// The GPU's team for networks, a warp or a block to a chain, and for users' models, a thread each.
//
// Any member may read what any other wrote, so every pass ends at a barrier. Each member holds its
// own, equal, copy of the chain's scalars.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cuda/patch_product.hpp"
#include "cuda/warp_team.hpp"
#include "shoal/random/noise.hpp"

namespace shoal::cuda {

template <std::uint32_t Threads>
class GroupTeam {
 public:
  using Lanes = GpuLane;
  using Real = float;
  using Entry = float;
  static constexpr bool kHoldsOnePair = false;

  struct Vector {
    float* first;
    std::size_t stride;
    SHOAL_INLINE float& operator[](std::uint32_t i) const {
      return Threads == 1 ? first[i * stride] : first[i];
    }
  };

  // A total from each warp, the algorithm's vectors, the model's weights if any, and a tile or
  // one row's gradient. For the products, each starts at a whole quad.
  SHOAL_INLINE static std::size_t workspace_floats(const Setup& setup, std::uint32_t vectors) {
    const bool weighs_rows = setup.layers.count == 0 && setup.loss_bound > 0;
    return tile_start(setup, vectors) +
           (weighs_rows ? setup.dimension : Tile::floats(setup.layers, kTileRows));
  }

  SHOAL_INLINE GroupTeam(const Setup& setup, std::uint32_t vectors, std::uint32_t thread,
                         float* workspace, std::size_t stride = 1)
      : setup_(&setup),
        vectors_(vectors),
        thread_(thread),
        workspace_(workspace),
        stride_(stride) {}

  [[nodiscard]] SHOAL_INLINE Vector vector(std::uint32_t slot) const {
    return {workspace_ + slot_start(*setup_, slot) * stride_, stride_};
  }
  [[nodiscard]] SHOAL_INLINE Vector model_weights() const { return vector(vectors_); }
  [[nodiscard]] SHOAL_INLINE Vector row_gradient() const {
    return {workspace_ + tile_start(*setup_, vectors_) * stride_, stride_};
  }
  [[nodiscard]] SHOAL_INLINE Tile tile() const {
    return {workspace_ + tile_start(*setup_, vectors_), kTileRows};
  }
  SHOAL_INLINE static float* floats(const Vector& entries) { return entries.first; }
  [[nodiscard]] SHOAL_INLINE std::size_t float_stride() const { return stride_; }
  SHOAL_INLINE static float& cell(float* address) { return *address; }
  SHOAL_INLINE static float entry_of(const float* values, std::uint32_t i) { return values[i]; }
  [[nodiscard]] SHOAL_INLINE bool leads() const { return thread_ == 0; }

  SHOAL_INLINE static void wait_for_all() {
    if constexpr (Threads == kWarpThreads) sync_warp();
    if constexpr (Threads == kBlockThreads) sync_block();
  }

  template <class Visit>
  SHOAL_INLINE void for_each_index(std::uint32_t count, const Visit& visit) const {
    for_own_indices(count, visit);
    wait_for_all();
  }

  template <class Visit>
  SHOAL_INLINE void for_each(const Visit& visit) const {
    for_each_index(setup_->dimension, visit);
  }

  template <class Visit>
  SHOAL_INLINE void for_each_cell(std::uint32_t rows, const Layer& layer,
                                  const Visit& visit) const {
    // A division costs more than a cell does, so the loop carries instead.
    const std::uint32_t down = Threads / layer.outputs;
    const std::uint32_t across = Threads % layer.outputs;
    std::uint32_t column = thread_ % layer.outputs;
    for (std::uint32_t row = thread_ / layer.outputs; row < rows;) {
      visit(row, row * layer.stride() + column);
      const bool carries = column + across >= layer.outputs;
      column += carries ? across - layer.outputs : across;
      row += carries ? down + 1 : down;
    }
    wait_for_all();
  }

  template <class Term>
  SHOAL_INLINE float sum_over(const Term& term) const {
    float share = 0;
    for_own_indices(setup_->dimension, [&](std::uint32_t i) { share += term(i); });
    return total(share);
  }

  template <class Law, class Draws, class Term>
  SHOAL_INLINE float sum_over_noise(Law law, const Draws& draws, const Term& term) const {
    float share = 0;
    for_own_indices((setup_->dimension + 3) / 4, [&](std::uint32_t quad) {
      const auto words = draws(quad);
      const std::array pairs{noise_pair(law, words[0], words[1]),
                             noise_pair(law, words[2], words[3])};
      SHOAL_UNROLL
      for (std::uint32_t j = 0; j < 4; ++j) {
        if (4 * quad + j < setup_->dimension) share += term(4 * quad + j, pairs[j / 2][j % 2]);
      }
    });
    return total(share);
  }

  SHOAL_INLINE void multiply(const Product& product) const {
    multiply_patches(product, thread_, Threads);
    wait_for_all();
  }

  [[nodiscard]] SHOAL_INLINE float total(float share) const {
    if constexpr (Threads > 1) share = warp_total(share);
    if constexpr (kWarps > 1) {
      if (thread_ % kWarpThreads == 0) workspace_[thread_ / kWarpThreads] = share;
      wait_for_all();
      share = 0;
      for (std::uint32_t warp = 0; warp < kWarps; ++warp) share += workspace_[warp];
    }
    wait_for_all();
    return share;
  }

 private:
  static constexpr std::uint32_t kWarps = Threads / kWarpThreads;
  static constexpr std::uint32_t kTileRows = Threads == kBlockThreads ? 32 : 16;

  SHOAL_INLINE static std::size_t slot_start(const Setup& setup, std::uint32_t slot) {
    return 4 * (quads_of(kWarps) + std::size_t{slot} * quads_of(setup.dimension));
  }

  SHOAL_INLINE static std::size_t tile_start(const Setup& setup, std::uint32_t vectors) {
    return slot_start(setup, vectors + (setup.reparameterization.centre == nullptr ? 0 : 1));
  }

  template <class Visit>
  SHOAL_INLINE void for_own_indices(std::uint32_t count, const Visit& visit) const {
    for (std::uint32_t i = thread_; i < count; i += Threads) visit(i);
  }

  const Setup* setup_;
  std::uint32_t vectors_;
  std::uint32_t thread_;
  float* workspace_;
  std::size_t stride_;
};

}  // namespace shoal::cuda
