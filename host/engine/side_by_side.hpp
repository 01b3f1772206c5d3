// Simulations that are each too small for a GPU, and so run on it together.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/parallel.hpp"
#include "engine/pool.hpp"

namespace shoal {

// A back end for each simulation of this size that can run at once: the cards of this process, each
// several times. Empty where the back end should take one after the other.
inline std::vector<const Backend*> places_on(const Backend& backend, const Problem& problem,
                                             std::uint64_t chains) {
  std::vector<const Backend*> places;
  if (chains > backend.block_chains(problem, chains)) return places;
  for (const Backend* member : members_of(backend)) {
    const unsigned at_once = member->simulations_at_once(problem, chains);
    if (at_once > 1) places.insert(places.end(), at_once, member);
  }
  return places;
}

// Calls work(index, back end) for each index below `count`, with a thread for each place.
template <class Work>
void for_each_side_by_side(const std::vector<const Backend*>& places, std::size_t count,
                           const Work& work) {
  std::atomic<std::size_t> next = 0;
  const std::size_t threads = std::min(places.size(), count);
  for_each_in_parallel(threads, {.threads = threads}, {}, [&](std::size_t place) {
    for (std::size_t index = next++; index < count; index = next++) work(index, *places[place]);
  });
}

}  // namespace shoal
