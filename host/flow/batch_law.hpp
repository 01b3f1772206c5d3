// The exact law of a mini-batch step with Gaussian noise, from its characteristic function.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "flow/grid.hpp"

namespace shoal::flow {

// The masses of the mean of `draws` of these points, drawn with replacement, plus normal noise.
// Nothing if that mean is spread over so many deviations of the noise that it would take too long.
std::optional<Patch> batch_law(const Grid& grid, const std::vector<Point>& ends,
                               std::uint32_t draws, double sigma);

}  // namespace shoal::flow
