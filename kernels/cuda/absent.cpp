// Takes the CUDA back end's place in a build without the toolkit.
#include "cuda/cuda_backend.hpp"
#include "shoal/errors.hpp"

namespace shoal::cuda {

bool is_built() { return false; }

namespace {

NoGpu cpu_only() {
  return {"this build is CPU-only",
          "Install the CUDA Toolkit and build again, or use --device cpu"};
}

}  // namespace

unsigned gpu_count() { throw cpu_only(); }

std::unique_ptr<Backend> open_backend(const Limits& /*limits*/, unsigned /*gpu*/) {
  throw cpu_only();
}

}  // namespace shoal::cuda
