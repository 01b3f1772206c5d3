// What a user asks of a search.
#pragma once

#include <optional>

#include "config/settings.hpp"
#include "search/cost.hpp"

namespace shoal::search {

// The algorithms that it can try. The first two anneal.
inline constexpr const char* kMomentum = "underdamped";
inline constexpr const char* kMala = "mala";
inline constexpr const char* kMiniBatch = "sgld";

// An empty field leaves the choice to the search.
struct Request {
  Settings settings;  // the data, the model, the budget, delta, the seed and the device
  std::optional<bool> warm_start;
  std::optional<double> prior_fraction;
  bool scale_is_given = false;
  Machine machine;
};

}  // namespace shoal::search
