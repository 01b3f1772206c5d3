// Sums over a wave's chains. The order of a reduction over the whole device follows the card's
// size, so each is one block's, and it does not matter which GPU runs it.
#pragma once

#include <cstdint>

#include "shoal/backend/tally.hpp"

namespace shoal::cuda {

inline constexpr std::uint32_t kLargestUnit = 4096;

// Fills `tallies`, by unit and then by time.
void tally_units(const Records& records, std::uint32_t times, std::uint32_t unit_chains,
                 TimeTally* tallies);

}  // namespace shoal::cuda
