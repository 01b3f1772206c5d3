// The module shoal_mpi.so.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <deque>
#include <list>
#include <map>
#include <stdexcept>
#include <utility>

#include "cluster/transport.hpp"

namespace shoal::cluster {
namespace {

// MPI counts bytes in an int, so a packet goes in pieces.
constexpr std::size_t kPieceBytes = std::size_t{1} << 22U;
constexpr int kPieceTag = 0;
constexpr int kLastPieceTag = 1;
constexpr int kEmptyTag = 2;

void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING + 1> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw std::runtime_error(text.data());
}

bool has_ended(MPI_Request& request) {
  int ended = 0;
  check(MPI_Test(&request, &ended, MPI_STATUS_IGNORE));
  return ended != 0;
}

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    int granted = 0;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted));
    if (granted < MPI_THREAD_SERIALIZED) throw std::runtime_error("it has no support for threads");
    check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    check(MPI_Comm_rank(MPI_COMM_WORLD, &place_.rank));
    check(MPI_Comm_size(MPI_COMM_WORLD, &place_.ranks));
    MPI_Comm machine = MPI_COMM_NULL;
    check(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
    check(MPI_Comm_rank(machine, &place_.rank_on_machine));
    check(MPI_Comm_size(machine, &place_.ranks_on_machine));
    check(MPI_Comm_free(&machine));
  }

  [[nodiscard]] Place place() const override { return place_; }

  // NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): poll ends the requests
  void send(int rank, std::shared_ptr<const std::string> bytes) override {
    std::size_t sent = 0;
    do {
      const std::size_t size = std::min(kPieceBytes, bytes->size() - sent);
      const int last_tag = size == 0 ? kEmptyTag : kLastPieceTag;
      check(MPI_Isend(bytes->data() + sent, static_cast<int>(size), MPI_BYTE, rank,
                      sent + size < bytes->size() ? kPieceTag : last_tag, MPI_COMM_WORLD,
                      &outgoing_.emplace_back(Outgoing{bytes}).request));
      sent += size;
    } while (sent < bytes->size());
  }
  // NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

  std::vector<Packet> poll() override {
    std::vector<Packet> arrived;
    while (begin_receiving(arrived)) {
    }
    for (auto& [rank, sender] : senders_) {
      while (!sender.pieces.empty() && has_ended(sender.pieces.front().request)) {
        Piece& piece = sender.pieces.front();
        sender.so_far =
            sender.so_far.empty() ? std::move(piece.bytes) : std::move(sender.so_far) + piece.bytes;
        arrived.push_back({rank, piece.is_last ? std::exchange(sender.so_far, {}) : ""});
        sender.pieces.pop_front();
      }
    }
    std::erase_if(senders_, [](const auto& entry) {
      return entry.second.pieces.empty() && entry.second.so_far.empty();
    });
    outgoing_.remove_if([](Outgoing& piece) { return has_ended(piece.request); });
    return arrived;
  }

  [[nodiscard]] bool in_transit() const override { return !outgoing_.empty() || !senders_.empty(); }
  void finish() override { MPI_Finalize(); }
  void abort(int status) override { MPI_Abort(MPI_COMM_WORLD, status); }

 private:
  struct Outgoing {
    std::shared_ptr<const std::string> bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };
  struct Piece {
    std::string bytes;
    bool is_last = false;
    MPI_Request request = MPI_REQUEST_NULL;
  };
  struct Sender {
    std::deque<Piece> pieces;
    std::string so_far;
  };

  // Returns whether anything was on its way.
  bool begin_receiving(std::vector<Packet>& arrived) {
    int found = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    check(MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &message, &status));
    if (found == 0) return false;
    if (status.MPI_TAG == kEmptyTag) {
      check(MPI_Mrecv(nullptr, 0, MPI_BYTE, &message, MPI_STATUS_IGNORE));
      arrived.push_back({status.MPI_SOURCE});
      return true;
    }
    int size = 0;
    check(MPI_Get_count(&status, MPI_BYTE, &size));
    Piece& piece = senders_[status.MPI_SOURCE].pieces.emplace_back(
        Piece{std::string(size, '\0'), status.MPI_TAG == kLastPieceTag});
    check(MPI_Imrecv(piece.bytes.data(), size, MPI_BYTE, &message, &piece.request));
    return true;
  }

  Place place_;
  std::list<Outgoing> outgoing_;
  std::map<int, Sender> senders_;
};

}  // namespace
}  // namespace shoal::cluster

extern "C" [[gnu::visibility("default")]] shoal::cluster::Transport* shoal_open_transport_1() {
  return new shoal::cluster::MpiTransport();
}
