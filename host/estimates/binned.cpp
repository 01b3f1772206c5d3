// The largest of each pair's histogram, the weights' marginals summed, and the principal
// directions' summed. A sum's standard error errs on the large side.
#include "estimates/binned.hpp"

#include <algorithm>
#include <array>
#include <boost/math/special_functions/digamma.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

namespace shoal {
namespace {

// Grassberger's emulator for ln(count). For full cells it takes (cells - 1) / (2 M) off the KL, and
// it stays nearly unbiased for sparse ones.
double unbiased_log(std::uint64_t count) {
  const std::uint64_t halves = count / 2;
  return boost::math::digamma(static_cast<double>(halves) + 0.5) + std::numbers::ln2;
}

Estimate histogram_kl(std::span<const std::uint64_t> counts, const std::vector<double>& masses) {
  const auto chains = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  if (chains < kChainsPerCell * static_cast<double>(counts.size())) return {};
  double sum = 0;
  double squares = 0;
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    if (counts[cell] == 0) continue;
    // Raising a mass that has underflowed keeps the bound a lower one.
    const double ratio =
        unbiased_log(counts[cell]) - std::log(chains * std::max(masses[cell], DBL_MIN));
    sum += static_cast<double>(counts[cell]) * ratio;
    squares += static_cast<double>(counts[cell]) * ratio * ratio;
  }
  return estimate(sum + 0.5, squares, chains);
}

}  // namespace

Estimate binned_kl(const DensityGrid& grid, const DensityTally& tally, std::size_t time,
                   const PriorLaw& prior) {
  const auto counts = std::span(tally.counts).subspan(time * grid.cells(), grid.cells());
  Estimate best;
  const auto consider = [&](Estimate bound) {
    if (std::isnan(best.mean) || bound.mean > best.mean) best = bound;
  };
  // Under a product prior, the bounds along axes at right angles add up. So do their errors, at
  // worst.
  std::array<Estimate, 2> sums{{{0, 0}, {0, 0}}};
  for (std::uint32_t axis = 0; axis < grid.axis_count; ++axis) {
    if (!prior.is_known_along(grid.axes[axis])) continue;
    const Estimate bound = histogram_kl(counts.subspan(std::size_t{axis} * kAxisCells, kAxisCells),
                                        prior.masses(grid.range(time, axis)));
    Estimate& sum = sums.at(grid.axes[axis].is_direction ? 1 : 0);
    sum = {sum.mean + bound.mean, sum.standard_error + bound.standard_error};
    if (prior.parts.size() > 1) consider(bound);
  }
  for (const Estimate& sum : sums) {
    if (prior.parts.size() <= 1 && sum.standard_error > 0) consider(sum);
  }
  for (std::uint32_t pair = 0; pair < grid.pair_count; ++pair) {
    const auto [first, second] = grid.pairs[pair];
    const bool at_right_angles = grid.axes[first].is_direction == grid.axes[second].is_direction;
    if (!at_right_angles || !prior.is_known_along(grid.axes[first])) continue;
    consider(histogram_kl(counts.subspan(grid.first_pair_cell(pair), kPairCells),
                          prior.masses(grid.range(time, first), grid.range(time, second))));
  }
  return best;
}

}  // namespace shoal
