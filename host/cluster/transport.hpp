// All that shoal asks of MPI. It is a module of its own, loaded only under a launcher, so that the
// program needs no MPI to start and pays nothing for it.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace shoal::cluster {

struct Place {
  int rank = 0;
  int ranks = 1;
  int rank_on_machine = 0;
  int ranks_on_machine = 1;
};

struct Packet {
  int from = 0;
  std::string bytes;
};

// One thread at a time may call it, and only `finish` waits. Failures are std::runtime_error.
class Transport {
 public:
  virtual ~Transport() = default;
  [[nodiscard]] virtual Place place() const = 0;
  // Packets between two ranks keep their order, but an empty one may overtake.
  virtual void send(int rank, std::shared_ptr<const std::string> bytes) = 0;
  // Moves transfers along, and returns what has arrived. An empty packet shows that its sender
  // lives, and also stands for progress on a large one.
  virtual std::vector<Packet> poll() = 0;
  [[nodiscard]] virtual bool in_transit() const = 0;
  // All ranks call this, or one ends them all.
  virtual void finish() = 0;
  virtual void abort(int status) = 0;
};

// The module exports this under kTransportEntry, whose number changes with this header.
using OpenTransport = Transport*();
inline constexpr const char* kTransportEntry = "shoal_open_transport_1";

}  // namespace shoal::cluster
