// What the workers of one simulation share: which block comes next, the tally merged in the blocks'
// order, the snapshots of blocks under way, and the first failure.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shoal/backend/backend.hpp"

namespace shoal {

// Any thread may call it. A block is known by the number of chains before it.
class BlockQueue {
 public:
  struct Task {
    std::uint64_t place = 0;
    Block block;
    std::string snapshot;
  };

  // `saved` is an earlier saved_state, or empty. Its samples go to where `chains` keeps them.
  BlockQueue(const Problem& problem, const Block& chains, std::uint64_t block_chains,
             std::string_view saved);

  // As it was made.
  [[nodiscard]] std::uint64_t blocks_left() const { return blocks_left_; }
  [[nodiscard]] std::uint64_t chains_restored() const { return chains_restored_; }

  // Waits until the next block is among the `window` after those that are merged.
  std::optional<Task> take(std::uint64_t window);
  // From the thread that runs the block.
  void leave_snapshot(std::uint64_t place, std::string snapshot);
  void deliver(std::uint64_t place, Tally tally);
  void fail(std::exception_ptr failure);

  [[nodiscard]] bool stopping() const { return stopping_.load(std::memory_order_relaxed); }
  bool finishes_within(std::chrono::milliseconds period);
  [[nodiscard]] std::string saved_state() const;

  // Once the workers have ended.
  Tally result();

 private:
  struct Paused {
    std::string snapshot;
    std::vector<float> samples;
  };

  [[nodiscard]] Block block_at(std::uint64_t place) const;
  void restore(std::string_view saved);

  const Problem* problem_;
  Block chains_;
  std::uint64_t block_chains_;
  std::uint64_t blocks_left_ = 0;
  std::uint64_t chains_restored_ = 0;
  mutable std::mutex mutex_;
  std::condition_variable room_;
  std::condition_variable finished_;
  std::uint64_t taken_ = 0;  // these two count chains
  std::uint64_t merged_ = 0;
  Tally total_;
  std::map<std::uint64_t, Tally> waiting_;
  std::map<std::uint64_t, Paused> paused_;
  std::exception_ptr failure_;
  std::atomic<bool> stopping_ = false;
};

}  // namespace shoal
