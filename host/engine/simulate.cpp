#include "engine/simulate.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <optional>
#include <thread>
#include <utility>

#include "base/stopwatch.hpp"
#include "engine/block_queue.hpp"
#include "engine/journal.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

using namespace std::chrono_literals;

constexpr auto kProgressPeriod = 50ms;
// How far workers may run ahead of the slowest, which bounds the tallies that wait to be merged.
constexpr std::uint64_t kBlocksAheadPerWorker = 8;
constexpr std::uint64_t kBytesAhead = std::uint64_t{1} << 30U;  // or two blocks for each worker
// A checkpoint waits this long for snapshots.
constexpr auto kSnapshotWait = 2s;
// And this long after a stop, since mpirun leaves a second between SIGTERM and SIGKILL.
constexpr double kStopWaitSeconds = 0.3;
constexpr double kDiskBytesPerSecond = 2e8;

// One worker's thread. It has a cache line to itself, since workers report often.
class alignas(64) WorkerThread final : public ProgressCallback {
 public:
  WorkerThread(const Engine& engine, const Problem& problem, BlockQueue& queue, WorkerSlot slot)
      : queue_(&queue),
        workers_(slot.workers),
        leaves_snapshots_(engine.journal != nullptr),
        thread_([this, &engine, &problem, slot] { work(*engine.backend, problem, slot); }) {}

  void report(double chains, Pausable* block) override {
    done_.store(done() + chains, std::memory_order_relaxed);
    const bool stopping = queue_->stopping();
    if (block != nullptr && leaves_snapshots_ && (stopping || owes_snapshot())) {
      // All work at once, and their snapshots are written in turn.
      const auto bytes = static_cast<double>(block->snapshot_bytes()) * workers_;
      if (at_block_.seconds() > bytes / kDiskBytesPerSecond) {
        queue_->leave_snapshot(place_, block->snapshot());
      }
      asked_ = false;
    }
    if (stopping) throw Interrupted();
  }

  void ask_for_snapshot() { asked_ = true; }
  [[nodiscard]] bool owes_snapshot() const {
    return asked_.load(std::memory_order_relaxed) && !ended();
  }
  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] double done() const { return done_.load(std::memory_order_relaxed); }

 private:
  void work(const Backend& backend, const Problem& problem, WorkerSlot slot) {
    try {
      const auto worker = backend.make_worker(problem, slot);
      const std::uint64_t window =
          std::clamp(kBytesAhead / (problem.densities->tally_bytes() + 1),
                     std::uint64_t{2} * workers_, kBlocksAheadPerWorker * workers_);
      while (auto task = worker ? queue_->take(window) : std::nullopt) {
        place_ = task->place;
        at_block_ = {};
        task->block.snapshot = task->snapshot;
        queue_->deliver(place_, worker->run(task->block, *this));
      }
    } catch (...) {
      queue_->fail(std::current_exception());
    }
    ended_ = true;
  }

  BlockQueue* queue_;
  unsigned workers_;
  bool leaves_snapshots_;
  std::uint64_t place_ = 0;
  Stopwatch at_block_;
  std::atomic<double> done_ = 0;
  std::atomic<bool> asked_ = false;
  std::atomic<bool> ended_ = false;
  std::jthread thread_;  // last, since it uses the rest
};

class Simulation {
 public:
  Simulation(const Engine& engine, const Problem& problem, const Block& chains)
      : engine_(&engine),
        problem_(&problem),
        journal_(engine.journal),
        key_(journal_ == nullptr ? "" : journal_->key(problem, chains)),
        queue_(problem, chains, engine.backend->block_chains(problem, chains.chains), *saved()) {}

  Tally run(const Progress& progress) {
    if (queue_.blocks_left() == 0) return queue_.result();
    try {
      const auto workers = static_cast<unsigned>(
          std::min<std::uint64_t>(engine_->backend->workers(*problem_), queue_.blocks_left()));
      if (journal_ != nullptr) due_ = journal_->next_save();
      for (unsigned i = 0; i < workers; ++i)
        threads_.emplace_back(*engine_, *problem_, queue_, WorkerSlot{i, workers});
      do {
        if (progress && !progress(chains_done())) throw Interrupted();
        if (journal_ != nullptr) save_by_the_clock();
      } while (!queue_.finishes_within(kProgressPeriod));
    } catch (...) {
      queue_.fail(std::current_exception());
    }
    if (journal_ != nullptr && queue_.stopping() && !all_end_soon()) save();
    threads_.clear();
    if (journal_ != nullptr) {
      journal_->put(key_, queue_.saved_state());
      if (!queue_.stopping() && Journal::Clock::now() >= journal_->next_save()) journal_->save();
    }
    return queue_.result();
  }

 private:
  [[nodiscard]] std::shared_ptr<const std::string> saved() const {
    const auto entry = journal_ == nullptr ? nullptr : journal_->find(key_);
    return entry ? entry : std::make_shared<std::string>();
  }

  [[nodiscard]] double chains_done() const {
    auto done = static_cast<double>(queue_.chains_restored());
    for (const WorkerThread& thread : threads_) done += thread.done();
    return done;
  }

  void save_by_the_clock() {
    const auto now = Journal::Clock::now();
    if (now < due_) return;
    if (!asked_at_) {
      asked_at_ = now;
      for (WorkerThread& thread : threads_) thread.ask_for_snapshot();
    }
    if (now < *asked_at_ + kSnapshotWait &&
        std::ranges::any_of(threads_, &WorkerThread::owes_snapshot))
      return;
    save();
    asked_at_.reset();
    due_ = Journal::Clock::now() + journal_->period();
  }

  void save() {
    journal_->put(key_, queue_.saved_state());
    journal_->save();
  }

  // They may not: one could be waiting for a rank that has died.
  [[nodiscard]] bool all_end_soon() const {
    for (const Stopwatch waited; waited.seconds() < kStopWaitSeconds;
         std::this_thread::sleep_for(2ms)) {
      if (std::ranges::all_of(threads_, &WorkerThread::ended)) return true;
    }
    return false;
  }

  const Engine* engine_;
  const Problem* problem_;
  Journal* journal_;
  std::string key_;
  BlockQueue queue_;
  std::deque<WorkerThread> threads_;
  Journal::Clock::time_point due_;
  std::optional<Journal::Clock::time_point> asked_at_;
};

}  // namespace

Tally simulate(const Engine& engine, const Problem& problem, const Block& chains,
               const Progress& progress) {
  if (chains.chains == 0) return Tally(problem.times());
  if (engine.charge) engine.charge(problem, chains.chains);
  std::shared_lock<std::shared_mutex> running;
  if (engine.journal != nullptr) running = std::shared_lock(engine.journal->simulations());
  try {
    return Simulation(engine, problem, chains).run(progress);
  } catch (const InputError& error) {
    if (engine.journal == nullptr) throw;
    // The memory sufficed when the work began, so the input is not at fault.
    throw SystemError(error.problem(), "Free that memory");
  }
}

std::vector<Block> split_evenly(const Block& chains, std::uint64_t groups) {
  groups = std::min(groups, chains.chains);
  std::vector<Block> parts;
  for (std::uint64_t i = 0; i < groups; ++i) {
    const std::uint64_t first = i * chains.chains / groups;
    parts.push_back({chains.first_chain + first, (i + 1) * chains.chains / groups - first});
  }
  return parts;
}

}  // namespace shoal
