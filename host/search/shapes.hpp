// The models that a search may try, and how it trains one on prior rows.
#pragma once

#include <vector>

#include "plan/plan.hpp"
#include "search/request.hpp"

namespace shoal::search {

// The request's settings, with the model, the scaling and what is certified filled in.
Settings base_settings(const Request& request, const RawTable& table);

struct Shape {
  std::vector<std::uint64_t> hidden;  // empty for the model of the base settings
  bool binned = false;
};

// The base settings with that shape, unless the options rule it out.
std::optional<Settings> shaped(Settings base, const Shape& shape, const Request& request,
                               const RawTable& table);

// By the prior rows of a plan without bins: whether the table is small enough for them.
bool suits_bins(const Plan& plain);

inline constexpr double kUsualMemory = 15;

// Adam for so many rows, whose weight decay takes `memory` passes over them to forget a weight.
WarmSettings adam_for(const Plan& plan, double rows, double memory);

// Of the table's draws, those that are no test rows.
double training_share(const Settings& settings);

// To two significant digits, so that a configuration reads well.
double rounded(double value);

}  // namespace shoal::search
