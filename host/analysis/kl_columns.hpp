// The bounds on the KL that each algorithm has earned, and why it lacks the others.
#pragma once

#include <string>
#include <vector>

#include "analysis/curves.hpp"
#include "analysis/observe.hpp"

namespace shoal {

std::vector<Column> kl_columns(const Plan& plan, const Observations& seen);

// The algorithm's own among them: the one that gap_bound uses and the summary shows.
const Column& leading_kl(const Plan& plan, const Curves& curves);

std::string why_no_ledger(const Step& step);

}  // namespace shoal
