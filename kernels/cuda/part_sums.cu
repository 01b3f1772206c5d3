#include "cuda/part_sums.hpp"

#include "block_sum.hpp"
#include "cuda/thread.hpp"
#include "platform.hpp"

namespace shoal::cuda {

// One quad of one chain's sums is a thread's work, or with many parts a block's.
struct AddPartsKernel {
  PartSums sums;
  std::uint32_t parts;
  GradientRequest request;
  bool adds;
  std::uint32_t first_quad;
  std::uint32_t quads;
  bool by_blocks;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    const std::size_t task = by_blocks ? thread.block : thread.in_grid();
    const std::size_t chain = task / quads;
    if (chain >= request.chains) return;
    const auto quad = static_cast<std::uint32_t>(first_quad + task % quads);
    QuadSum total{};
    for (std::size_t part = by_blocks ? thread.index : 0; part < parts;
         part += by_blocks ? kBlockThreads : 1) {
      total.merge({load_quad(sums.gradient(part * request.chains + chain), 4 * quad)});
    }
    if (by_blocks) total = block_sum(thread, total);
    if (by_blocks && thread.index > 0) return;
    if (quad < sums.gradient_quads) {
      float* gradient = request.gradients + chain * request.gradient_stride;
      if (adds) total.merge({load_quad(gradient, 4 * quad)});
      return store_quad(gradient + std::size_t{4} * quad, total.values);
    }
    const auto put = [&](float* all, float sum) {
      if (all != nullptr) all[chain] = adds ? all[chain] + sum : sum;
    };
    put(request.losses, total.values[0]);
    put(request.risks, total.values[1]);
  }
};

void add_parts(PartSums sums, std::uint32_t parts, const GradientRequest& request, bool adds) {
  const std::uint32_t first = request.gradients == nullptr ? sums.gradient_quads : 0;
  const std::uint32_t quads = sums.gradient_quads - first + (request.losses == nullptr ? 0 : 1);
  const std::size_t tasks = std::size_t{request.chains} * quads;
  const bool by_blocks = parts > kWarpThreads;
  launch(AddPartsKernel{sums, parts, request, adds, first, quads, by_blocks},
         by_blocks ? grid_of(tasks) : grid_for_threads(tasks), kBlockThreads * sizeof(QuadSum));
}

}  // namespace shoal::cuda
