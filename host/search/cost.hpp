// A fixed model of what chains cost, in seconds of one CPU core. A search spends by it, never by
// the clock, so that a seed repeats.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "shoal/backend/backend.hpp"

namespace shoal::search {

// Of the machine that --budget speaks of, where there is no GPU.
inline constexpr double kBudgetCores = 2;

inline constexpr double kCostOfPreparing = 25e-9;  // each value of the table

inline constexpr double kCostOfKeeping = 40e-9;  // each weight of a model that is handed out

inline constexpr double kCostOfCall = 2e-3;  // of an external model, however few its chains

// What --budget buys. The figures of a GPU are from arithmetic alone.
struct Machine {
  unsigned multiprocessors = 0;  // of one GPU, or 0 for none
  bool calls_external_model = false;

  // That do as much work.
  [[nodiscard]] double cores() const { return std::max(1.5 * multiprocessors, kBudgetCores); }
  // What a step costs however few its chains, since it holds the card that long.
  [[nodiscard]] double least_step() const {
    if (calls_external_model) return kCostOfCall * host_price();
    return multiprocessors > 0 ? 30e-6 * cores() : 0;
  }
  // The same for a trial, which shares the card with others, but not an external model.
  [[nodiscard]] double least_trial_step() const {
    return least_step() / (calls_external_model ? 1 : 4);
  }
  // Of work on the host, during which the card waits.
  [[nodiscard]] double host_price() const { return cores() / kBudgetCores; }
};

// So many chains run for the price of one.
std::uint64_t pack_chains(const Problem& problem);

// For one chain.
double row_cost(const Problem& problem);
double step_cost(const Problem& problem);
// For one that runs alone.
double lone_step_cost(const Problem& problem);

double preparing_cost(const Matrix& matrix);

// Steps and measuring.
double simulation_cost(const Problem& problem, std::uint64_t chains);

class Meter {
 public:
  // Whole nanoseconds add up the same in any order.
  void charge(double seconds) { nanoseconds_ += static_cast<std::uint64_t>(seconds * 1e9); }
  [[nodiscard]] double spent() const { return static_cast<double>(nanoseconds_) * 1e-9; }

 private:
  std::atomic<std::uint64_t> nanoseconds_ = 0;
};

}  // namespace shoal::search
