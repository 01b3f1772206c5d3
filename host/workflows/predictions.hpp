// Applies a run's kept models to new rows.
#pragma once

#include <cstdint>
#include <vector>

#include "io/saved_run.hpp"
#include "shoal/outcomes.hpp"

namespace shoal {

std::vector<Prediction> predict(const SavedRun& run, const RawTable& table, std::uint64_t seed);

}  // namespace shoal
