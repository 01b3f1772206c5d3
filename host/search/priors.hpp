// The list of priors that a ledger's search pays for (docs/methods/search.md). Its length and its
// rules depend on the request and the table's form alone, and each prior on its own prior rows
// alone.
#pragma once

#include <vector>

#include "search/shapes.hpp"

namespace shoal::search {

// Priors that share a model, a split, a scaling and a centre.
struct PriorFamily {
  Settings settings;
  // Of the score of a typical row under the prior, the likeliest to be best first.
  std::vector<double> score_widths;
};

std::vector<PriorFamily> prior_families(const Request& request, const Settings& base,
                                        const RawTable& table);

// The one whose centre gives the plain hold-out bound, where no warm start is searched.
PriorFamily baseline_family(const Request& request, Settings base);

// Complete but for the step, and with the warm start planned but not trained.
Plan plan_family(const PriorFamily& family, const RawTable& table, double budget);

// The largest step at which descent on the prior rows is stable, by a rule of thumb.
double stable_eta(const Plan& plan);

}  // namespace shoal::search
