// The work that a command has done so far.
//
// A run, a sweep or a search is a fixed sequence of simulations. To resume one is to carry it out
// again, while each simulation takes from here what it had finished. An entry's key names the very
// problem and chains, so work is never taken for another's.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <vector>

#include "shoal/backend/backend.hpp"

namespace shoal {

// Any thread may call it.
class Journal {
 public:
  using Clock = std::chrono::steady_clock;
  using Entries = std::map<std::string, std::shared_ptr<const std::string>>;
  using Save = std::function<void(const Entries&)>;

  // `save` is called about once a period, on one thread at a time.
  Journal(Clock::duration period, Save save);

  // Where it keeps that simulation. Entries of format 1 for the problem get their new keys now.
  [[nodiscard]] std::string key(const Problem& problem, const Block& chains);
  // Null if there is none.
  [[nodiscard]] std::shared_ptr<const std::string> find(const std::string& key) const;
  [[nodiscard]] Entries entries() const;
  void put(const std::string& key, std::string bytes,
           const std::vector<std::string>& outdated = {});
  void reset(Entries entries);

  void save();
  [[nodiscard]] Clock::time_point next_save() const;
  [[nodiscard]] Clock::duration period() const { return period_; }

  // Each running simulation shares it. Whoever holds it alone sees all the work that was done.
  [[nodiscard]] std::shared_mutex& simulations() { return simulations_; }

 private:
  mutable std::mutex mutex_;
  std::mutex saving_;
  std::shared_mutex simulations_;
  Entries entries_;
  Clock::duration period_;
  Save save_;
  Clock::time_point saved_at_ = Clock::now();
};

}  // namespace shoal
