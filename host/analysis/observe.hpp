// Runs a tuned problem's chains on one clock, and the few others that its bounds need.
#pragma once

#include <span>
#include <vector>

#include "analysis/curves.hpp"
#include "engine/simulate.hpp"
#include "plan/plan.hpp"
#include "shoal/outcomes.hpp"

namespace shoal {

// Each chain's own quantities, by time. They are NaN for work from a checkpoint of format 1.
struct ChainValues {
  std::size_t chains = 0;
  std::vector<float> values;

  [[nodiscard]] double at(std::size_t time, std::size_t chain, Quantity quantity) const {
    return values[(time * chains + chain) * kQuantities + static_cast<std::size_t>(quantity)];
  }
};

// What does not apply is empty.
struct Observations {
  ClockKind clock = ClockKind::kPoisson;
  Tally all;
  Tally kept;
  std::vector<Tally> groups;              // with both clocks, the same chains on each
  std::vector<double> first_chain_risks;  // on all certified rows
  std::vector<float> samples;             // the kept models' weights, by time
  ChainValues of_kept;
  ChainValues of_groups;            // side chains, in groups that share a start
  std::vector<std::size_t> chosen;  // at each time, under --one-model
  Estimates chosen_by;  // its certificate, or under --balanced the mean of its classes' bounds
  Estimate start_loss;  // from chains of its own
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

// Runs the side chains that nested R-hat compares, if the run is large enough to afford them.
void run_groups(const Engine& engine, const Plan& plan, Problem problem, const Progress& progress,
                Observations& seen);

// Leaves in the samples, at each time, only the model with the least certificate.
void choose_models(const Plan& plan, const Problem& problem, Observations& seen);

// The population risk of the kept models, where the rows come from a known law.

// `samples` holds the models' own weights, by time and kept chain. Each model's risk is a closed
// form where there is one, and otherwise its mean over fresh rows of its own.
Estimates true_risk(const Plan& plan, const SyntheticSource& source, std::span<const float> samples,
                    const Progress& progress);

// Proposition 13's bound, which is not linear in the chains' means and so needs them at every step.

// From chains of its own. The plan must have the constants.
Estimates wasserstein_kl(const Engine& engine, const Plan& plan, const Problem& problem,
                         const Progress& progress);

// The content of densities.npz (docs/reference/formats.md).

// In the model's weights, not the chain's coordinates.
std::vector<NamedArray> density_arrays(const Plan& plan, const Problem& problem,
                                       const Observations& seen);

}  // namespace shoal
