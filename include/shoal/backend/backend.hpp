// What a back end does: it turns a block of chains into a tally, and nothing else decides the
// result.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "shoal/backend/problem.hpp"
#include "shoal/backend/tally.hpp"

namespace shoal {

// Consecutive chains, and where their weights go if they are to be kept.
struct Block {
  std::uint64_t first_chain = 0;
  std::uint64_t chains = 0;
  float* samples = nullptr;  // weight i of chain c: [time * time_stride + c * dimension + i]
  std::size_t time_stride = 0;
  // Where a worker left these very chains, or empty. Their samples so far are in place. A worker
  // that cannot use it, as on another instruction set, starts them anew.
  std::string_view snapshot;

  // Beside the samples, if wanted, quantity q: [time * values_stride + c * kQuantities + q].
  float* values = nullptr;
  std::size_t values_stride = 0;

  // Up to `most` of these chains, after the first `skipped`.
  [[nodiscard]] Block part(std::uint64_t skipped, std::uint64_t most,
                           std::uint32_t dimension) const {
    return {.first_chain = first_chain + skipped,
            .chains = std::min(most, chains - skipped),
            .samples = samples == nullptr ? nullptr : samples + skipped * dimension,
            .time_stride = time_stride,
            .values = values == nullptr ? nullptr : values + skipped * kQuantities,
            .values_stride = values_stride};
  }

  // Fills `samples` and `values` from records of these chains in host memory.
  void keep_samples(const Records& records, std::uint32_t times) const {
    for (std::uint32_t time = 0; time < times; ++time) {
      float* next = samples + time * time_stride;
      for (std::uint32_t chain = 0; chain < chains; ++chain) {
        const float* first = records.weight(time, 0) + std::size_t{chain} * records.chain_stride;
        for (std::size_t i = 0; i < records.dimension; ++i) {
          *next++ = first[i * records.weight_stride];
        }
        for (std::size_t q = 0; values != nullptr && q < kQuantities; ++q) {
          values[time * values_stride + chain * kQuantities + q] =
              records.value(time, static_cast<Quantity>(q))[chain];
        }
      }
    }
  }
};

// A block in mid-run. Going on from its snapshot gives the same bits as not stopping.
class Pausable {
 public:
  virtual ~Pausable() = default;
  [[nodiscard]] virtual std::size_t snapshot_bytes() const = 0;  // roughly
  [[nodiscard]] virtual std::string snapshot() = 0;              // empty if there is none after all
};

// Workers call this every fraction of a second.
class ProgressCallback {
 public:
  virtual ~ProgressCallback() = default;
  // Reports this many more chains as done, fractions and a snapshot's work included. Throws
  // Interrupted to stop the worker. `block` is null where the worker cannot pause.
  virtual void report(double chains, Pausable* block = nullptr) = 0;
};

// Runs blocks of one problem, one after the other. The problem must outlive it.
class Worker {
 public:
  virtual ~Worker() = default;
  virtual Tally run(const Block& block, ProgressCallback& callback) = 0;
};

struct DeviceInfo {
  std::string kind;              // "cpu" or "cuda"
  std::string name;              // for people
  std::string driver;            // empty for a CPU
  unsigned multiprocessors = 0;  // of one GPU
};

// A worker's place among those that run at once, which decides its share of the device.
struct WorkerSlot {
  unsigned index = 0;
  unsigned workers = 1;
};

class Backend {
 public:
  virtual ~Backend() = default;
  [[nodiscard]] virtual DeviceInfo info() const = 0;
  // The size of the blocks into which `chains` are cut. It depends on the arguments alone, since it
  // fixes the order of sums.
  [[nodiscard]] virtual std::uint64_t block_chains(const Problem& problem,
                                                   std::uint64_t chains) const = 0;
  // How many workers may run at once. Throws InputError if the memory will not hold even one.
  [[nodiscard]] virtual unsigned workers(const Problem& problem) const = 0;
  // On the thread that will use it. Null if another machine has no room for this slot.
  [[nodiscard]] virtual std::unique_ptr<Worker> make_worker(const Problem& problem,
                                                            WorkerSlot slot) const = 0;
  // In float32, a second. A CPU measures it, which takes a moment. 0 if it is not known.
  [[nodiscard]] virtual double multiply_add_limit() const { return 0; }
  // Whether a block of so many chains takes its steps, or is measured, by the lock-step engine.
  [[nodiscard]] virtual bool uses_lock_step(const Problem& /*problem*/,
                                            std::uint64_t /*chains*/) const {
    return false;
  }
  // How many simulations of one such block each it takes at once, from as many threads.
  [[nodiscard]] virtual unsigned simulations_at_once(const Problem& /*problem*/,
                                                     std::uint64_t /*chains*/) const {
    return 1;
  }
};

}  // namespace shoal
