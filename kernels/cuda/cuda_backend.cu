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
    card_ = card_sizes();
    device_.multiprocessors = card_.multiprocessors;
  }

  [[nodiscard]] DeviceInfo info() const override { return device_; }

  [[nodiscard]] std::uint64_t block_chains(const Problem& problem,
                                           std::uint64_t chains) const override {
    return Sizes(problem, limits_).block_chains(chains);
  }

  // The kernels of a second worker run while the first copies and merges. It needs its own tables,
  // which is not worth it where those would crowd out the chains.
  [[nodiscard]] unsigned workers(const Problem& problem) const override {
    return room_for(problem, 1) >= 4 ? 2 : 1;
  }

  [[nodiscard]] std::unique_ptr<Worker> make_worker(const Problem& problem,
                                                    WorkerSlot slot) const override {
    return make_cuda_worker(gpu_, problem, limits_, slot.workers);
  }

  [[nodiscard]] double multiply_add_limit() const override {
    choose_device(gpu_);
    return card_.multiprocessors * multiprocessor_limit();
  }

  [[nodiscard]] bool uses_lock_step(const Problem& problem, std::uint64_t chains) const override {
    return Sizes(problem, limits_).in_lock_step(chains).any();
  }

  // CUDA gives a process eight queues of work by default.
  [[nodiscard]] unsigned simulations_at_once(const Problem& problem,
                                             std::uint64_t chains) const override {
    return static_cast<unsigned>(std::clamp(room_for(problem, chains) / 2, 1.0, 8.0));
  }

 private:
  // How many workers fit whose waves have so many chains. Throws InputError if not even a unit
  // does.
  [[nodiscard]] double room_for(const Problem& problem, std::uint64_t chains) const {
    const Sizes sizes = worker_sizes(problem, limits_, card_);
    choose_device(gpu_);
    const double free = std::min(free_device_bytes(), limits_.most_bytes);
    const auto bytes = [&](std::uint64_t wave) {
      const auto units = static_cast<double>(groups_of(sizes.unit_chains, wave));
      return (sizes.table_bytes + units * sizes.unit_bytes) / Sizes::kUsableShare;
    };
    require_memory(bytes(1), free, "memory on GPU " + std::to_string(gpu_));
    return free / bytes(chains);
  }

  unsigned gpu_;
  Limits limits_;
  DeviceInfo device_;
  CardSizes card_;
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
