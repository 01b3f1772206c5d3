// What `shoal certify` tells of its search.
#pragma once

#include <string>

#include "analysis/result.hpp"
#include "plan/plan.hpp"
#include "search/search.hpp"

namespace shoal {

std::string describe_search(const search::Outcome& outcome, const search::Request& request);

// The certificate beside the hold-out bound and a blind guess.
std::string describe_comparison(const search::Outcome& outcome, const Plan& plan,
                                const Result& result);

// The `search` of result.json.
std::string search_json(const search::Outcome& outcome, const search::Request& request);

}  // namespace shoal
