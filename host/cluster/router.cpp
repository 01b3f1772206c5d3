#include "cluster/router.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include "shoal/errors.hpp"

namespace shoal::cluster {

using namespace std::chrono_literals;

Router::Mailbox::Mailbox(Router& router, int rank, Box box)
    : router_(&router), rank_(rank), box_(box) {
  const std::scoped_lock lock(router.mutex_);
  router.open_[{rank, box}] = this;
  if (box != kRankBox && router.peers_.at(rank).has_left)
    messages_.emplace_back(box, MessageKind::kFarewell);
}

Router::Mailbox::~Mailbox() {
  const std::scoped_lock lock(router_->mutex_);
  router_->open_.erase({rank_, box_});
}

std::optional<Message> Router::Mailbox::receive(std::chrono::milliseconds patience) {
  std::unique_lock lock(router_->mutex_);
  arrival_.wait_for(lock, patience,
                    [&] { return shut_ || !messages_.empty() || !router_->lost_.empty(); });
  if (shut_) throw Interrupted();
  if (!router_->lost_.empty())
    throw SystemError(router_->lost_, "Check that machine and the network");
  if (messages_.empty()) return std::nullopt;
  Message message = std::move(messages_.front());
  messages_.pop_front();
  has_news_ = !messages_.empty();
  return message;
}

Message Router::Mailbox::receive() {
  while (true) {
    if (auto message = receive(1h)) return *message;
  }
}

void Router::Mailbox::shut() {
  const std::scoped_lock lock(router_->mutex_);
  shut_ = true;
  wake();
}

void Router::Mailbox::wake() {
  has_news_ = true;
  arrival_.notify_all();
}

Router::Router(std::unique_ptr<Transport> transport, std::function<void()> on_signal,
               std::chrono::milliseconds heartbeat)
    : transport_(std::move(transport)),
      place_(transport_->place()),
      on_signal_(std::move(on_signal)),
      heartbeat_(heartbeat) {
  for (int rank = 0; rank < place_.ranks; ++rank) {
    if ((rank == 0) != (place_.rank == 0)) peers_.try_emplace(rank, *this, rank);
  }
  carrier_ = std::thread(&Router::carry, this);
}

// NOLINTNEXTLINE(bugprone-exception-escape): encoding a farewell in memory does not fail
Router::~Router() {
  if (carrier_.joinable()) close(1);
}

void Router::close(int status) {
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [rank, peer] : peers_)
      outbox_.emplace_back(rank, Message(kRankBox, MessageKind::kFarewell));
    closing_ = true;
  }
  queued_.notify_one();
  carrier_.join();
  if (lost_.empty()) {
    transport_->finish();
  } else {
    transport_->abort(status);
  }
}

void Router::send(int rank, const Message& message) {
  const std::scoped_lock lock(mutex_);
  if (!closing_) outbox_.emplace_back(rank, message);
  queued_.notify_one();
}

void Router::carry() {
  using Clock = std::chrono::steady_clock;
  auto active_at = Clock::now();
  auto beat_at = active_at;
  try {
    while (true) {
      const auto now = Clock::now();
      // Beats are counted, not timed, so a job that was suspended as a whole loses no rank.
      const bool beats = now >= beat_at + heartbeat_;
      if (beats) beat_at = now;
      if (exchange(beats)) active_at = now;
      std::unique_lock lock(mutex_);
      const auto has_left = [](const auto& entry) { return entry.second.has_left; };
      if (!lost_.empty() || (closing_ && outbox_.empty() && !transport_->in_transit() &&
                             std::ranges::all_of(peers_, has_left))) {
        return;
      }
      // An answer tends to follow a message closely. Later on, a delay is a small share of the
      // wait.
      const auto rest = std::clamp<Clock::duration>((now - active_at) / 4, 50us, 2ms);
      queued_.wait_for(lock, rest, [&] { return !outbox_.empty(); });
    }
  } catch (const std::exception& error) {
    const std::scoped_lock lock(mutex_);
    lose(fmt::format("MPI failed on rank {}: {}", place_.rank, error.what()));
  }
}

// Returns whether messages moved.
bool Router::exchange(bool beats) {
  std::unique_lock lock(mutex_);
  const auto leaving = std::exchange(outbox_, {});
  const bool closing = closing_;
  lock.unlock();
  for (const auto& [rank, message] : leaving) transport_->send(rank, message.bytes());
  if (beats && !closing) {
    for (const auto& [rank, peer] : peers_) transport_->send(rank, std::make_shared<std::string>());
  }
  std::vector<Packet> arrived = transport_->poll();

  lock.lock();
  for (Packet& packet : arrived) deliver(std::move(packet));
  if (beats) {
    for (auto& [rank, peer] : peers_) {
      if (!peer.has_left && ++peer.missed_beats > kMissedBeats)
        lose(fmt::format("rank {} has stopped answering", rank));
    }
  }
  return !leaving.empty() || !arrived.empty() || transport_->in_transit();
}

void Router::deliver(Packet packet) {
  Peer& peer = peers_.at(packet.from);
  peer.missed_beats = 0;
  if (packet.bytes.empty()) return;
  const Message message(std::make_shared<const std::string>(std::move(packet.bytes)));
  if (message.kind() == MessageKind::kSignalled) return on_signal_();
  peer.has_left = message.kind() == MessageKind::kFarewell;
  for (auto box = open_.lower_bound({packet.from, message.box()});
       box != open_.end() && box->first.first == packet.from; ++box) {
    if (box->first.second != message.box() && !peer.has_left) break;  // a farewell is for all boxes
    box->second->messages_.push_back(message);
    box->second->wake();
  }
}

void Router::lose(const std::string& reason) {
  lost_ = reason;
  for (const auto& [address, mailbox] : open_) mailbox->wake();
}

}  // namespace shoal::cluster
