// From tallies to curves and certificates.
#pragma once

#include "run/plan.hpp"
#include "run/result.hpp"

namespace shoal {

// Fills in all of a Result that follows from the tallies of all chains and of the kept ones.
Result analyse(const Plan& plan, const Tally& all, const Tally& kept, double ledger_weight);

}  // namespace shoal
