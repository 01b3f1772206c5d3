// Finds where the chains go, so that the histograms' bins are fixed before the main run.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/pilot.hpp"
#include "estimates/gaussian_fit.hpp"
#include "estimates/prior_law.hpp"

namespace shoal {
namespace {

constexpr std::size_t kMostValues = 1 << 23;
constexpr double kLargestValue = 1e15;  // beyond it a chain is diverging, and sets no range

bool is_tame(double value) { return std::abs(value) < kLargestValue; }

std::size_t directions_in(const DensityTable& table) {
  std::size_t count = 0;
  for (const Axis axis : table.axes) {
    if (axis.is_direction) count = std::max<std::size_t>(count, axis.index + 1);
  }
  return count;
}

std::uint64_t range_chains(const Problem& problem, const DensityTable& table,
                           std::uint64_t chains) {
  constexpr std::uint64_t kMost = 1024;
  if (table.axes.empty()) return 0;
  const std::uint64_t fitting = kMostValues / table.times / table.dimension;
  return std::max<std::uint64_t>(std::min({pilot_chains(problem, chains), chains, kMost, fitting}),
                                 1);
}

// Evenly spread over the pilot's states. Short vectors along the first coordinates follow, so that
// the rows span enough directions whatever the chains did.
std::vector<double> rows_for_directions(const Cloud& states, std::size_t most, std::size_t count,
                                        double typical) {
  std::vector<double> rows;
  const std::size_t taken = std::min(states.size(), most);
  for (std::size_t row = 1; row <= taken; ++row) {
    const std::vector<double> x = states.point(row * states.size() / taken - 1);
    if (std::ranges::all_of(x, is_tame)) rows.insert(rows.end(), x.begin(), x.end());
  }
  const double length = 1e-4 * std::sqrt(length_sq(rows) + typical * typical);
  for (std::size_t i = 0; i < count; ++i) {
    rows.resize(rows.size() + states.dimension);
    rows[rows.size() - states.dimension + i] = length;
  }
  return rows;
}

// Of the second moment about the prior's centre. Training narrows the law, so the covariance's
// leading directions would be those that it never touched.
std::vector<float> principal_directions(const Cloud& states, std::size_t count, double typical) {
  constexpr std::size_t kMostRows = 4096;
  constexpr std::size_t kMostWideRows = 96;
  const std::size_t width = states.dimension;
  const bool wide = width > kWidestCovariance;
  const std::vector<double> rows = rows_for_directions(
      states, wide ? std::clamp<std::size_t>(kMostValues / 2 / width, 2, kMostWideRows) : kMostRows,
      count, typical);
  const std::size_t height = rows.size() / width;
  const Spectrum spectrum = wide ? spectrum_of(row_products(rows, width), height)
                                 : spectrum_of(gram_matrix(rows, width), width);
  std::vector<float> directions;
  for (std::size_t k = 0; k < count; ++k) {
    const auto leading = spectrum.vector(k);
    std::vector<double> direction(width);
    if (!wide) std::ranges::copy(leading, direction.begin());
    for (std::size_t at = 0; wide && at < rows.size(); ++at) {
      direction[at % width] += leading[at / width] * rows[at];
    }
    // The chains end on its positive side.
    const std::vector<double> last = states.point(states.size() - 1);
    const bool flips = std::inner_product(last.begin(), last.end(), direction.begin(), 0.0) < 0;
    const double scale = (flips ? -1 : 1) / std::sqrt(length_sq(direction));
    for (const double value : direction) directions.push_back(static_cast<float>(scale * value));
  }
  return directions;
}

// For a normal law it reaches about four deviations, however few the values.
BinRange range_for(std::vector<double> values, double typical, double wall) {
  std::erase_if(values, [](double value) { return !is_tame(value); });
  if (values.empty()) values.push_back(0);
  const auto count = static_cast<double>(values.size());
  const auto [least, most] = std::ranges::minmax(values);
  const double measured = estimate(values).standard_error * std::sqrt(count);
  const double spread =
      count >= 4 && measured > 0 ? measured * (1 + 2 / std::sqrt(count)) : typical;
  // Narrower bins than this would be lost in float32.
  const double margin = std::max(spread * std::max(0.75, 4.6 - std::sqrt(2 * std::log(count))),
                                 1e-3 * std::abs(most) + 1e-6 * typical);
  const double reach = wall > 0 ? wall * (1 + 1e-5) : 2 * kLargestValue;
  const double low = std::max(least - margin, -reach);
  return {static_cast<float>(low),
          static_cast<float>(kBins / (std::min(most + margin, reach) - low))};
}

float mean_of(const Cloud& cloud, std::size_t coordinate) {
  double sum = 0;
  double count = 0;
  for (std::size_t at = coordinate; at < cloud.values.size(); at += cloud.dimension) {
    if (!is_tame(cloud.values[at])) continue;
    sum += cloud.values[at];
    ++count;
  }
  return static_cast<float>(sum / std::max(count, 1.0));
}

}  // namespace

DensityTable fitted_to_states(DensityTable table, std::span<const float> states, const Step& step) {
  const double typical = typical_weight(step);
  const std::size_t each = states.size() / table.times;
  // The chains that chose a direction reach further along it than others will, so half of them
  // choose the directions and the rest set the ranges.
  const std::size_t choosing = (each / table.dimension + 1) / 2 * table.dimension;
  if (const std::size_t count = directions_in(table); count > 0) {
    std::vector<float> choosers;
    for (std::size_t time = 0; time < table.times; ++time) {
      const auto some = states.subspan(time * each, choosing);
      choosers.insert(choosers.end(), some.begin(), some.end());
    }
    table.directions = principal_directions({choosers, table.dimension}, count, typical);
  }
  const DensityGrid grid = table.host_view();
  for (std::size_t time = 0; time < table.times; ++time) {
    const Cloud cloud{states.subspan(time * each, each), table.dimension};
    for (std::uint32_t axis = 0; axis < grid.axis_count; ++axis) {
      std::vector<double> values;
      const bool is_direction = table.axes[axis].is_direction;
      for (std::size_t first = is_direction && choosing < each ? choosing : 0; first < each;
           first += table.dimension) {
        values.push_back(grid.along(axis, [&](std::size_t i) { return cloud.values[first + i]; }));
      }
      table.ranges.push_back(range_for(std::move(values), typical, is_direction ? 0 : step.box));
    }
    for (std::size_t i = 0; table.moments == Moments::kProducts && i < table.dimension; ++i) {
      table.shifts.push_back(mean_of(cloud, i));
    }
  }
  return table;
}

DensityTally tally_of_states(const DensityGrid& grid, std::span<const float> states) {
  DensityTally tally = DensityTally::zeros(grid);
  for (std::size_t first = 0; grid.times > 0 && first < states.size(); first += grid.dimension) {
    tally.add_chain(grid, first / (states.size() / grid.times), &states[first], 1);
  }
  return tally;
}

Problem with_densities(const Engine& engine, Problem problem, const DensityTable& planned,
                       std::uint64_t chains, const Progress& progress) {
  Problem pilot = problem;
  pilot.score_rows = 1;
  // The gains' pilot has the first numbers.
  Block block{kFirstPilotChain + (std::uint64_t{1} << 48U), range_chains(problem, planned, chains)};
  block.time_stride = block.chains * problem.dimension;
  std::vector<float> states(problem.times() * block.time_stride);
  block.samples = states.data();
  simulate(engine, pilot, block, progress);
  problem.densities =
      std::make_shared<DensityTable>(fitted_to_states(planned, states, problem.step));
  return problem;
}

}  // namespace shoal
