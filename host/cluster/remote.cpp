#include "cluster/remote.hpp"

#include <atomic>

#include <utility>
#include <vector>

#include "engine/block_samples.hpp"
#include "engine/problem_bytes.hpp"

namespace shoal::cluster {
namespace {

constexpr std::chrono::milliseconds kRemoteReportPeriod{50};

Box new_box() {
  static std::atomic<Box> last = kRankBox;
  return ++last;
}

class RemoteWorker final : public Worker, Pausable {
 public:
  RemoteWorker(Router& router, const RemoteRank& rank, const Problem& problem)
      : rank_(&router.of_rank(rank.rank)),
        slot_(router, rank.rank, new_box()),
        who_(rank.who),
        problem_(&problem) {}
  RemoteWorker(const RemoteWorker&) = delete;
  RemoteWorker& operator=(const RemoteWorker&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): encoding a few numbers in memory does not fail
  ~RemoteWorker() override { rank_->send(MessageKind::kCloseSlot, slot_.box()); }

  // Returns whether there was room.
  bool take(WorkerSlot slot) {
    rank_->send(MessageKind::kOpenSlot, slot_.box(), slot.index, slot.workers);
    return unless_failed(slot_.receive(), who_).body().next<bool>();
  }

  Tally run(const Block& block, ProgressCallback& callback) override {
    block_ = block;
    snapshot_bytes_ = 0;
    // Short blocks end before the loop reports, and a checkpoint would wait for them.
    callback.report(std::exchange(unreported_, 0), this);
    slot_.send(MessageKind::kRun, block.first_chain, block.chains, block.samples != nullptr,
               block.values != nullptr, std::string(block.snapshot),
               block.snapshot.empty() ? std::vector<float>() : gather_samples(block, *problem_));
    while (tally_.empty()) {
      if (auto message = slot_.receive(kRemoteReportPeriod)) read(*message);
      // Not once it is done, since a report could throw, and lose the block.
      if (tally_.empty()) callback.report(std::exchange(unreported_, 0), this);
    }
    return std::exchange(tally_, {});
  }

 private:
  [[nodiscard]] std::size_t snapshot_bytes() const override { return snapshot_bytes_; }

  [[nodiscard]] std::string snapshot() override {
    if (snapshot_bytes_ == 0) return {};
    slot_.send(MessageKind::kWantSnapshot);
    while (tally_.empty()) {
      Message message = slot_.receive();
      if (message.kind() != MessageKind::kSnapshot) {
        read(message);
        continue;
      }
      auto bytes = message.body().next<std::string>();
      if (!bytes.empty()) read_samples(message);
      return bytes;
    }
    return {};
  }

  void read(Message message) {
    message = unless_failed(message, who_);
    unreported_ += message.body().next<double>();
    if (message.kind() == MessageKind::kProgress) return message.body()(snapshot_bytes_);
    tally_ = message.body().next<Tally>();
    read_samples(message);
  }

  void read_samples(Message& message) const {
    scatter_samples(message.body().next<std::vector<float>>(), block_, *problem_);
  }

  const Router::Mailbox* rank_;
  Router::Mailbox slot_;
  std::string who_;
  const Problem* problem_;
  Block block_;
  Tally tally_;  // empty until the block is done
  double unreported_ = 0;
  std::size_t snapshot_bytes_ = 0;  // 0 until the block has run for a while
};

class RemoteBackend final : public Backend {
 public:
  RemoteBackend(Router& router, RemoteRank rank, std::shared_ptr<ProblemMessages> messages,
                const Backend& local)
      : router_(&router), rank_(std::move(rank)), messages_(std::move(messages)), local_(&local) {}

  [[nodiscard]] DeviceInfo info() const override { return rank_.info; }
  [[nodiscard]] std::uint64_t block_chains(const Problem& problem,
                                           std::uint64_t chains) const override {
    return local_->block_chains(problem, chains);
  }
  // Asking each rank would be slow, so one that is short of memory turns slots down.
  [[nodiscard]] unsigned workers(const Problem& /*problem*/) const override {
    return rank_.workers;
  }

  [[nodiscard]] std::unique_ptr<Worker> make_worker(const Problem& problem,
                                                    WorkerSlot slot) const override {
    messages_->update(router_->of_rank(rank_.rank), sent_, problem);
    auto worker = std::make_unique<RemoteWorker>(*router_, rank_, problem);
    return worker->take(slot) ? std::move(worker) : nullptr;
  }

 private:
  Router* router_;
  RemoteRank rank_;
  std::shared_ptr<ProblemMessages> messages_;
  const Backend* local_;
  mutable ProblemMessages::Sent sent_;
};

}  // namespace

Message unless_failed(Message message, const std::string& who) {
  if (message.kind() == MessageKind::kFarewell) {
    throw SystemError(who + " has left the job", "Check its command line and its machine");
  }
  if (message.kind() != MessageKind::kFailed) return message;
  const auto problem = message.body().next<std::string>();
  throw SystemError(who + ": " + problem, message.body().next<std::string>());
}

void ProblemMessages::update(const Router::Mailbox& rank, Sent& sent, const Problem& problem) {
  const std::string matrix = digest_of_matrix(problem.matrix);
  // With the digest, so that another matrix makes another problem.
  const Message message(kRankBox, MessageKind::kProblem, encode_problem(problem), matrix);
  const std::scoped_lock lock(mutex_);
  if (std::exchange(matrix_digest_, matrix) != matrix) {
    latest_.matrix = Message(kRankBox, MessageKind::kMatrix, *problem.matrix).bytes();
  }
  if (!latest_.problem || *latest_.problem != *message.bytes()) latest_.problem = message.bytes();
  if (sent.matrix != latest_.matrix) rank.send(Message(latest_.matrix));
  if (sent.problem != latest_.problem) rank.send(Message(latest_.problem));
  sent = latest_;
}

std::shared_ptr<const Backend> remote_backend(Router& router, RemoteRank rank,
                                              std::shared_ptr<ProblemMessages> messages,
                                              const Backend& local) {
  return std::make_shared<RemoteBackend>(router, std::move(rank), std::move(messages), local);
}

}  // namespace shoal::cluster
