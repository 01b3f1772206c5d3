// A tile of rows goes through a network's layers as in models/network.hpp, but the tile is the size
// of the card's cache, and each product is one call for all the chains in it. cuBLAS gets a unit of
// chains at a time, whatever the free memory, because its roundings follow the size of a batch.
#include "cuda/sources.hpp"

#include <algorithm>
#include <utility>

#include "cublas.hpp"
#include "cuda/device_memory.hpp"
#include "cuda/layer_kernels.hpp"

namespace shoal::cuda {
namespace {

// In floats.
struct BlasMemory {
  // A small gradient is a product with little to share out but its depth, so the rows are cut into
  // parts, whose gradients have this much room.
  static constexpr std::size_t kPartFloats = 1 << 20;
  static constexpr std::uint32_t kFewestPartRows = 256;

  BlasMemory(const Problem& problem, const Sizes& sizes) {
    const Layers layers = view_of(problem.layers, nullptr);
    const bool gathers = lock_step::list_stride_of(problem) > 0;
    const std::size_t row = gathers ? row_stride(problem.matrix->width) : 0;
    const std::size_t fitting =
        sizes.tile_bytes() / sizeof(float) / (Tile::floats(layers, 1) + row);
    const std::size_t useful = std::size_t{sizes.unit_chains} * most_asked_rows(problem);
    rows = static_cast<std::uint32_t>(std::min(fitting, useful) / 16 * 16 + 16);
    tile = Tile::floats(layers, rows);
    gathered = row * rows;
    const std::size_t stride = PartSums{nullptr, quads_of(problem.dimension)}.stride();
    parts = std::min<std::size_t>(kPartFloats / stride, rows / kFewestPartRows);
    // The losses' parts take their turn in the same place.
    sums = std::max(parts * stride, 4 * (std::size_t{rows} / kBlockThreads + sizes.unit_chains));
  }

  std::uint32_t rows = 0;  // of the tile
  std::size_t parts = 0;
  std::size_t tile = 0;
  std::size_t gathered = 0;
  std::size_t sums = 0;
};

class BlasSource final : public GradientSource {
 public:
  explicit BlasSource(SourceSetup source)
      : source_(std::move(source)),
        network_(Network::make(source_.problem->model)),
        layers_(view_of(source_.problem->layers, source_.problem->layers.data())),
        memory_(*source_.problem, *source_.sizes),
        activations_(zeros<float>(source_.gpu, memory_.tile)),
        gathered_(zeros<float>(source_.gpu, memory_.gathered)),
        sums_(zeros<float>(source_.gpu, memory_.sums)),
        workspace_(zeros<char>(source_.gpu, Cublas::kWorkspaceBytes)),
        tile_{raw(activations_), memory_.rows},
        blas_(raw(workspace_)) {}

  void evaluate(const GradientRequest& request) override {
    const std::uint32_t all = request.rows.count;
    const auto rows = static_cast<std::uint32_t>(groups_of(groups_of(memory_.rows, all), all));
    const std::uint32_t chains = memory_.rows / rows;
    for (std::uint32_t first = 0; first < request.chains; first += chains) {
      const GradientRequest some =
          request.of_chains(first, std::min(chains, request.chains - first));
      for (std::uint32_t done = 0; done < all; done += rows) {
        const GradientRequest tile = some.of_rows(done, rows);
        forward(tile);
        score(tile, done > 0);
        if (tile.gradients != nullptr) backward(tile, done > 0);
        source_.launched(1.0 * tile.chains * tile.rows.count * source_.setup.dimension);
      }
    }
  }

 private:
  // A factor for each chain.
  struct Factors {
    Factor first;
    std::size_t apart;
  };

  template <class Kernel>
  static void launch_threads(const Kernel& kernel) {
    launch(kernel, grid_for_threads(kernel.threads()), 0);
  }

  [[nodiscard]] Factors outputs_of(const GradientRequest& tile, const Layer& layer) const {
    return {{tile_.outputs(layer), layer.stride()}, std::size_t{tile.rows.count} * layer.stride()};
  }

  [[nodiscard]] Factors inputs_of(const GradientRequest& tile, std::uint32_t index) {
    if (index > 0) return outputs_of(tile, layers_.each[index - 1]);
    const Table& table = source_.setup.table;
    if (tile.listed == nullptr) {
      return {{table.features + std::size_t{tile.rows.first} * table.stride, table.stride}, 0};
    }
    return {{raw(gathered_), table.stride}, std::size_t{tile.rows.count} * table.stride};
  }

  void activate(const GradientRequest& tile, const Layer& layer, const float* passed) const {
    launch_threads(ActivationKernel{network_, layer, std::size_t{tile.chains} * tile.rows.count,
                                    tile_.outputs(layer), passed});
  }

  void forward(const GradientRequest& tile) {
    if (tile.listed != nullptr) {
      launch_threads(GatherKernel{source_.setup.table, tile, raw(gathered_)});
    }
    for (std::uint32_t index = 0; index < layers_.count; ++index) {
      const Layer& layer = layers_.each[index];
      const Factors inputs = inputs_of(tile, index);
      const Product product{
          inputs.first,         {tile.weights + layer.first_weight, layer.outputs},
          tile_.outputs(layer), layer.stride(),
          tile.rows.count,      layer.inputs,
          layer.outputs};
      blas_.launch(Gemm::of(product,
                            {tile.chains, inputs.apart, tile.stride, outputs_of(tile, layer).apart},
                            tile.may_round && tile.losses == nullptr));
      if (index + 1 < layers_.count) activate(tile, layer, nullptr);
    }
  }

  void score(GradientRequest tile, bool adds) {
    tile.gradients = nullptr;
    const LossKernel kernel{{network_.kind, tile_, layers_.last(), 0, source_.setup.loss_bound},
                            source_.setup.table.targets,
                            tile,
                            {raw(sums_)}};
    launch(kernel, kernel.parts() * tile.chains, kBlockThreads * sizeof(QuadSum));
    if (tile.losses != nullptr) add_parts(kernel.sums, kernel.parts(), tile, adds);
  }

  // Parts cost calls for each chain, which only many rows repay.
  [[nodiscard]] std::uint32_t part_rows(const GradientRequest& tile) const {
    constexpr std::uint32_t kRowsWorthACall = 600;
    const std::uint32_t rows = tile.rows.count;
    const std::size_t parts =
        std::min<std::size_t>(memory_.parts / tile.chains, rows / BlasMemory::kFewestPartRows);
    if (parts < 2 || rows < kRowsWorthACall * tile.chains) return rows;
    return static_cast<std::uint32_t>(groups_of(32 * parts, rows) * 32);
  }

  void backward(GradientRequest tile, bool adds) {
    const std::uint32_t rows = tile.rows.count;
    const std::uint32_t each = part_rows(tile);
    const PartSums sums{raw(sums_), quads_of(source_.setup.dimension)};
    for (std::uint32_t index = layers_.count; index-- > 0;) {
      const Layer& layer = layers_.each[index];
      const Factors inputs = inputs_of(tile, index);
      const Factors slopes = outputs_of(tile, layer);
      const Product gradient{inputs.first.transpose(),
                             slopes.first,
                             tile.gradients + layer.first_weight,
                             layer.outputs,
                             layer.inputs,
                             rows,
                             layer.outputs,
                             adds};
      const Repeats by_chain{tile.chains, inputs.apart, slopes.apart, tile.gradient_stride};
      if (each == rows) {
        blas_.launch(Gemm::of(gradient, by_chain, tile.may_round));
      } else {
        multiply_in_parts(gradient, by_chain, each,
                          {sums.values + layer.first_weight, sums.gradient_quads}, tile.may_round);
      }
      if (index == 0) break;
      const Layer& before = layers_.each[index - 1];
      const Product passed{slopes.first,
                           Factor{tile.weights + layer.first_weight, layer.outputs}.transpose(),
                           tile_.spare(layers_),
                           before.stride(),
                           rows,
                           layer.outputs,
                           before.outputs};
      blas_.launch(
          Gemm::of(passed, {tile.chains, slopes.apart, tile.stride, inputs.apart}, tile.may_round));
      activate(tile, before, passed.out);
    }
    tile.losses = nullptr;
    if (each < rows) add_parts(sums, static_cast<std::uint32_t>(groups_of(each, rows)), tile, adds);
  }

  // The whole parts of one chain take a call, and all chains' shorter last parts one more.
  void multiply_in_parts(Product product, Repeats by_chain, std::uint32_t each, PartSums sums,
                         bool may_round) const {
    const std::uint32_t whole = product.depth / each;
    const Repeats by_part{whole, std::size_t{each} * product.left.stride,
                          std::size_t{each} * product.right.stride, by_chain.count * sums.stride()};
    const auto part_of = [&](std::size_t chain, std::size_t part, std::uint32_t depth) {
      Product own = product;
      own.left.values += chain * by_chain.left + part * by_part.left;
      own.right.values += chain * by_chain.right + part * by_part.right;
      own.out = sums.gradient(part * by_chain.count + chain);
      own.depth = depth;
      own.adds = false;
      return own;
    };
    for (std::uint32_t chain = 0; chain < by_chain.count; ++chain) {
      blas_.launch(Gemm::of(part_of(chain, 0, each), by_part, may_round));
    }
    if (product.depth % each == 0) return;
    by_chain.out = sums.stride();
    blas_.launch(Gemm::of(part_of(0, whole, product.depth % each), by_chain, may_round));
  }

  SourceSetup source_;
  Network network_;
  Layers layers_;  // on the host
  BlasMemory memory_;
  DeviceVector<float> activations_;
  DeviceVector<float> gathered_;
  DeviceVector<float> sums_;
  DeviceVector<char> workspace_;
  Tile tile_;
  Cublas blas_;
};

}  // namespace

std::unique_ptr<GradientSource> make_blas_source(const SourceSetup& setup) {
  return Cublas::is_there() ? std::make_unique<BlasSource>(setup) : nullptr;
}

std::size_t blas_source_bytes(const Problem& problem, const Sizes& sizes) {
  const BlasMemory memory(problem, sizes);
  return (memory.tile + memory.gathered + memory.sums) * sizeof(float) + Cublas::kWorkspaceBytes;
}

}  // namespace shoal::cuda
