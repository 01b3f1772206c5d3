#include "engine/block_queue.hpp"

#include <utility>

#include "engine/block_samples.hpp"
#include "shoal/backend/bytes.hpp"

namespace shoal {

BlockQueue::BlockQueue(const Problem& problem, const Block& chains, std::uint64_t block_chains,
                       std::string_view saved)
    : problem_(&problem), chains_(chains), block_chains_(block_chains) {
  if (!saved.empty()) restore(saved);
  taken_ = chains_restored_ = merged_;
  blocks_left_ = (chains.chains - merged_ + block_chains - 1) / block_chains - waiting_.size();
  for (const auto& [place, tally] : waiting_) chains_restored_ += block_at(place).chains;
}

Block BlockQueue::block_at(std::uint64_t place) const {
  return chains_.part(place, block_chains_, problem_->dimension);
}

std::string BlockQueue::saved_state() const {
  const std::scoped_lock lock(mutex_);
  std::string bytes = encode(block_chains_, merged_, total_);
  append_samples(bytes, chains_.part(0, merged_, 0), *problem_);
  bytes += encode(std::uint64_t{waiting_.size()});
  for (const auto& [place, tally] : waiting_) {
    bytes += encode(place, tally);
    append_samples(bytes, block_at(place), *problem_);
  }
  bytes += encode(std::uint64_t{paused_.size()});
  for (const auto& [place, paused] : paused_)
    bytes += encode(place, paused.snapshot, paused.samples);
  return bytes;
}

void BlockQueue::restore(std::string_view saved) {
  Decoder decoder(saved);
  const auto earlier_block_chains = decoder.next<std::uint64_t>();
  decoder(merged_, total_);
  const auto place_samples = [&](const Block& block) {
    scatter_samples(decoder.next<std::vector<float>>(), block, *problem_);
  };
  place_samples(chains_.part(0, merged_, 0));
  if (earlier_block_chains != block_chains_) return;  // another back end cuts the rest elsewhere
  for (auto left = decoder.next<std::uint64_t>(); left > 0; --left) {
    const auto place = decoder.next<std::uint64_t>();
    decoder(waiting_[place]);
    place_samples(block_at(place));
  }
  for (auto left = decoder.next<std::uint64_t>(); left > 0; --left) {
    const auto place = decoder.next<std::uint64_t>();
    Paused& paused = paused_[place];
    decoder(paused.snapshot, paused.samples);
    scatter_samples(paused.samples, block_at(place), *problem_);
  }
}

std::optional<BlockQueue::Task> BlockQueue::take(std::uint64_t window) {
  std::unique_lock lock(mutex_);
  room_.wait(lock, [&] {
    taken_ = std::max(taken_, merged_);  // restored blocks need no taking
    while (waiting_.contains(taken_)) taken_ += block_at(taken_).chains;
    return failure_ || taken_ == chains_.chains || taken_ < merged_ + window * block_chains_;
  });
  if (failure_ || taken_ == chains_.chains) return std::nullopt;
  Task task{taken_, block_at(taken_)};
  if (const auto paused = paused_.find(taken_); paused != paused_.end()) {
    task.snapshot = paused->second.snapshot;
  }
  taken_ += task.block.chains;
  return task;
}

void BlockQueue::leave_snapshot(std::uint64_t place, std::string snapshot) {
  if (snapshot.empty()) return;
  Paused paused{std::move(snapshot), gather_samples(block_at(place), *problem_)};
  const std::scoped_lock lock(mutex_);
  paused_[place] = std::move(paused);
}

void BlockQueue::deliver(std::uint64_t place, Tally tally) {
  const std::scoped_lock lock(mutex_);
  waiting_.emplace(place, std::move(tally));
  paused_.erase(place);
  for (auto next = waiting_.begin(); next != waiting_.end() && next->first == merged_;
       next = waiting_.erase(next)) {
    merge(total_, next->second);
    merged_ += block_at(merged_).chains;
  }
  room_.notify_all();
  if (merged_ == chains_.chains) finished_.notify_all();
}

void BlockQueue::fail(std::exception_ptr failure) {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = std::move(failure);
  stopping_ = true;
  room_.notify_all();
  finished_.notify_all();
}

bool BlockQueue::finishes_within(std::chrono::milliseconds period) {
  std::unique_lock lock(mutex_);
  return finished_.wait_for(lock, period, [&] { return failure_ || merged_ == chains_.chains; });
}

Tally BlockQueue::result() {
  if (failure_) std::rethrow_exception(failure_);
  return std::move(total_);
}

}  // namespace shoal
