// The CPU back end: packs of chains in SIMD lanes, on as many threads as asked for.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cpu/target.hpp"
#include "shoal/backend/backend.hpp"

namespace shoal::cpu {

// The instruction sets that this build has and this CPU runs, fastest first.
std::vector<const Target*> supported_targets();

// The cores that this process may use.
unsigned available_threads();

// As Linux has it, or "unknown".
std::string processor_name();

// The last layer's outputs, row by row, for the test rows of a problem whose model is a Network.
std::vector<float> network_outputs(const Problem& problem, const float* weights,
                                   unsigned threads = available_threads());

std::unique_ptr<Backend> open_backend(const Target& target, unsigned threads);

}  // namespace shoal::cpu
