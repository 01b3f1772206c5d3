#include <exception>
#include <map>
#include <utility>

#include "base/host_name.hpp"
#include "base/version.hpp"
#include "cluster/cluster.hpp"
#include "cluster/slot_server.hpp"
#include "engine/agreement.hpp"
#include "engine/problem_bytes.hpp"

namespace shoal::cluster {
namespace {

class RankServer {
 public:
  RankServer(Router& router, const Server& server) : router_(&router), server_(&server) {}

  // Only two orders get an answer, so the failure of another waits for the next slot.
  void obey(Message& order) {
    try {
      if (order.kind() == MessageKind::kOpenDevice) open(order.body());
      if (order.kind() == MessageKind::kMatrix) take_matrix(order.body());
      if (order.kind() == MessageKind::kProblem) take_problem(order.body());
      if (order.kind() == MessageKind::kOpenSlot) open_slot(order.body());
      if (order.kind() == MessageKind::kCloseSlot) slots_.erase(order.body().next<Box>());
    } catch (...) {
      if (order.kind() == MessageKind::kOpenDevice) report_failure(router_->of_rank(0));
      if (order.kind() == MessageKind::kOpenSlot) throw;
      failure_ = std::current_exception();
    }
  }

 private:
  void open(Decoder& order) {
    DeviceSettings settings = server_->device;
    std::string simd;
    std::uint64_t threads = 0;
    std::vector<std::uint64_t> gpus;
    order(settings.kind, simd, threads, gpus);
    if (settings.kind == DeviceKind::kCuda) {
      settings = {.kind = settings.kind, .gpus = settings.gpus.empty() ? gpus : settings.gpus};
    } else {
      settings.simd = simd;
      if (!settings.threads && threads > 0) settings.threads = threads;
    }
    Device device = open_device(settings, machine_share(router_->place()));
    backend_ = std::move(device.backend);
    const DeviceInfo info = backend_->info();
    router_->of_rank(0).send(MessageKind::kDeviceOpened, info.name, info.driver,
                             backend_->workers(probe_problem({})), device.warnings);
  }

  void take_matrix(Decoder& order) {
    problem_.reset();  // two tables may not fit
    matrix_.reset();
    matrix_ = std::make_shared<const Matrix>(order.next<Matrix>());
  }

  void take_problem(Decoder& order) {
    if (failure_) return;
    const auto bytes = order.next<std::string>();
    Decoder decoder(bytes);
    problem_ = std::make_shared<const Problem>(decode_problem(decoder, matrix_, server_->custom));
    room_ = backend_->workers(*problem_);
  }

  void open_slot(Decoder& order) {
    Box box = kRankBox;
    WorkerSlot slot;
    order(box, slot.index, slot.workers);
    slot.workers = std::min(slot.workers, room_);
    slots_.try_emplace(box, *router_, box, problem_,
                       [backend = backend_.get(), problem = problem_, failure = failure_, slot] {
                         if (failure) std::rethrow_exception(failure);
                         return slot.index < slot.workers ? backend->make_worker(*problem, slot)
                                                          : nullptr;
                       });
  }

  Router* router_;
  const Server* server_;
  std::unique_ptr<Backend> backend_;
  std::shared_ptr<const Matrix> matrix_;
  std::shared_ptr<const Problem> problem_;
  unsigned room_ = 0;
  std::exception_ptr failure_;
  std::map<Box, SlotServer> slots_;
};

}  // namespace

void serve(Router& router, const Server& server) {
  constexpr std::chrono::milliseconds kSignalPeriod{50};
  Router::Mailbox& leader = router.of_rank(0);
  leader.send(MessageKind::kHello, build_name(), server.job, host_name(), instruction_sets());
  RankServer rank(router, server);
  bool told = false;
  while (true) {
    // Rank 0 writes the checkpoint, and needs this rank's snapshots for it.
    if (server.signalled() && !std::exchange(told, true)) leader.send(MessageKind::kSignalled);
    auto order = leader.receive(kSignalPeriod);
    if (!order) continue;
    if (order->kind() == MessageKind::kFarewell) return;
    rank.obey(*order);
  }
}

}  // namespace shoal::cluster
