#include "analysis/observe.hpp"

#include <cmath>

#include "base/version.hpp"
#include "estimates/gaussian_fit.hpp"
#include "plan/density_plan.hpp"

namespace shoal {
namespace {

constexpr auto kCounts = NamedArray::Type::kInt64;
constexpr std::size_t kCurvePoints = 129;

// A weight is centre + scale x, and a value along an axis is likewise.
struct Affine {
  double centre = 0;
  double scale = 1;

  [[nodiscard]] double of(double x) const { return centre + scale * x; }
};

Affine weight_map(const ReparameterizationTable& reparameterization, std::size_t i) {
  return reparameterization.centre.empty()
             ? Affine{}
             : Affine{reparameterization.centre[i], reparameterization.scale[i]};
}

// Appends the vector whose product with the weights is the axis's value.
Affine add_direction(const DensityGrid& grid, const ReparameterizationTable& reparameterization,
                     Axis axis, std::vector<double>& directions) {
  Affine map = axis.is_direction ? Affine{} : weight_map(reparameterization, axis.index);
  for (std::size_t i = 0; i < grid.dimension; ++i) {
    if (!axis.is_direction) {
      directions.push_back(i == axis.index ? 1 : 0);
      continue;
    }
    const Affine weight = weight_map(reparameterization, i);
    directions.push_back(grid.directions[std::size_t{axis.index} * grid.dimension + i] /
                         weight.scale);
    map.centre += directions.back() * weight.centre;
  }
  return map;
}

void append(NamedArray& array, std::span<const std::uint64_t> counts) {
  array.values.insert(array.values.end(), counts.begin(), counts.end());
}

struct Marginals {
  NamedArray edges, counts, underflow, overflow, prior_mass, curve_x, curve;

  Marginals(std::size_t times, std::size_t axes)
      : edges{"edges", {times, axes, kBins + 1}},
        counts{"counts", {times, axes, kBins}, {}, kCounts},
        underflow{"underflow", {times, axes}, {}, kCounts},
        overflow{"overflow", {times, axes}, {}, kCounts},
        prior_mass{"prior_mass", {times, axes, kBins}},
        curve_x{"prior_curve_x", {times, axes, kCurvePoints}},
        curve{"prior_curve", {times, axes, kCurvePoints}} {}

  void add_histogram(BinRange range, Affine map, std::span<const std::uint64_t> cells) {
    for (std::uint32_t edge = 0; edge <= kBins; ++edge)
      edges.values.push_back(map.of(range.edge(edge)));
    append(underflow, cells.first(1));
    append(counts, cells.subspan(1, kBins));
    append(overflow, cells.last(1));
  }

  void add_prior(const PriorLaw& prior, bool known, BinRange range, Affine map) {
    const auto masses = known ? prior.masses(range) : std::vector(kAxisCells, kNoValue);
    prior_mass.values.insert(prior_mass.values.end(), masses.begin() + 1, masses.end() - 1);
    const double reach = prior.box > 0 ? 1.02 * prior.box : 4 * std::sqrt(prior.variance());
    for (std::size_t point = 0; point < kCurvePoints; ++point) {
      const double x = reach * (2.0 * static_cast<double>(point) / (kCurvePoints - 1) - 1);
      curve_x.values.push_back(known && reach > 0 ? map.of(x) : kNoValue);
      curve.values.push_back(known && reach > 0 ? prior.marginal_density(x) / map.scale : kNoValue);
    }
  }
};

void add_marginals(const Plan& plan, const Problem& problem, const Observations& seen,
                   std::vector<NamedArray>& arrays) {
  const DensityGrid grid = problem.densities->host_view();
  NamedArray directions{"directions", {grid.axis_count, grid.dimension}};
  std::vector<Affine> maps;
  for (const Axis axis : problem.densities->axes) {
    maps.push_back(add_direction(grid, *problem.reparameterization, axis, directions.values));
  }
  Marginals all(grid.times, grid.axis_count);
  for (std::size_t time = 0; time < grid.times; ++time) {
    const PriorLaw prior = prior_at(plan.step(), seen.clock, plan.times[time]);
    const auto cells = std::span(seen.all.densities.counts).subspan(time * grid.cells());
    for (std::uint32_t axis = 0; axis < grid.axis_count; ++axis) {
      const BinRange range = grid.range(time, axis);
      all.add_histogram(range, maps[axis],
                        cells.subspan(std::size_t{axis} * kAxisCells, kAxisCells));
      all.add_prior(prior, prior.is_known_along(grid.axes[axis]), range, maps[axis]);
    }
  }
  for (NamedArray* array : {&directions, &all.edges, &all.counts, &all.underflow, &all.overflow,
                            &all.prior_mass, &all.curve_x, &all.curve}) {
    arrays.push_back(std::move(*array));
  }
}

void add_pairs(const DensityGrid& grid, const DensityTally& tally,
               std::vector<NamedArray>& arrays) {
  NamedArray pairs{"pairs", {grid.pair_count, 2}, {}, kCounts};
  NamedArray counts{
      "pair_counts", {grid.times, grid.pair_count, kPairBins, kPairBins}, {}, kCounts};
  NamedArray overflow{"pair_overflow", {grid.times, grid.pair_count}, {}, kCounts};
  for (const AxisPair pair : std::span(grid.pairs, grid.pair_count)) {
    append(pairs, std::array<std::uint64_t, 2>{pair.first, pair.second});
  }
  for (std::size_t time = 0; time < grid.times; ++time) {
    for (std::size_t pair = 0; pair < grid.pair_count; ++pair) {
      const auto cells = std::span(tally.counts)
                             .subspan(time * grid.cells() + grid.first_pair_cell(pair), kPairCells);
      append(counts, cells.first(kPairCells - 1));
      append(overflow, cells.last(1));
    }
  }
  for (NamedArray* array : {&pairs, &counts, &overflow}) arrays.push_back(std::move(*array));
}

void add_moments(const DensityGrid& grid, const ReparameterizationTable& reparameterization,
                 const Tally& tally, std::vector<NamedArray>& arrays) {
  const std::size_t width = grid.dimension;
  NamedArray mean{"mean", {grid.times, width}};
  NamedArray variance{"variance", {grid.times, width}};
  NamedArray covariance{"covariance", {grid.times, width, width}};
  const auto scale = [&](std::size_t i) { return weight_map(reparameterization, i).scale; };
  for (std::size_t time = 0; time < grid.times; ++time) {
    const SampleMoments moments(grid, tally.densities, time,
                                static_cast<double>(tally[time].chains));
    for (std::size_t i = 0; i < width; ++i) {
      mean.values.push_back(weight_map(reparameterization, i).of(moments.mean[i]));
      variance.values.push_back(moments.variance[i] * (scale(i) * scale(i)));
      for (std::size_t j = 0; j < width && !moments.covariance.empty(); ++j) {
        covariance.values.push_back(moments.covariance[i * width + j] * (scale(i) * scale(j)));
      }
    }
  }
  for (NamedArray* array : {&mean, &variance, &covariance}) {
    if (!array->values.empty()) arrays.push_back(std::move(*array));
  }
}

}  // namespace

std::vector<NamedArray> density_arrays(const Plan& plan, const Problem& problem,
                                       const Observations& seen) {
  const DensityGrid grid = problem.densities->host_view();
  std::vector<NamedArray> arrays{{"format_version", {}, {kFormatVersion}, kCounts},
                                 {"t", {grid.times}, plan.times}};
  add_marginals(plan, problem, seen, arrays);
  add_pairs(grid, seen.all.densities, arrays);
  if (grid.moments != Moments::kNone)
    add_moments(grid, *problem.reparameterization, seen.all, arrays);
  return arrays;
}

}  // namespace shoal
