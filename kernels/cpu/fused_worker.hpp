// Runs a block on one core with the fused engine, pack by pack.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "cpu/target.hpp"
#include "shoal/backend/backend.hpp"

namespace shoal::cpu {

// What its snapshots begin with.
std::string fused_label(const Target& target);

// Of memory, for one worker.
std::size_t fused_bytes(const Target& target, const Problem& problem);

// Further threads share the large passes of a network's chain.
std::unique_ptr<Worker> make_fused_worker(const Target& target, const Problem& problem,
                                          unsigned threads);

}  // namespace shoal::cpu
