#include "engine/journal.hpp"

#include <fmt/core.h>

#include <utility>

#include "engine/problem_bytes.hpp"

namespace shoal {

Journal::Journal(Clock::duration period, Save save) : period_(period), save_(std::move(save)) {}

std::string Journal::key(const Problem& problem, const Block& chains) {
  constexpr std::string_view kVersion = "v2:";  // so that it sorts after every key of format 1
  const std::string name = std::string(kVersion) + digest_of_problem(problem);
  const std::scoped_lock lock(mutex_);
  const bool has_format_1 = !entries_.empty() && !entries_.begin()->first.starts_with(kVersion);
  const std::string old_name = has_format_1 ? format_1_digest(problem) : "";
  for (auto old = entries_.lower_bound(old_name);
       !old_name.empty() && old != entries_.end() && old->first.starts_with(old_name);
       old = entries_.erase(old)) {
    entries_.emplace(name + old->first.substr(old_name.size()), old->second);
  }
  return fmt::format("{} {}+{}{}", name, chains.first_chain, chains.chains,
                     chains.samples == nullptr ? "" : " kept");
}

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
