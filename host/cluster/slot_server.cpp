#include "cluster/slot_server.hpp"

#include <new>
#include <string>
#include <utility>
#include <vector>

#include "engine/block_samples.hpp"

namespace shoal::cluster {

void report_failure(const Router::Mailbox& mailbox) {
  const auto report = [&](const Error& error) {
    mailbox.send(MessageKind::kFailed, error.problem(), error.remedy());
  };
  try {
    throw;
  } catch (const Error& error) {
    report(error);
  } catch (const std::bad_alloc&) {
    report({"memory ran out", "Start fewer ranks on that machine, or lower --threads"});
  } catch (const std::exception& error) {
    report({error.what(), "Check that machine"});
  }
}

SlotServer::SlotServer(Router& router, Box box, std::shared_ptr<const Problem> problem,
                       std::function<std::unique_ptr<Worker>()> make_worker)
    : mailbox_(router, 0, box),
      problem_(std::move(problem)),
      thread_([this, make = std::move(make_worker)] { serve(make); }) {}

SlotServer::~SlotServer() { mailbox_.shut(); }

void SlotServer::serve(const std::function<std::unique_ptr<Worker>()>& make_worker) {
  try {
    const auto worker = make_worker();
    mailbox_.send(MessageKind::kSlotOpened, worker != nullptr);
    while (worker) {
      // Otherwise it asks for the snapshot of a block that has just been finished.
      if (Message message = mailbox_.receive(); message.kind() == MessageKind::kRun)
        run(*worker, message.body());
    }
  } catch (const Interrupted&) {
    return;  // the slot was closed
  } catch (...) {
    report_failure(mailbox_);
  }
}

void SlotServer::run(Worker& worker, Decoder& order) {
  block_ = {};
  bool kept = false;
  bool with_values = false;
  std::string snapshot;
  std::vector<float> samples;
  order(block_.first_chain, block_.chains, kept, with_values, snapshot, samples);
  block_.snapshot = snapshot;
  if (kept) keep_in(samples, block_, *problem_, with_values);
  since_report_ = {};
  owes_snapshot_ = false;
  const Tally tally = worker.run(block_, *this);
  mailbox_.send(MessageKind::kDone, std::exchange(unreported_, 0), tally, samples);
}

void SlotServer::report(double chains, Pausable* block) {
  constexpr double kReportSeconds = 0.2;
  unreported_ += chains;
  if (block != nullptr) snapshot_bytes_ = block->snapshot_bytes();
  if (since_report_.seconds() > kReportSeconds) {
    since_report_ = {};
    mailbox_.send(MessageKind::kProgress, std::exchange(unreported_, 0), snapshot_bytes_);
  }
  if (mailbox_.has_news() && mailbox_.receive().kind() == MessageKind::kWantSnapshot)
    owes_snapshot_ = true;
  if (block != nullptr && std::exchange(owes_snapshot_, false)) {
    mailbox_.send(MessageKind::kSnapshot, block->snapshot(), gather_samples(block_, *problem_));
  }
}

}  // namespace shoal::cluster
