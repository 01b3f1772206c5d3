// Takes blocks through one GPU, wave after wave.
#pragma once

#include <memory>

#include "cuda/sizes.hpp"

namespace shoal::cuda {

// With the memory of the lock-step engine, if some block may need it.
Sizes worker_sizes(const Problem& problem, const Limits& limits, const CardSizes& card);

// It shares the GPU's free memory evenly with the others of `workers`.
std::unique_ptr<Worker> make_cuda_worker(unsigned gpu, const Problem& problem, const Limits& limits,
                                         unsigned workers);

}  // namespace shoal::cuda
