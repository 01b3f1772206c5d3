// Which trials each round of a search makes, and the run that follows them. Fewer and longer trials
// follow the best so far. All keep to the listed priors.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "search/trial.hpp"

namespace shoal::search {

// Of what the search has left.
inline constexpr std::array kRoundShares{0.5, 0.55, 1.0};

struct PreparedFamily {
  const Plan* plan = nullptr;
  std::vector<double> score_widths;
};

// These two put the most promising first. Budgets are in the cost model's seconds.
std::vector<Trial> first_trials(const std::vector<PreparedFamily>& families,
                                std::vector<std::string> algorithms, Machine machine,
                                double search_budget);
std::vector<Trial> next_trials(std::vector<Trial> tried, unsigned round);

// Drops those that the budget cannot pay for, and shares it among the rest.
void fit_to_budget(std::vector<Trial>& pool, double budget, bool keeps_one);

struct FinalRun {
  Settings settings;
  double cost = 0;
};
FinalRun final_run(const Trial& best, double budget);

}  // namespace shoal::search
