#include "platform.hpp"

#include <array>
#include <atomic>
#include <barrier>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "machine.hpp"
#include "shoal/errors.hpp"

namespace shoal::cuda {
namespace {

constexpr std::chrono::seconds kPatience{60};

// Shuffles travel in relaxed atomics. A lock would order the lanes' memory accesses, and so hide
// from ThreadSanitizer the very races that it is there to find.
struct Warp {
  // By lane. Two slots, since a lane can be one message ahead of the others.
  std::array<std::array<std::atomic<std::uint64_t>, 2>, kWarpThreads> mail{};
  std::barrier<> barrier{kWarpThreads};
};

struct Lane {
  Warp* warp = nullptr;
  std::barrier<>* block = nullptr;
  std::uint32_t index = 0;
  std::uint32_t shuffles = 0;
};

thread_local Lane lane;

// One block's threads. They last from launch to launch, since a sanitizer is slow to start them.
class BlockThreads {
 public:
  BlockThreads() {
    for (std::uint32_t index = 0; index < kBlockThreads; ++index) {
      threads_.emplace_back([this, index] {
        for (gate_.arrive_and_wait(); work_; gate_.arrive_and_wait()) {
          work_(index);
          gate_.arrive_and_wait();
        }
      });
    }
  }
  BlockThreads(const BlockThreads&) = delete;
  BlockThreads& operator=(const BlockThreads&) = delete;
  ~BlockThreads() {
    work_ = nullptr;
    gate_.arrive_and_wait();
  }

  void run(std::function<void(std::uint32_t)> work) {
    const std::scoped_lock lock(mutex_);
    work_ = std::move(work);
    gate_.arrive_and_wait();
    gate_.arrive_and_wait();
  }

 private:
  std::mutex mutex_;
  std::function<void(std::uint32_t)> work_;
  std::barrier<> gate_{kBlockThreads + 1};
  std::vector<std::jthread> threads_;
};

}  // namespace

std::array<std::uint32_t, kWarpThreads> gather_warp(std::uint32_t value) {
  const std::uint64_t serial = ++lane.shuffles;
  auto& mail = lane.warp->mail;
  mail[lane.index][serial % 2].store(serial << 32U | value, std::memory_order_relaxed);
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  std::array<std::uint32_t, kWarpThreads> all{};
  for (std::uint32_t other = 0; other < kWarpThreads;) {
    const auto message = mail[other][serial % 2].load(std::memory_order_relaxed);
    if (message >> 32U == serial) {
      all[other++] = static_cast<std::uint32_t>(message);
    } else if (std::chrono::steady_clock::now() < deadline) {
      std::this_thread::yield();
    } else {
      std::fputs("emulator: the lanes of a warp parted at a shuffle\n", stderr);
      std::abort();
    }
  }
  return all;
}

void sync_warp() { lane.warp->barrier.arrive_and_wait(); }

void sync_block() { lane.block->arrive_and_wait(); }

// Thread t plays thread t of every block, and nothing orders one block after another.
void launch_on_grid(const std::function<void(const Thread&)>& kernel,
                    std::span<const std::byte> arguments, std::uint32_t blocks,
                    std::size_t shared_bytes, std::uint32_t first_block) {
  emulator::admit_launch(arguments, blocks);
  if (blocks == 0 || shared_bytes > card_sizes().shared_limit()) {
    throw SystemError("a GPU would refuse this launch", "Correct its size");
  }
  // Of the exact size, for AddressSanitizer, and as undefined as a GPU leaves it.
  std::vector shared(
      blocks, std::vector(shared_bytes / sizeof(float), std::numeric_limits<float>::quiet_NaN()));
  std::vector<Warp> warps(kBlockThreads / kWarpThreads);
  std::barrier<> block_barrier(kBlockThreads);
  static BlockThreads block_threads;
  block_threads.run([&](std::uint32_t index) {
    lane = {&warps[index / kWarpThreads], &block_barrier, index % kWarpThreads};
    for (std::uint32_t block = 0; block < blocks; ++block)
      kernel({first_block + block, index, shared[block].data()});
  });
}

}  // namespace shoal::cuda
