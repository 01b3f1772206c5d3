// Tunes a problem on a few chains of their own. Any choice is valid; a good one makes the bounds
// tight.
#pragma once

#include <cstdint>

#include "config/step.hpp"
#include "engine/simulate.hpp"

namespace shoal {

// In units of Problem::work_per_step. Any pilot may spend this much, about a tenth of a second.
inline constexpr double kCheapWork = 0x1p30;

// `chains` is the size of the main run, of which a pilot is a small share.

std::uint64_t pilot_chains(const Problem& problem, std::uint64_t chains);

// Chooses the gains of SGLD's ledger.
Problem with_tuned_gains(const Engine& engine, const Problem& problem, std::uint64_t chains,
                         const Progress& progress);

// Chooses Metropolis's step sizes.
Problem with_tuned_step_sizes(const Engine& engine, const Problem& problem, std::uint64_t chains,
                              const Progress& progress);

// Chooses those of a chain with momentum.
Problem with_paced_steps(const Engine& engine, const Problem& problem, std::uint64_t chains,
                         const Progress& progress);

// Whichever of those the step needs, if any.
inline Problem tuned_by_pilot(const Engine& engine, const Problem& problem, std::uint64_t chains,
                              const Progress& progress) {
  const Step& step = problem.step;
  if (std::isnan(step.eta)) {
    return (step.is_kinetic() ? with_paced_steps : with_tuned_step_sizes)(engine, problem, chains,
                                                                          progress);
  }
  if (!step.is_gaussian() || step.box > 0) return problem;
  return with_tuned_gains(engine, problem, chains, progress);
}

// Completes the planned table from some chains' states, which are by time.
DensityTable fitted_to_states(DensityTable table, std::span<const float> states, const Step& step);

DensityTally tally_of_states(const DensityGrid& grid, std::span<const float> states);

// Completes it from a pilot, for a problem that is otherwise ready to run.
Problem with_densities(const Engine& engine, Problem problem, const DensityTable& planned,
                       std::uint64_t chains, const Progress& progress);

// The w of the certificate.
double largest_gain(const LedgerSchedule& schedule);

}  // namespace shoal
