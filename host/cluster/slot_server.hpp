// One worker of a rank, which runs the blocks that rank 0 sends to its box.
#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "base/stopwatch.hpp"
#include "cluster/router.hpp"
#include "shoal/backend/backend.hpp"

namespace shoal::cluster {

// Tells rank 0 of the exception that is being handled.
void report_failure(const Router::Mailbox& mailbox);

class SlotServer final : ProgressCallback {
 public:
  // `make_worker` is called on the slot's own thread, and gives null if there is no room.
  SlotServer(Router& router, Box box, std::shared_ptr<const Problem> problem,
             std::function<std::unique_ptr<Worker>()> make_worker);
  SlotServer(const SlotServer&) = delete;
  SlotServer& operator=(const SlotServer&) = delete;
  // Returns when the worker has let go of its memory.
  ~SlotServer() override;

 private:
  void serve(const std::function<std::unique_ptr<Worker>()>& make_worker);
  void run(Worker& worker, Decoder& order);
  void report(double chains, Pausable* block) override;

  Router::Mailbox mailbox_;
  std::shared_ptr<const Problem> problem_;
  Block block_;
  double unreported_ = 0;
  std::size_t snapshot_bytes_ = 0;
  bool owes_snapshot_ = false;
  Stopwatch since_report_;
  std::jthread thread_;  // last, since it uses the rest
};

}  // namespace shoal::cluster
