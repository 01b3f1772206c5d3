// Independent pieces of the host's own work, on all of a run's threads.
#pragma once

#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

#include "config/settings.hpp"
#include "cpu/cpu_backend.hpp"
#include "engine/simulate.hpp"
#include "shoal/errors.hpp"

namespace shoal {

// Calls work(index) for each index below `count`. Only the calling thread reports progress.
template <class Work>
void for_each_in_parallel(std::size_t count, const DeviceSettings& device, const Progress& progress,
                          const Work& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&](bool reports) {
    for (std::size_t index = next++; index < count; index = next++) {
      work(index);
      if (!reports || !progress || progress(0)) continue;
      next = count;
      throw Interrupted();
    }
  };
  std::vector<std::future<void>> others;
  const std::size_t threads = device.threads.value_or(cpu::available_threads());
  while (others.size() + 1 < std::min(threads, count)) {
    others.push_back(std::async(std::launch::async, take_turns, false));
  }
  take_turns(true);
  for (auto& other : others) other.get();
}

}  // namespace shoal
