// Brings a grey image to the filters' size, and its ink to one place, slant and height.
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace shoal {

inline constexpr int kFrameSide = 28;
using Frame = std::array<float, std::size_t{kFrameSide} * kFrameSide>;  // row by row

Frame framed(std::span<const float> image, std::size_t height);

// The ink is whatever differs from the grey along the edges, so paper may be dark or light. The
// result has a background of zero.
Frame set_upright(const Frame& frame);

}  // namespace shoal
