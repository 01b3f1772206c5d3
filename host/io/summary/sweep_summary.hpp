// What `shoal sweep` tells a person. The table grows by a row as each run finishes.
#pragma once

#include <string>

#include "io/sweep_results.hpp"

namespace shoal {

// How delta is shared, and the table's headings.
std::string describe_grid(const SweepResults& results);

std::string describe_swept_run(const SweepResults& results, const SweptRun& run);

// The best run and its guarantee.
std::string describe_sweep(const SweepResults& results);

}  // namespace shoal
