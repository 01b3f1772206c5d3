// What a user asks of a search.
#pragma once

#include <optional>

#include "config/settings.hpp"

namespace shoal::search {

// The two algorithms that it tries.
inline constexpr const char* kAnnealed = "mala";
inline constexpr const char* kMiniBatch = "sgld";

// An empty field leaves the choice to the search.
struct Request {
  Settings settings;  // the data, the model, the budget, delta, the seed and the device
  std::optional<bool> warm_start;
  std::optional<std::string> algorithm;
  std::optional<double> prior_fraction;
  bool scale_is_given = false;
};

}  // namespace shoal::search
