// Another rank's device, as a back end on rank 0.
// Rank 0 sends the table to each rank in turn, and holds a thread for each worker: two for a GPU,
// one for a CPU thread.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "cluster/router.hpp"
#include "shoal/backend/backend.hpp"

namespace shoal::cluster {

// Throws SystemError, naming `who`, if the message tells of a failure or of a rank that has left.
Message unless_failed(Message message, const std::string& who);

// The messages of the latest problem, written once for all ranks.
class ProblemMessages {
 public:
  struct Sent {
    std::shared_ptr<const std::string> matrix;
    std::shared_ptr<const std::string> problem;
  };

  // Sends what that rank does not have yet.
  void update(const Router::Mailbox& rank, Sent& sent, const Problem& problem);

 private:
  std::mutex mutex_;
  std::string matrix_digest_;
  Sent latest_;
};

struct RemoteRank {
  int rank = 0;
  std::string who;  // for messages
  DeviceInfo info;
  unsigned workers = 1;
};

// `local` is of the same kind, and sizes the blocks. It and the router must outlive the result.
std::shared_ptr<const Backend> remote_backend(Router& router, RemoteRank rank,
                                              std::shared_ptr<ProblemMessages> messages,
                                              const Backend& local);

}  // namespace shoal::cluster
