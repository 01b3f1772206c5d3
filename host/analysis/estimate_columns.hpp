// The columns that estimate the true KL. None of them enters a certificate.
#pragma once

#include <optional>
#include <vector>

#include "analysis/curves.hpp"
#include "analysis/observe.hpp"
#include "analysis/result.hpp"

namespace shoal {

// For samples that are still in the chain's coordinates.
std::vector<Column> estimate_columns(const Plan& plan, const Problem& problem,
                                     const Observations& seen, const Progress& progress);

// The leading bound against the best lower estimate, at the best time, if the run has both.
std::optional<Slack> slack_of(const Result& result);

}  // namespace shoal
