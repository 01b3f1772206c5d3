// What a user asks of a search.
#pragma once

#include <optional>

#include "config/settings.hpp"

namespace shoal::search {

inline constexpr double kDefaultBudget = 30;

// The two algorithms that it tries.
inline constexpr const char* kAnnealed = "mala";
inline constexpr const char* kMiniBatch = "sgld";

// An empty field leaves the choice to the search.
struct Request {
  Settings settings;               // the data, the model, delta, the seed and the device
  double budget = kDefaultBudget;  // in seconds, by the cost model
  std::optional<bool> warm_start;
  std::optional<std::string> algorithm;
  std::optional<double> prior_fraction;
  bool scale_is_given = false;
};

}  // namespace shoal::search
