// Ranks as threads of one process, on a transport that a test can cut.
#include "cluster/cluster.hpp"

#include <gmock/gmock.h>

#include <future>

#include "counted.hpp"
#include "engine/agreement.hpp"
#include "engine/journal.hpp"
#include "engine/pool.hpp"

namespace shoal::testing {
namespace {

using namespace std::chrono_literals;
using cluster::Packet;

struct Cable {
  std::mutex mutex;
  std::array<std::vector<Packet>, 2> inboxes;
  std::atomic<bool> cut = false;
  std::atomic<std::size_t> bytes_to_leader = 0;
  std::atomic<int> aborts = 0;
};

class ThreadTransport final : public cluster::Transport {
 public:
  ThreadTransport(Cable& network, int rank) : network_(&network), rank_(rank) {}

  [[nodiscard]] cluster::Place place() const override { return {rank_, 2, rank_, 2}; }
  void send(int rank, std::shared_ptr<const std::string> bytes) override {
    const std::scoped_lock lock(network_->mutex);
    if (rank == 0) network_->bytes_to_leader += bytes->size();
    if (!network_->cut) network_->inboxes.at(rank).push_back({rank_, *bytes});
  }
  std::vector<Packet> poll() override {
    const std::scoped_lock lock(network_->mutex);
    return std::exchange(network_->inboxes.at(rank_), {});
  }
  [[nodiscard]] bool in_transit() const override { return false; }
  void finish() override {}
  void abort(int /*status*/) override { ++network_->aborts; }

 private:
  Cable* network_;
  int rank_;
};

class TwoRanks : public ::testing::Test {
 protected:
  void TearDown() override {
    device = {};
    leader.close(0);
    other.wait();
  }

  Cable network;
  cluster::Router leader{std::make_unique<ThreadTransport>(network, 0), [] {}, 50ms};
  std::future<void> other = std::async(std::launch::async, [this] {
    cluster::Router router(std::make_unique<ThreadTransport>(network, 1), [] {}, 50ms);
    cluster::serve(router, {.job = "job", .signalled = [] { return false; }});
  });
  Device device = cluster::open_ranks(leader, "job", {DeviceKind::kCpu, 1, fastest_target().name});
  Journal journal{1h, [](const Journal::Entries& /*entries*/) {}};
};

TEST_F(TwoRanks, TheOtherOnesSnapshotsLetItsLongChainsGoOnAnywhere) {
  const Problem problem = make_plan({.chains = 32, .times = {0, 5e3, 3e4}}).problem;
  const Backend& remote = *members_of(*device.backend).back();
  const std::size_t stride = std::size_t{16} * problem.dimension;
  std::vector<float> unbroken(3 * stride);
  const Tally whole = simulate(*cpu_backend(), problem, {0, 16, unbroken.data(), stride});

  std::vector<float> samples(unbroken.size());
  const Block chains{0, 16, samples.data(), stride};
  const auto until_it_reports = [](double done) { return done == 0; };
  EXPECT_THROW(simulate({remote, &journal}, problem, chains, until_it_reports), Interrupted);
  EXPECT_THAT(*journal.find(journal.key(problem, chains)), ::testing::HasSubstr("cpu 1 "));
  EXPECT_TRUE(encode(simulate({remote, &journal}, problem, chains)) == encode(whole));
  EXPECT_TRUE(samples == unbroken);
}

TEST_F(TwoRanks, ASilentOneEndsTheJobAndTheWorkIsKept) {
  const Problem problem = probe_problem({"logistic", 5, 2});
  const Block chains{0, std::uint64_t{1} << 40U};
  const std::size_t greeting = network.bytes_to_leader;
  const auto cut_after_some_tallies = [&](double /*done*/) {
    if (network.bytes_to_leader > greeting + 5000) network.cut = true;
    return true;
  };
  EXPECT_THAT(
      [&] { simulate({*device.backend, &journal}, problem, chains, cut_after_some_tallies); },
      ::testing::ThrowsMessage<SystemError>(::testing::HasSubstr("rank 1 has stopped answering")));
  EXPECT_THROW(other.get(), SystemError);
  other = std::async([] {});
  double restored = 0;
  const auto stop_at_once = [&](double done) {
    restored = done;
    return false;
  };
  EXPECT_THROW(simulate({*cpu_backend(), &journal}, problem, chains, stop_at_once), Interrupted);
  EXPECT_GT(restored, 65536);
  EXPECT_EQ(network.aborts, 1);
}

TEST_F(TwoRanks, AFailureThereNamesTheRank) {
  Problem problem = probe_problem({"logistic", 5, 2});
  problem.clock.intervals.resize(100'000);
  problem.dimension = 1U << 26U;
  EXPECT_THAT([&] { simulate(*members_of(*device.backend).back(), problem, {0, 1}); },
              ::testing::ThrowsMessage<SystemError>(
                  ::testing::ContainsRegex("rank 1 on .*: this model needs")));
}

TEST(Pool, ASlowMemberTakesFewerBlocks) {
  const auto slow = std::make_shared<Counted>(1, UINT64_MAX, 20ms);
  const auto fast = std::make_shared<Counted>(1);
  const Problem problem = probe_problem({"logistic", 5, 2});
  const Block chains{0, 400 * Counted::kBlockChains};
  EXPECT_TRUE(encode(simulate(Pool({slow, fast}), problem, chains)) ==
              encode(simulate(Counted(1), problem, chains)));
  EXPECT_GT(slow->chains_run(), 0U);
  EXPECT_GT(fast->chains_run(), 3 * slow->chains_run());
}

}  // namespace
}  // namespace shoal::testing
