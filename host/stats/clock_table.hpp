// Builds the tables from which chains draw their clocks.
#pragma once

#include <cstdint>
#include <span>

#include "bounds/poisson_law.hpp"
#include "shoal/backend/problem.hpp"

namespace shoal {

// With both, the Poisson clock comes first.
enum class ClockKind : std::uint8_t { kPoisson, kDiscrete, kBoth };

// With these, no chain's step count comes near kNever.
inline constexpr double kMaxTime = 1e9;
inline constexpr std::uint32_t kMaxTimes = 10'000;

// `times` rise, and are whole numbers for the discrete clock.
ClockTable make_clock(ClockKind kind, std::span<const double> times);

StepLaw steps_taken(ClockKind kind, double time);

}  // namespace shoal
