// Carries messages between rank 0 and the others, and notices a rank that has fallen silent.
//
// One thread makes all calls to the transport. It sleeps between them, since MPI's own waits spin
// and would take a core from the chains.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "cluster/message.hpp"
#include "cluster/transport.hpp"

namespace shoal::cluster {

// Ranks show that they live at every beat. One that misses kMissedBeats in a row is lost.
inline constexpr std::chrono::milliseconds kHeartbeat{1000};
inline constexpr unsigned kMissedBeats = 30;

class Router {
 public:
  // Messages for a box that is not open are dropped. Any thread may call it.
  class Mailbox {
   public:
    Mailbox(Router& router, int rank, Box box);
    Mailbox(const Mailbox&) = delete;
    Mailbox& operator=(const Mailbox&) = delete;
    ~Mailbox();

    void send(const Message& message) const { router_->send(rank_, message); }
    template <class... Parts>
    void send(MessageKind kind, const Parts&... parts) const {
      send(Message(box_, kind, parts...));
    }

    // These two throw SystemError once any rank is lost, and Interrupted once the box is shut.
    std::optional<Message> receive(std::chrono::milliseconds patience);
    Message receive();
    // Whether they would not wait. It is cheap.
    [[nodiscard]] bool has_news() const { return has_news_.load(std::memory_order_relaxed); }
    void shut();

    [[nodiscard]] Box box() const { return box_; }

   private:
    friend Router;
    void wake();

    Router* router_;
    int rank_;
    Box box_;
    std::deque<Message> messages_;
    std::condition_variable arrival_;
    std::atomic<bool> has_news_ = false;
    bool shut_ = false;
  };

  // `on_signal` is called when another rank says kSignalled.
  Router(std::unique_ptr<Transport> transport, std::function<void()> on_signal,
         std::chrono::milliseconds heartbeat = kHeartbeat);
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;
  ~Router();

  [[nodiscard]] const Place& place() const { return place_; }
  // Its kRankBox, which is always open.
  Mailbox& of_rank(int rank) { return peers_.at(rank).mailbox; }

  // Waits for the farewell of each peer. If one is lost, ends the whole job with this status.
  void close(int status);

 private:
  struct Peer {
    Peer(Router& router, int rank) : mailbox(router, rank, kRankBox) {}
    Mailbox mailbox;
    unsigned missed_beats = 0;
    bool has_left = false;
  };

  void send(int rank, const Message& message);
  void carry();
  bool exchange(bool beats);
  void deliver(Packet packet);
  void lose(const std::string& reason);

  std::unique_ptr<Transport> transport_;
  Place place_;
  std::function<void()> on_signal_;
  std::chrono::milliseconds heartbeat_;
  std::mutex mutex_;
  std::condition_variable queued_;
  std::vector<std::pair<int, Message>> outbox_;
  std::map<std::pair<int, Box>, Mailbox*> open_;
  std::map<int, Peer> peers_;
  std::string lost_;  // why, if a rank is
  bool closing_ = false;
  std::thread carrier_;
};

}  // namespace shoal::cluster
