#include "engine/journal.hpp"

#include <utility>

namespace shoal {

Journal::Journal(Clock::duration period, Save save) : period_(period), save_(std::move(save)) {}

std::shared_ptr<const std::string> Journal::find(const std::string& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : found->second;
}

Journal::Entries Journal::entries() const {
  const std::scoped_lock lock(mutex_);
  return entries_;
}

void Journal::put(const std::string& key, std::string bytes,
                  const std::vector<std::string>& outdated) {
  auto entry = std::make_shared<const std::string>(std::move(bytes));
  const std::scoped_lock lock(mutex_);
  for (const std::string& old : outdated) entries_.erase(old);
  entries_[key] = std::move(entry);
}

void Journal::reset(Entries entries) {
  const std::scoped_lock lock(mutex_);
  entries_ = std::move(entries);
}

void Journal::save() {
  const std::scoped_lock one_at_a_time(saving_);
  save_(entries());
  const std::scoped_lock lock(mutex_);
  saved_at_ = Clock::now();
}

Journal::Clock::time_point Journal::next_save() const {
  const std::scoped_lock lock(mutex_);
  return saved_at_ + period_;
}

}  // namespace shoal
