#include <exception>
#include <map>
#include <utility>

#include "cluster/cluster.hpp"
#include "cluster/seat_server.hpp"
#include "report/destination.hpp"
#include "resume/problem_bytes.hpp"
#include "run/agreement.hpp"
#include "run/version.hpp"

namespace shoal::cluster {
namespace {

class RankServer {
 public:
  RankServer(Post& post, const Server& server) : post_(&post), server_(&server) {}

  // Only two orders get an answer, so the failure of another waits for the next seat.
  void obey(Letter& order) {
    try {
      if (order.says() == Say::kOpenDevice) open(order.body());
      if (order.says() == Say::kMatrix) take_matrix(order.body());
      if (order.says() == Say::kProblem) take_problem(order.body());
      if (order.says() == Say::kOpenSeat) open_seat(order.body());
      if (order.says() == Say::kCloseSeat) seats_.erase(order.body().next<Box>());
    } catch (...) {
      if (order.says() == Say::kOpenDevice) report_failure(post_->of_rank(0));
      if (order.says() == Say::kOpenSeat) throw;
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
    Device device = open_device(settings, machine_share(post_->place()));
    backend_ = std::move(device.backend);
    const DeviceInfo info = backend_->info();
    post_->of_rank(0).send(Say::kDeviceOpened, info.name, info.driver,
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
    problem_ = std::make_shared<const Problem>(decode_problem(decoder, matrix_, server_->own));
    room_ = backend_->workers(*problem_);
  }

  void open_seat(Decoder& order) {
    Box box = kRankBox;
    Seat seat;
    order(box, seat.index, seat.workers);
    seat.workers = std::min(seat.workers, room_);
    seats_.try_emplace(box, *post_, box, problem_,
                       [backend = backend_.get(), problem = problem_, failure = failure_, seat] {
                         if (failure) std::rethrow_exception(failure);
                         return seat.index < seat.workers ? backend->make_worker(*problem, seat)
                                                          : nullptr;
                       });
  }

  Post* post_;
  const Server* server_;
  std::unique_ptr<Backend> backend_;
  std::shared_ptr<const Matrix> matrix_;
  std::shared_ptr<const Problem> problem_;
  unsigned room_ = 0;
  std::exception_ptr failure_;
  std::map<Box, SeatServer> seats_;
};

}  // namespace

void serve(Post& post, const Server& server) {
  constexpr std::chrono::milliseconds kSignalPeriod{50};
  Post::Mailbox& leader = post.of_rank(0);
  leader.send(Say::kHello, build_name(), server.job, host_name(), instruction_sets());
  RankServer rank(post, server);
  bool told = false;
  while (true) {
    // Rank 0 writes the checkpoint, and needs this rank's bookmarks for it.
    if (server.signalled() && !std::exchange(told, true)) leader.send(Say::kSignalled);
    auto order = leader.receive(kSignalPeriod);
    if (!order) continue;
    if (order->says() == Say::kFarewell) return;
    rank.obey(*order);
  }
}

}  // namespace shoal::cluster
