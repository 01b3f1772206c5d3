// Chooses the ledger's weights on a few chains of their own. Any choice is valid; a good one makes
// kl_sharp and the certificate tight.
#pragma once

#include <cstdint>

#include "run/simulate.hpp"

namespace shoal {

// `chains` is the size of the main run, of which the pilot is a small share.
Problem tuned_by_pilot(const Backend& backend, const Problem& problem, std::uint64_t chains,
                       const Progress& progress);

// The w of the certificate.
double largest_gain(const ScheduleTable& schedule);

}  // namespace shoal
