#include "stats/clock_table.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <vector>

#include "bounds/poisson_law.hpp"

namespace shoal {
namespace {

// Vose's construction: each light cell is filled up from a heavy one, which becomes its alias.
ClockInterval append_alias_table(StepLaw law, std::vector<std::uint32_t>& cells) {
  auto& load = law.weights;
  load.resize(std::bit_ceil(load.size()));
  const auto size = static_cast<std::uint32_t>(load.size());
  const double total = std::accumulate(load.begin(), load.end(), 0.0);
  const std::size_t first = cells.size();
  std::vector<std::uint32_t> light;
  std::vector<std::uint32_t> heavy;
  for (std::uint32_t cell = 0; cell < size; ++cell) {
    load[cell] *= size / total;
    (load[cell] < 1 ? light : heavy).push_back(cell);
    cells.insert(cells.end(), {0, cell});
  }
  while (!light.empty() && !heavy.empty()) {
    const std::size_t filled = light.back();
    const std::uint32_t donor = heavy.back();
    light.pop_back();
    cells[first + 2 * filled] = static_cast<std::uint32_t>(std::ldexp(load[filled], 32));
    cells[first + 2 * filled + 1] = donor;
    load[donor] = (load[donor] - 1) + load[filled];
    if (load[donor] < 1) {
      heavy.pop_back();
      light.push_back(donor);
    }
  }
  return {law.fewest_steps, static_cast<std::uint32_t>(first / 2), size - 1};
}

}  // namespace

StepLaw steps_taken(ClockKind kind, double time) {
  if (kind != ClockKind::kDiscrete) return poisson_law(time);
  return {static_cast<std::uint32_t>(time), {1}};
}

ClockTable make_clock(ClockKind kind, std::span<const double> times) {
  const auto cells = std::make_shared<std::vector<std::uint32_t>>();
  ClockTable clock{.cells = cells};
  std::map<double, ClockInterval> by_length;
  for (const double time : times) {
    const double length = time - clock.mean_steps;
    if (!by_length.contains(length)) {
      by_length[length] = append_alias_table(steps_taken(kind, length), *cells);
    }
    clock.intervals.push_back(by_length[length]);
    clock.mean_steps = time;
  }
  return clock;
}

}  // namespace shoal
