// Tests a certificate against labelled rows (docs/methods/certificate.md, "Refutation").
#pragma once

#include <optional>
#include <span>

#include "analysis/guarantee.hpp"
#include "analysis/result.hpp"
#include "bounds/lower_limit.hpp"
#include "plan/plan.hpp"

namespace shoal {

std::optional<Finding> check_test_rows(const Plan& plan, const Result& result);

// `risks` are the kept models' at the best time, by row. It refutes only where rows have times, and
// otherwise notes errors that climb.
std::optional<Finding> check_latest_rows(const Plan& plan, const Result& result,
                                         std::span<const double> risks);

// For rows that were given to `predict`.
std::optional<Finding> check_new_rows(const Sampled& sampled, const RiskDefinition& risk,
                                      double certificate, bool grouped);

}  // namespace shoal
