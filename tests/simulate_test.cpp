// Handing out blocks, and the check of one back end against another.
#include <atomic>
#include <functional>

#include "data/synthetic.hpp"
#include "engine/agreement.hpp"
#include "shoal/errors.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

// The CPU back end with small blocks, and a hook on each tally.
class Tampered final : public Backend {
 public:
  using Hook = std::function<void(const Block&, Tally&)>;

  Tampered(unsigned workers, Hook hook) : workers_(workers), hook_(std::move(hook)) {}
  [[nodiscard]] DeviceInfo info() const override { return {"cuda", "a faulty card"}; }
  [[nodiscard]] std::uint64_t block_chains(const Problem& /*problem*/,
                                           std::uint64_t /*chains*/) const override {
    return 24;
  }
  [[nodiscard]] unsigned workers(const Problem& /*problem*/) const override { return workers_; }
  [[nodiscard]] std::unique_ptr<Worker> make_worker(const Problem& problem,
                                                    WorkerSlot /*slot*/) const override {
    return std::make_unique<Hooked>(cpu_backend()->make_worker(problem, {}), hook_);
  }

 private:
  struct Hooked final : Worker {
    Hooked(std::unique_ptr<Worker> worker, Hook after)
        : inner(std::move(worker)), hook(std::move(after)) {}
    Tally run(const Block& block, ProgressCallback& callback) override {
      Tally tally = inner->run(block, callback);
      hook(block, tally);
      return tally;
    }
    std::unique_ptr<Worker> inner;
    Hook hook;
  };

  unsigned workers_;
  Hook hook_;
};

void leave_alone(const Block& /*block*/, Tally& /*tally*/) {}

TEST(Simulate, SumsHaveTheSameBitsForAnyNumberOfWorkers) {
  const Problem problem = probe_problem({"linear", 3, 2});
  const TimeTally alone = simulate(Tampered(1, leave_alone), problem, {0, 20'001}).back();
  EXPECT_EQ(alone.chains, 20'001U);
  for (const unsigned workers : {2U, 7U}) {
    const TimeTally shared = simulate(Tampered(workers, leave_alone), problem, {0, 20'001}).back();
    EXPECT_EQ(shared.sum, alone.sum);
    EXPECT_EQ(shared.sum_of_squares, alone.sum_of_squares);
  }
}

TEST(Simulate, OneWorkersFailureEndsAllAndReachesTheCaller) {
  const Tampered failing(4, [](const Block& block, Tally&) {
    if (block.first_chain == 240) throw SystemError("the card fell off the bus", "Reseat it");
  });
  EXPECT_THROW(simulate(failing, probe_problem({}), {0, 1ULL << 50U}), SystemError);
}

TEST(Simulate, ProgressCanStopAVeryLongChain) {
  const Plan plan = make_plan({.chains = 64, .times = {kMaxTime}});
  EXPECT_THROW(
      simulate(*cpu_backend(), plan.problem, {0, 64}, [](double done) { return done == 0; }),
      Interrupted);
}

TEST(Agreement, AnyWrongPartOfATallyOrASampleStopsTheRun) {
  const Plan plan = make_plan({.chains = 100, .times = {3}});
  const auto run_with = [&](const Tampered::Hook& hook) {
    return run(plan, {std::make_unique<Tampered>(1, hook), cpu_backend()});
  };
  EXPECT_NO_THROW(run_with(leave_alone));
  std::vector<Tampered::Hook> faults{
      [](const Block&, Tally& tally) { ++tally.back().steps; },
      [](const Block&, Tally& tally) { tally.back().sum[0] = NAN; },
      [](const Block& block, Tally&) { block.samples[block.time_stride] += 0.01F; }};
  for (std::size_t q = 0; q < kQuantities; ++q) {
    faults.emplace_back([q](const Block&, Tally& tally) {
      tally.back().sum[q] = 0.99 * tally.back().sum[q] - 0.2;
    });
  }
  for (const auto& fault : faults) EXPECT_THROW(run_with(fault), SystemError);
}

}  // namespace
}  // namespace shoal::testing
