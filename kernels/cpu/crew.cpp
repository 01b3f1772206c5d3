// The threads that help one other with its chain, thousands of times a second.
//
// No task belongs to a thread until that thread has begun it. So on a busy machine a helper that
// has no core holds nobody up, as it would at OpenMP's barrier: the others do its share.
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "cpu/target.hpp"

namespace shoal::cpu {
namespace {

constexpr std::size_t kCacheLine = 64;

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// A wait that spins for about as long as waking a thread takes, and then gives the core away.
class Bell {
 public:
  template <class Ready>
  void wait(const Ready& ready) {
    constexpr std::chrono::microseconds kSpin{50};
    const auto deadline = std::chrono::steady_clock::now() + kSpin;
    do {
      if (ready()) return;
      relax();
    } while (std::chrono::steady_clock::now() < deadline);
    std::unique_lock lock(mutex_);
    ++sleepers_;
    rung_.wait(lock, ready);
    --sleepers_;
  }

  // After a sequentially consistent change to what `ready` reads.
  void ring() {
    if (sleepers_ == 0) return;
    {
      const std::scoped_lock until_they_sleep(mutex_);
    }
    rung_.notify_all();
  }

 private:
  std::atomic<std::uint32_t> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable rung_;
};

// Consecutive tasks. Each thread starts with the same lot every time, whose data is in its cache.
class alignas(kCacheLine) Lot {
 public:
  void fill(std::uint64_t first, std::uint64_t end) {
    left_.store(end << 32U | first, std::memory_order_release);
  }

  std::optional<std::uint32_t> take() {
    std::uint64_t left = left_.load(std::memory_order_relaxed);
    while (static_cast<std::uint32_t>(left) < left >> 32U) {
      if (left_.compare_exchange_weak(left, left + 1)) return static_cast<std::uint32_t>(left);
    }
    return std::nullopt;
  }

 private:
  std::atomic<std::uint64_t> left_ = 0;
};

class Crew {
 public:
  explicit Crew(std::uint32_t threads) : lots_(threads) {
    for (std::uint32_t member = 1; member < threads; ++member) {
      helpers_.emplace_back([this, member](const std::stop_token& stop) { help(member, stop); });
    }
  }

  [[nodiscard]] std::size_t size() const { return lots_.size(); }

  void share(std::uint32_t tasks, RunTask run, const void* context) {
    run_ = run;
    context_ = context;
    unfinished_ = tasks;
    const auto boundary = [&](std::uint64_t lot) { return (lot * tasks + size() - 1) / size(); };
    for (std::size_t lot = 0; lot < size(); ++lot)
      lots_[lot].fill(boundary(lot), boundary(lot + 1));
    begin_round();
    work(0);
    finished_.wait([&] { return unfinished_ == 0; });
  }

 private:
  void begin_round() {
    ++round_;
    begun_.ring();
  }

  void help(std::uint32_t member, const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { begin_round(); });
    for (std::uint64_t seen = round_; !stop.stop_requested(); seen = round_) {
      work(member);
      begun_.wait([&] { return round_ != seen; });
    }
  }

  void work(std::uint32_t member) {
    std::uint32_t done = 0;
    for (std::size_t turn = 0; turn < size(); ++turn) {
      Lot& lot = lots_[(member + turn) % size()];
      for (; const auto task = lot.take(); ++done) run_(context_, *task);
    }
    if (done > 0 && (unfinished_ -= done) == 0) finished_.ring();
  }

  // These two are read only with a task in hand, and the round lasts until that is counted.
  RunTask run_ = nullptr;
  const void* context_ = nullptr;
  std::vector<Lot> lots_;
  alignas(kCacheLine) std::atomic<std::uint64_t> round_ = 0;
  Bell begun_;
  alignas(kCacheLine) std::atomic<std::uint32_t> unfinished_ = 0;
  Bell finished_;
  std::vector<std::jthread> helpers_;  // last, so that they end first
};

}  // namespace

void share_tasks(std::uint32_t threads, std::uint32_t tasks, RunTask run, const void* context) {
  thread_local std::unique_ptr<Crew> crew;
  if (!crew || crew->size() != threads) crew = std::make_unique<Crew>(threads);
  crew->share(tasks, run, context);
}

}  // namespace shoal::cpu
