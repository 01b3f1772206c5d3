// Hands blocks of chains to a back end's workers, and merges their tallies in the blocks' order.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "shoal/backend/backend.hpp"

namespace shoal {

// Called on the caller's thread, many times a second, with the number of chains done. Returning
// false stops the simulation, which then throws Interrupted.
using Progress = std::function<bool(double chains_done)>;

class Journal;

// A back end, and who keeps account of what it does.
struct Engine {
  using Charge = std::function<void(const Problem& problem, std::uint64_t chains)>;

  Engine(const Backend& chosen, Journal* kept = nullptr, Charge charged = {})
      : backend(&chosen), journal(kept), charge(std::move(charged)) {}

  const Backend* backend;
  Journal* journal;  // null for no checkpoints
  Charge charge;     // called for each simulation, also one that the journal holds
};

// The result does not depend on the number of workers or on interruptions, nor the memory on the
// number of chains.
Tally simulate(const Engine& engine, const Problem& problem, const Block& chains,
               const Progress& progress = {});

// Up to `groups` runs of consecutive chains, none of them empty, and without samples.
std::vector<Block> split_evenly(const Block& chains, std::uint64_t groups);

}  // namespace shoal
