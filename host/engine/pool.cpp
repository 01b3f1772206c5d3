#include "engine/pool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <string>
#include <utility>

namespace shoal {

Pool::Pool(std::vector<std::shared_ptr<const Backend>> members)
    : members_(std::move(members)), room_(members_.size(), 1) {}

DeviceInfo Pool::info() const {
  std::vector<std::pair<std::string, unsigned>> counts;
  for (const auto& member : members_) {
    const std::string name = member->info().name;
    const auto known = std::ranges::find(counts, name, &decltype(counts)::value_type::first);
    ++(known == counts.end() ? counts.emplace_back(name, 0) : *known).second;
  }
  DeviceInfo info = members_.front()->info();
  if (members_.size() == 1) return info;
  info.name.clear();
  for (const auto& [name, count] : counts) {
    info.name += fmt::format("{}{} x ({})", info.name.empty() ? "" : " + ", count, name);
  }
  return info;
}

std::uint64_t Pool::block_chains(const Problem& problem, std::uint64_t chains) const {
  return members_.front()->block_chains(problem, chains);
}

unsigned Pool::workers(const Problem& problem) const {
  room_.clear();
  for (const auto& member : members_) room_.push_back(member->workers(problem));
  return std::reduce(room_.begin(), room_.end());
}

// Slots are dealt out in turns, so that a few long chains get a member each.
std::unique_ptr<Worker> Pool::make_worker(const Problem& problem, WorkerSlot slot) const {
  std::size_t chosen = members_.size();
  WorkerSlot within{0, 0};
  unsigned dealt = 0;
  for (unsigned turn = 0; turn < std::ranges::max(room_); ++turn) {
    for (std::size_t member = 0; member < room_.size() && dealt < slot.workers; ++member) {
      if (turn >= room_[member]) continue;
      if (dealt++ == slot.index) {
        chosen = member;
        within.index = turn;
      }
      if (member == chosen) within.workers = turn + 1;
    }
  }
  return members_.at(chosen)->make_worker(problem, within);
}

// Other ranks are taken to be like this one.
double Pool::multiply_add_limit() const {
  const double first = members_.front()->multiply_add_limit();
  double all = first;
  for (const auto& member : members_ | std::views::drop(1)) {
    const double own = member->multiply_add_limit();
    all += own > 0 ? own : first;
  }
  return all;
}

bool Pool::uses_lock_step(const Problem& problem, std::uint64_t chains) const {
  return members_.front()->uses_lock_step(problem, chains);
}

std::vector<const Backend*> members_of(const Backend& backend) {
  const auto* pool = dynamic_cast<const Pool*>(&backend);
  if (pool == nullptr) return {&backend};
  std::vector<const Backend*> members;
  members.reserve(pool->members_.size());
  for (const auto& member : pool->members_) members.push_back(member.get());
  return members;
}

}  // namespace shoal
