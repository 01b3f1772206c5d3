// One step's noise as masses on the grid.
#pragma once

#include "flow/grid.hpp"

namespace shoal::flow {

// In deviations: to where a normal density has fallen by 1e-16, and to where it underflows.
inline constexpr double kNormalBulk = 8.6;
inline constexpr double kNormalRange = 37;

// Samples of a normal density sum to 1 within 3e-7 if its deviation is this many spacings, and
// soon fail to below that.
inline constexpr double kLeastDeviationInSpacings = 0.9;

// The deviation, or the least that the axis can hold.
double resolvable(const Axis& axis, double deviation);

// The masses of a normal law, out to `reach` deviations.
Strip normal_strip(const Axis& axis, double mean, double deviation, double reach);

// A unit mass shared between the two nearest nodes so as to keep its mean.
Strip point_strip(const Axis& axis, double place);

// Adds Laplace noise to masses. The operator is symmetric, so it also takes a function's mean over
// that noise. It has h^2 / 6 too little variance, which point_strip adds on average.
void add_laplace_noise(const Grid& grid, double scale, Field& field);

}  // namespace shoal::flow
