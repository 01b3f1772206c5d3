// Hands blocks of chains to a back end's workers, and merges their tallies in the blocks' order.
#pragma once

#include <functional>
#include <vector>

#include "shoal/backend/backend.hpp"

namespace shoal {

// Called on the caller's thread, many times a second, with the number of chains done. Returning
// false stops the simulation, which then throws Interrupted.
using Progress = std::function<bool(double chains_done)>;

// The result does not depend on the number of workers, nor the memory on the number of chains.
Tally simulate(const Backend& backend, const Problem& problem, const Block& chains,
               const Progress& progress = {});

// Up to `groups` runs of consecutive chains, none of them empty, and without samples.
std::vector<Block> split_evenly(const Block& chains, std::uint64_t groups);

}  // namespace shoal
