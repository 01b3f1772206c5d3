// Resolves the ways to state an algorithm's constants into those of the step that runs.
#pragma once

#include <cstdint>
#include <optional>

#include "config/settings.hpp"
#include "stats/estimate.hpp"

namespace shoal {

// A number that the algorithm does not have is kNoValue.
struct ResolvedStep {
  AlgorithmKind algorithm = AlgorithmKind::kSgld;
  std::optional<NoiseKind> noise;
  std::optional<PriorKind> prior;
  double eta = kNoValue;    // which a pilot may choose for Metropolis
  double sigma = kNoValue;  // for plain SGD, that of the prior's step
  double beta = kNoValue;
  double lambda = 0;
  double gamma = 0;             // lambda eta
  double prior_std = kNoValue;  // for a moving prior, its limit
  double init_std = kNoValue;
  double box = 0;  // 0 for none, as for the next
  std::uint64_t anneal = 0;

  [[nodiscard]] bool is_metropolis() const { return shoal::is_metropolis(algorithm); }
  [[nodiscard]] bool has_ledger() const { return algorithm != AlgorithmKind::kSgd; }
  [[nodiscard]] bool prior_moves() const { return prior == PriorKind::kMoving; }
  // Gaussian noise that nothing corrects: an Euler step of Langevin dynamics.
  [[nodiscard]] bool is_euler() const {
    return algorithm == AlgorithmKind::kSgld && noise == NoiseKind::kGaussian;
  }
  // The rough size of a weight before training. It is positive.
  [[nodiscard]] double typical_weight() const;
};

// Throws InputError if the constants do not make a step, or float32 cannot follow it.
ResolvedStep resolve_step(const StepSettings& settings);

// A smaller Metropolis step would be lost in the rounding of the weights.
double smallest_step_size(const ResolvedStep& step);

}  // namespace shoal
