// How many steps a chain takes between one reported time and the next.
#pragma once

#include <cstdint>

#include "shoal/random/stream.hpp"

namespace shoal {

// Walker's alias table for one interval. It is all integers, so every back end draws the very
// same clock, and a draw costs the same for any mean.
struct ClockInterval {
  std::uint32_t fewest_steps = 0;  // what cell 0 stands for
  std::uint32_t first_cell = 0;
  std::uint32_t cell_mask = 0;  // the number of cells, a power of two, less one
};

struct Clock {
  const ClockInterval* intervals = nullptr;
  const std::uint32_t* cells = nullptr;  // pairs of a threshold and an alias
  std::uint32_t times = 0;

  // Calls visit(time, steps taken by then) for each time, and returns the last count.
  template <class Lanes, class Visit>
  SHOAL_INLINE auto run(const Stream<Lanes>& stream, const Visit& visit) const {
    typename Lanes::Word steps{};
    for (std::uint32_t time = 0; time < times; ++time) {
      const ClockInterval interval = intervals[time];
      const auto words = stream.words(Purpose::kClock, time, 0);
      const auto cell = words[0] & interval.cell_mask;
      const auto pair = (cell + interval.first_cell) * 2U;
      steps = steps + interval.fewest_steps +
              select(words[1] < gather(cells, pair), cell, gather(cells + 1, pair));
      visit(time, steps);
    }
    return steps;
  }
};

}  // namespace shoal
