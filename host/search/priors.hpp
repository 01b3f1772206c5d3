// The list of priors that a search pays for (docs/methods/search.md). Its length and its rules
// depend on the request, the model and the number of rows alone, and each prior on its own prior
// rows alone.
#pragma once

#include <vector>

#include "plan/plan.hpp"
#include "search/request.hpp"

namespace shoal::search {

// Priors that share a split, a scaling and a centre.
struct PriorFamily {
  double prior_fraction = 0;
  bool warm = false;
  // Of the score of a typical row under the prior, the likeliest to be best first.
  std::vector<double> score_widths;
};

// The request's settings, with the model and the scaling filled in.
Settings base_settings(const Request& request, const RawTable& table);

std::vector<PriorFamily> prior_families(const Request& request, const Settings& base,
                                        std::size_t rows);

// The one whose centre gives the plain hold-out bound, where no warm start is searched.
PriorFamily hold_out_family(const Request& request, const Settings& base);

// Complete but for the step, and with the warm start planned but not trained.
Plan plan_family(Settings base, const PriorFamily& family, const RawTable& table, double budget);

// The root mean square length of the prior rows.
double typical_row_length(const Plan& plan);

// The largest step at which descent on rows of that length is stable, by a rule of thumb.
double stable_eta(const Plan& plan);

// To two significant digits, so that a configuration reads well.
double rounded(double value);

}  // namespace shoal::search
