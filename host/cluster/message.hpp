// What ranks say to each other. Rank 0 does all that one process would, and the others only run
// the blocks that it sends them. Both ends are the same build, so none of this is a stored format.
#pragma once

#include <cstdint>

#include <memory>
#include <string>
#include <utility>

#include "shoal/backend/bytes.hpp"

namespace shoal::cluster {

// Each with what follows it.
enum class MessageKind : std::uint8_t {
  // To a rank.
  kOpenDevice,  // kind, instruction set, threads or 0, GPUs
  kMatrix,      // the matrix of the problems that follow
  kProblem,     // that of the slots that follow
  kOpenSlot,    // box, index, workers
  kCloseSlot,   // box
  // From it.
  kHello,         // build, job, host, instruction sets
  kDeviceOpened,  // name, driver, workers, warnings
  kSignalled,
  // To a slot.
  kRun,  // first chain, chains, whether they are kept, snapshot, its samples
  kWantSnapshot,
  // From it.
  kSlotOpened,  // whether there was room
  kProgress,    // chains, a snapshot's bytes
  kSnapshot,    // snapshot, samples
  kDone,        // chains not yet reported, tally, samples
  // From either.
  kFailed,    // problem, remedy
  kFarewell,  // the last message between two ranks
};

// A conversation between two ranks: that of the ranks themselves, or one for each slot.
using Box = std::uint64_t;
inline constexpr Box kRankBox = 0;

class Message {
 public:
  explicit Message(std::shared_ptr<const std::string> bytes)
      : bytes_(std::move(bytes)), body_(*bytes_) {
    body_(box_, kind_);
  }
  template <class... Parts>
  Message(Box box, MessageKind kind, const Parts&... parts)
      : Message(std::make_shared<const std::string>(encode(box, kind, parts...))) {}

  [[nodiscard]] Box box() const { return box_; }
  [[nodiscard]] MessageKind kind() const { return kind_; }
  [[nodiscard]] const std::shared_ptr<const std::string>& bytes() const { return bytes_; }
  // Reads on through the parts.
  Decoder& body() { return body_; }

 private:
  std::shared_ptr<const std::string> bytes_;
  Decoder body_;
  Box box_ = kRankBox;
  MessageKind kind_ = MessageKind::kFarewell;
};

}  // namespace shoal::cluster
