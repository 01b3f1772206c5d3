// The CPU's team for networks and users' models: a core runs one chain, with neighbouring weights
// in its SIMD lanes. Further threads, where a run has fewer chains than cores, share its larger
// passes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "cpu/prefetched_noise.hpp"
#include "cpu/products.hpp"
#include "cpu/target.hpp"

namespace shoal::cpu {

// Those of any algorithm, and the model's weights.
inline constexpr std::uint32_t kCoreTeamVectors = Algorithms::kMostVectors + 1;
inline constexpr std::uint32_t kCoreTileRows = 64;

// A product may read a pack past the last weight.
SHOAL_INLINE std::size_t core_vector_floats(std::size_t dimension) {
  return padded_dimension(dimension + 16);
}
// For a network's tile, or one row's gradient for a user's model.
SHOAL_INLINE std::size_t core_tile_floats(const Setup& setup) {
  return setup.layers.count > 0 ? Tile::floats(setup.layers, kCoreTileRows)
                                : core_vector_floats(setup.dimension);
}
SHOAL_INLINE std::size_t core_workspace_floats(const Setup& setup) {
  return kCoreTeamVectors * core_vector_floats(setup.dimension) + core_tile_floats(setup);
}

template <class Packs>
class CoreTeam {
 public:
  using Lanes = OneLane;
  using Real = float;
  using Entry = typename Packs::Real;
  using Vector = Entry*;
  static constexpr bool kHoldsOnePair = false;

  // For vectors that others hold. Memory is zeroed, and on a cache line.
  SHOAL_INLINE CoreTeam(std::uint32_t dimension, std::uint32_t threads, float* tile = nullptr)
      : tile_(tile),
        dimension_(dimension),
        quads_((dimension_ + 4 * kLanes - 1) / (4 * kLanes)),
        chunks_(1 + (dimension_ < kMostChunks * kChunkFloats ? dimension_ / kChunkFloats
                                                             : kMostChunks - 1)),
        threads_(threads) {}

  SHOAL_INLINE explicit CoreTeam(const PackJob& job)
      : CoreTeam(job.setup.dimension, job.threads,
                 job.workspace + kCoreTeamVectors * core_vector_floats(job.setup.dimension)) {
    workspace_ = job.workspace;
  }

  [[nodiscard]] SHOAL_INLINE Vector vector(std::uint32_t slot) const {
    return reinterpret_cast<Entry*>(workspace_ + slot * core_vector_floats(dimension_));
  }
  [[nodiscard]] SHOAL_INLINE Vector model_weights() const { return vector(kCoreTeamVectors - 1); }
  [[nodiscard]] SHOAL_INLINE Vector row_gradient() const { return reinterpret_cast<Vector>(tile_); }
  [[nodiscard]] SHOAL_INLINE Tile tile() const { return {tile_, kCoreTileRows}; }
  SHOAL_INLINE static float* floats(Vector entries) { return reinterpret_cast<float*>(entries); }
  SHOAL_INLINE static constexpr std::size_t float_stride() { return 1; }
  SHOAL_INLINE static Entry& cell(float* address) { return *reinterpret_cast<Entry*>(address); }
  SHOAL_INLINE static Entry entry_of(const float* values, std::size_t i) {
    return Packs::load(values + i * kLanes);
  }
  SHOAL_INLINE static bool leads() { return true; }

  SHOAL_INLINE static Entry unless_padding(std::uint32_t i, std::uint32_t dimension, Entry value) {
    using Word = typename Packs::Word;
    return select(Packs::lane_numbers() + i * kLanes < Word(dimension), value, Entry{});
  }

  SHOAL_INLINE void save_weights(const Records& records, std::uint32_t time, Vector x) const {
    std::memcpy(records.weight(time, 0), floats(x), dimension_ * sizeof(float));
  }
  SHOAL_INLINE void load_weights(const Records& records, std::uint32_t time, Vector x) const {
    std::memcpy(floats(x), records.weight(time, 0), dimension_ * sizeof(float));
    std::memset(floats(x) + dimension_, 0, (4 * kLanes * quads_ - dimension_) * sizeof(float));
  }

  template <class Visit>
  SHOAL_INLINE void for_each(const Visit& visit) const {
    sum_chunks([&](std::uint32_t first, std::uint32_t end) {
      for (std::uint32_t i = 4 * first; i < 4 * end; ++i) visit(i);
      return Entry{};
    });
  }

  template <class Term>
  SHOAL_INLINE float sum_over(const Term& term) const {
    return sum_chunks([&](std::uint32_t first, std::uint32_t end) {
      std::array<Entry, 4> sums{};
      for (std::uint32_t quad = first; quad < end; ++quad) {
        SHOAL_UNROLL
        for (std::uint32_t j = 0; j < 4; ++j) sums[j] = sums[j] + term(4 * quad + j);
      }
      return (sums[0] + sums[1]) + (sums[2] + sums[3]);
    });
  }

  template <class Law, class Draws, class Term>
  SHOAL_INLINE float sum_over_noise(Law /*law*/, const Draws& draws, const Term& term) const {
    return sum_chunks([&](std::uint32_t first, std::uint32_t end) {
      const auto words = [&](std::uint32_t quad) {
        return draws.template across<Packs>(Packs::draw_order() + (first + quad) * kLanes);
      };
      return sum_prefetched_noise<Packs, Law>(
          end - first, words, [&](std::uint32_t quad, auto noise) {
            return sum_of_quad(4 * (first + quad), Packs::in_coordinate_order(noise), term);
          });
    });
  }

  template <class Visit>
  SHOAL_INLINE static void for_each_index(std::uint32_t count, const Visit& visit) {
    for (std::uint32_t i = 0; i < count; ++i) visit(i);
  }

  template <class Visit>
  SHOAL_INLINE static void for_each_cell(std::uint32_t rows, const Layer& layer,
                                         const Visit& visit) {
    for (std::uint32_t row = 0; row < rows; ++row) {
      for (std::size_t column = 0; column < layer.outputs; column += kLanes) {
        visit(row, std::size_t{row} * layer.stride() + column);
      }
    }
  }

  // A pack of generators draws the rows, a quad in each lane.
  template <class Draws, class Visit>
  SHOAL_INLINE static void for_each_row(const SampledRows<Draws>& rows, std::uint32_t first,
                                        std::uint32_t count, const Visit& visit) {
    for (std::uint32_t done = 0; done < count; done += 4 * kLanes) {
      const auto words =
          rows.draws.template across<Packs>(Packs::lane_numbers() + (first + done) / 4);
      std::array<std::array<std::uint32_t, kLanes>, 4> drawn;
      SHOAL_UNROLL
      for (std::uint32_t j = 0; j < 4; ++j) store(drawn[j].data(), rows.row_of(words[j]));
      const std::uint32_t quads = count - done < 4 * kLanes ? (count - done + 3) / 4 : kLanes;
      SHOAL_KEEP_LOOP
      for (std::uint32_t lane = 0; lane < quads; ++lane) {
        SHOAL_UNROLL
        for (std::uint32_t j = 0; j < 4; ++j) visit(done + 4 * lane + j, drawn[j][lane]);
      }
    }
  }

  SHOAL_INLINE void multiply(const Product& product) const {
    if (Panels::is_faster_transposed(product)) {
      return share_product(product.transpose(product.out_stride), Ending::kTranspose);
    }
    share_product(product, Ending::kStore);
  }

  // For a product whose rows of out are whole packs, and which does not add.
  [[nodiscard]] SHOAL_INLINE bool multiply_rectified(const Product& product,
                                                     Rectifier rectifier) const {
    if (product.depth > Panels::kDepth) return false;
    share_product(product,
                  rectifier == Rectifier::kForward ? Ending::kRectify : Ending::kRectifySlope);
    return true;
  }

 private:
  using Panels = PanelProduct<Packs>;
  static constexpr std::uint32_t kLanes = Packs::kCount;
  static constexpr std::uint32_t kChunkFloats = 4096;
  static constexpr std::uint32_t kMostChunks = 64;
  static constexpr double kWorkWorthSharing = 1 << 18;  // some microseconds

  template <class Task>
  [[gnu::flatten, gnu::noinline]] static void run_task(const void* task, std::uint32_t index) {
    const Task own_copy = *static_cast<const Task*>(task);
    own_copy(index);
  }

  template <class Task>
  SHOAL_INLINE static void share(std::uint32_t threads, std::uint32_t tasks, const Task& task) {
    if (threads > 1 && tasks > 1) return share_tasks(threads, tasks, run_task<Task>, &task);
    for (std::uint32_t index = 0; index < tasks; ++index) run_task<Task>(&task, index);
  }

  [[gnu::flatten, gnu::noinline]] void share_product(const Product& product, Ending ending) const {
    const std::uint32_t panels = (product.columns - 1) / Panels::kPanelColumns + 1;
    if (threads_ == 1 || 1.0 * product.rows * product.depth * product.columns < kWorkWorthSharing) {
      for (std::uint32_t panel = 0; panel < panels; ++panel) {
        Panels::run(product, ending, panel * Panels::kPanelColumns, 0, product.rows);
      }
      return;
    }
    const std::uint32_t parts = (threads_ - 1) / panels + 1;
    const std::uint32_t units = (product.rows - 1) / Panels::kRowUnit + 1;
    share(threads_, panels * parts, [&](std::uint32_t task) {
      const auto boundary = [&](std::uint64_t part) {
        const auto row = static_cast<std::uint32_t>(part * units / parts * Panels::kRowUnit);
        return row < product.rows ? row : product.rows;
      };
      Panels::run(product, ending, task / parts * Panels::kPanelColumns, boundary(task % parts),
                  boundary(task % parts + 1));
    });
  }

  // The chunks, and so the order of the sum, depend on the dimension and not on the threads.
  template <class Part>
  SHOAL_INLINE float sum_chunks(const Part& part) const {
    std::array<float, kMostChunks> sums;
    share(threads_, chunks_, [&](std::uint32_t chunk) {
      const auto boundary = [&](std::uint64_t index) {
        return static_cast<std::uint32_t>(index * quads_ / chunks_);
      };
      sums[chunk] = Packs::sum_lanes(part(boundary(chunk), boundary(chunk + 1)));
    });
    float sum = 0;
    for (std::uint32_t chunk = 0; chunk < chunks_; ++chunk) sum += sums[chunk];
    return sum;
  }

  float* workspace_ = nullptr;
  float* tile_;
  std::uint32_t dimension_;
  std::uint32_t quads_;  // of packs
  std::uint32_t chunks_;
  std::uint32_t threads_;
};

}  // namespace shoal::cpu
