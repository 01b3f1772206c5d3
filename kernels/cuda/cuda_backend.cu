// One GPU as a back end. Tests compile this folder for the emulator too.
#include "cuda/cuda_backend.hpp"

#include <algorithm>
#include <string>

#include "cuda/cuda_worker.hpp"
#include "cuda/sizes.hpp"
#include "platform.hpp"
#include "shoal/backend/memory.hpp"

namespace shoal::cuda {
namespace {

class CudaBackend final : public Backend {
 public:
  CudaBackend(unsigned gpu, const Limits& limits) : gpu_(gpu), limits_(limits) {
    choose_device(gpu);
    device_ = describe_device();
  }

  [[nodiscard]] DeviceInfo info() const override { return device_; }

  [[nodiscard]] std::uint64_t block_chains(const Problem& problem,
                                           std::uint64_t chains) const override {
    return Sizes(problem, limits_).block_chains(chains);
  }

  // The kernels of a second worker run while the first copies and merges. It needs its own tables,
  // which is not worth it where those would crowd out the chains.
  [[nodiscard]] unsigned workers(const Problem& problem) const override {
    const Sizes sizes(problem, limits_);
    choose_device(gpu_);
    const double free = std::min(free_device_bytes(), limits_.most_bytes);
    const double least = (sizes.table_bytes + sizes.unit_bytes) / Sizes::kUsableShare;
    require_memory(least, free, "memory on GPU " + std::to_string(gpu_));
    return free >= 4 * least ? 2 : 1;
  }

  [[nodiscard]] std::unique_ptr<Worker> make_worker(const Problem& problem,
                                                    WorkerSlot slot) const override {
    return make_cuda_worker(gpu_, problem, limits_, slot.workers);
  }

  // A check has too few rows to be sliced by the same limit.
  [[nodiscard]] std::unique_ptr<Backend> twin_to_check(const Problem& problem) const override {
    if (!Sizes(problem, limits_).slices.of_measures) return nullptr;
    Limits limits = limits_;
    limits.slice_work = 0;
    return std::make_unique<CudaBackend>(gpu_, limits);
  }

 private:
  unsigned gpu_;
  Limits limits_;
  DeviceInfo device_;
};

}  // namespace

bool is_built() { return true; }

unsigned gpu_count() { return count_devices(); }

std::unique_ptr<Backend> open_backend(const Limits& limits, unsigned gpu) {
  if (const unsigned count = count_devices(); gpu >= count) {
    throw InputError("there is no GPU " + std::to_string(gpu) + ": this process sees " +
                         std::to_string(count) + ", numbered from 0",
                     "Name one of those, or check CUDA_VISIBLE_DEVICES");
  }
  return std::make_unique<CudaBackend>(gpu, limits);
}

}  // namespace shoal::cuda
