// Builds the tables from which chains draw their clocks.
#pragma once

#include <cstdint>
#include <span>

#include "shoal/backend/problem.hpp"

namespace shoal {

enum class ClockKind : std::uint8_t { kPoisson, kDiscrete };

// With these, no chain's step count comes near kNever.
inline constexpr double kMaxTime = 1e9;
inline constexpr std::uint32_t kMaxTimes = 10'000;

// `times` rise, and are whole numbers for the discrete clock.
ClockTable make_clock(ClockKind kind, std::span<const double> times);

}  // namespace shoal
