// Runs a block on the CPU in lock step, a group of chains at a time.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "cpu/target.hpp"

namespace shoal::cpu {

// That an external model gets at once, to spread the cost of a call.
std::uint32_t external_chains(const Problem& problem);

// What its snapshots begin with.
std::string lock_step_label(const Target& target);

std::size_t lock_step_bytes(const Target& target, const Problem& problem);

std::unique_ptr<Worker> make_lock_step_worker(const Target& target, const Problem& problem,
                                              unsigned threads);

}  // namespace shoal::cpu
