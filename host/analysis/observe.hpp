// Runs a tuned problem's chains on one clock, and the few others that its bounds need.
#pragma once

#include <vector>

#include "analysis/curves.hpp"
#include "engine/simulate.hpp"
#include "plan/plan.hpp"
#include "shoal/outcomes.hpp"

namespace shoal {

// What does not apply is empty.
struct Observations {
  ClockKind clock = ClockKind::kPoisson;
  Tally all;
  Tally kept;
  std::vector<Tally> groups;   // with both clocks, the same chains on each
  Tally first_chain;           // scored on all rows
  std::vector<float> samples;  // the kept models' weights, by time
  Estimate start_loss;         // from chains of its own
  Estimates wasserstein;
  Estimates true_risk;
  std::vector<Column> estimates;  // of the true KL
  std::vector<NamedArray> densities;

  // The first time at which some chain has left the finite numbers. No mean exists from then on,
  // and dropping the chain would void the certificate.
  [[nodiscard]] std::size_t finite_times() const;
  [[nodiscard]] Estimates until_divergence(Estimates values) const;
  [[nodiscard]] Estimates means(Quantity quantity) const;
};

Observations observe(const Engine& engine, const Plan& plan, Problem problem, ClockKind clock,
                     const Progress& progress);

}  // namespace shoal
