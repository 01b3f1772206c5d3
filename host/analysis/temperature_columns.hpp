// The temperature paper's bounds, and the earlier ones that it compares them with.
#pragma once

#include <string>
#include <vector>

#include "analysis/curves.hpp"
#include "analysis/observe.hpp"

namespace shoal {

// Empty if kl_temperature applies.
std::string why_no_temperature_bound(const Plan& plan);

Column kl_temperature(const Plan& plan, const Observations& seen);
Column kl_untrained(const Plan& plan, const Observations& seen);
Column kl_infinity(const Plan& plan);
std::vector<Column> order_columns(const Plan& plan, const Observations& seen,
                                  const Column& kl_sgld);

}  // namespace shoal
