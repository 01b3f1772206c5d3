// The CPU back end with small blocks, which counts the chains that it finishes.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "../support.hpp"
#include "shoal/errors.hpp"

namespace shoal::testing {

class Counted final : public Backend {
 public:
  static constexpr std::uint64_t kBlockChains = 24;

  // The block that starts at `failing_chain` fails.
  explicit Counted(unsigned workers, std::uint64_t failing_chain = UINT64_MAX,
                   std::chrono::milliseconds delay = {})
      : workers_(workers), failing_chain_(failing_chain), delay_(delay) {}

  [[nodiscard]] DeviceInfo info() const override { return {"cpu", "counted"}; }
  [[nodiscard]] std::uint64_t block_chains(const Problem& /*problem*/,
                                           std::uint64_t /*chains*/) const override {
    return kBlockChains;
  }
  [[nodiscard]] unsigned workers(const Problem& /*problem*/) const override { return workers_; }
  [[nodiscard]] std::unique_ptr<Worker> make_worker(const Problem& problem,
                                                    WorkerSlot /*slot*/) const override {
    return std::make_unique<Counting>(*this, cpu_backend(1)->make_worker(problem, {}));
  }

  [[nodiscard]] std::uint64_t chains_run() const { return chains_run_; }

 private:
  struct Counting final : Worker {
    Counting(const Counted& counted, std::unique_ptr<Worker> worker)
        : owner(&counted), inner(std::move(worker)) {}
    Tally run(const Block& block, ProgressCallback& callback) override {
      if (block.first_chain == owner->failing_chain_)
        throw SystemError("the GPU's memory ran out", "Free it");
      std::this_thread::sleep_for(owner->delay_);
      Tally tally = inner->run(block, callback);
      owner->chains_run_ += block.chains;
      return tally;
    }
    const Counted* owner;
    std::unique_ptr<Worker> inner;
  };

  unsigned workers_;
  std::uint64_t failing_chain_;
  std::chrono::milliseconds delay_;  // of each block
  mutable std::atomic<std::uint64_t> chains_run_ = 0;
};

}  // namespace shoal::testing
