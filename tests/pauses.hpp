// Runs a block that is stopped wherever it can be, each time with a new worker.
#pragma once

#include <string>

#include "shoal/backend/bytes.hpp"
#include "support.hpp"

namespace shoal::testing {

// Stops its worker at each place where it can pause.
class Stopper final : public ProgressCallback {
 public:
  void report(double chains, Pausable* block) override {
    reported += chains;
    if (block == nullptr || ++pauses_ < 2) return;
    snapshot = block->snapshot();
    throw Interrupted();
  }

  double reported = 0;
  std::string snapshot;

 private:
  int pauses_ = 0;  // the first is where the last worker stopped
};

// Stops its worker at a chosen one of the snapshots on offer.
class Pauser final : public ProgressCallback {
 public:
  explicit Pauser(int skipped = -1) : skipped_(skipped) {}

  void report(double chains, Pausable* block) override {
    done += chains;
    if (block == nullptr || offers++ != skipped_) return;
    promised_bytes = block->snapshot_bytes();
    snapshot = block->snapshot();
    throw Interrupted();
  }

  double done = 0;
  int offers = 0;
  std::size_t promised_bytes = 0;
  std::string snapshot;

 private:
  int skipped_;
};

inline Tally run_with_pauses(const Backend& backend, const Problem& problem, Block block) {
  std::string snapshot;
  for (int pauses = 0;; ++pauses) {
    Stopper stopper;
    try {
      block.snapshot = snapshot;
      Tally tally = backend.make_worker(problem, {})->run(block, stopper);
      EXPECT_GE(pauses, 1);
      EXPECT_NEAR(stopper.reported, static_cast<double>(block.chains), 1e-6);
      return tally;
    } catch (const Interrupted&) {
      snapshot = stopper.snapshot;
    }
  }
}

inline void expect_same_bits_with_pauses(const Backend& backend, Problem problem,
                                         std::uint64_t chains) {
  const double stretch = 0x1p23 / problem.work_per_step();
  problem.clock = make_clock(ClockKind::kPoisson, std::vector{0.0, std::ceil(0.6 * stretch),
                                                              std::ceil(1.2 * stretch) + 30});
  const std::size_t stride = chains * problem.dimension;
  std::vector<float> unbroken(problem.times() * stride);
  NoCallback callback;
  const Tally whole =
      backend.make_worker(problem, {})->run({0, chains, unbroken.data(), stride}, callback);
  std::vector<float> samples(unbroken.size());
  EXPECT_TRUE(encode(run_with_pauses(backend, problem, {0, chains, samples.data(), stride})) ==
              encode(whole));
  EXPECT_TRUE(encode(samples) == encode(unbroken));
}

}  // namespace shoal::testing
