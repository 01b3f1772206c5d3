// Applies a run's kept models to new rows.
#pragma once

#include <cstdint>
#include <vector>

#include "io/saved_run.hpp"

namespace shoal {

// A class is given by its place in the run's classes, and a quantity in the target's own units.
struct Prediction {
  double drawn = 0;      // by one model, drawn for this row: what certificate_kept covers
  double combined = 0;   // the class with most votes, or the mean
  double agreement = 0;  // that class's share of the votes, or the standard deviation
};

std::vector<Prediction> predict(const SavedRun& run, const RawTable& table, std::uint64_t seed);

// Whether predictions are classes. A user's model gives plain numbers.
inline bool predicts_classes(const SavedRun& run) { return run.model->classifies(); }

}  // namespace shoal
