// Applies a run's kept models to new rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "io/saved_run.hpp"
#include "shoal/outcomes.hpp"

namespace shoal {

// With the rows, classes and probabilities filled in.
Predictions predict(const SavedRun& run, const RawTable& table, std::uint64_t seed);

// What the labels of new rows say of a run's predictions, and of its certificate.

struct NewRows {
  std::size_t labelled = 0;  // with a label that the run knows
  double drawn_risk = 0;     // the means over those rows
  double vote_risk = 0;      // of classes alone
  // Of a quantity's `prediction`, in its own units.
  double absolute_error = 0;
  double squared_error = 0;
  double within_tolerance = 0;
  std::vector<Finding> findings;
};

NewRows judge_predictions(const SavedRun& run, const RawTable& table,
                          std::span<const Prediction> predictions);

// Columns that were matched by their places may be others, such as an id and the inputs. Throws
// InputError if their cells show that.
void require_fitting_columns(const SavedRun& run, const RawTable& table);

}  // namespace shoal
