// An algorithm with its constants, as a user means them. Each algorithm's make() turns them into
// the float32 numbers that its chains take.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "shoal/chain/descriptor.hpp"

namespace shoal {

// Stands for a value that does not apply or does not exist.
inline constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

enum class PriorKind : std::uint8_t { kInvariant, kMoving };

enum class Optimizer : std::uint8_t { kPlain, kMomentum, kAdam };

// Step::estimates_from_four needs so many.
inline constexpr std::uint32_t kBatchesForEstimates = 4;

struct Step {
  const AlgorithmDescriptor* algorithm = nullptr;
  std::optional<PriorKind> prior;
  double eta = kNoValue;    // which a pilot may choose for a Gibbs sampler
  double sigma = kNoValue;  // without noise, that of the prior's step
  double beta = kNoValue;
  double lambda = 0;
  double gamma = 0;             // lambda eta
  double prior_std = kNoValue;  // for a moving prior, its limit
  double init_std = kNoValue;
  double box = 0;  // its half width, or 0 for none
  std::uint64_t anneal = 0;
  std::uint32_t batches = 1;  // --ledger-batches
  // Theorem 14's H and c, which the user vouches for.
  double hessian_bound = 0;
  double slope_bound = 0;
  double friction = 0;  // each step keeps exp(-friction) of the velocity
  Optimizer optimizer = Optimizer::kPlain;
  double momentum = 0;        // the share of the average gradient that each step keeps
  double endpoint_noise = 0;  // its deviation, or 0 for none
  // Pilots set these.
  bool estimates_from_four = false;  // batches; that form of a step's KL can explode
  std::uint32_t ramp_shift = 0;      // a step climbs 2^shift of the ramp's
  // If positive, each chain sizes its own steps for this squared change between kicks. That voids
  // its ledger.
  double sought_kick_change = 0;

  [[nodiscard]] std::optional<NoiseKind> noise() const { return algorithm->noise; }
  // Whether the chains' law is that of the plain step.
  [[nodiscard]] bool is_plain() const {
    return algorithm->kind == StepKind::kPlain && endpoint_noise == 0;
  }
  [[nodiscard]] bool is_kinetic() const { return algorithm->kind == StepKind::kKinetic; }
  [[nodiscard]] bool samples_gibbs() const { return algorithm->samples_gibbs(); }
  [[nodiscard]] bool is_metropolis() const { return algorithm->kind == StepKind::kMetropolis; }
  // Whether it earns a certificate.
  [[nodiscard]] bool has_ledger() const {
    const LedgerKind kind = algorithm->ledger;
    return endpoint_noise > 0 || (kind != LedgerKind::kNone && kind != LedgerKind::kExpansion);
  }
  [[nodiscard]] bool prior_moves() const { return prior == PriorKind::kMoving; }
  // A drift and then Gaussian noise, which nothing corrects.
  [[nodiscard]] bool is_gaussian() const {
    return algorithm->ledger == LedgerKind::kStepKl && noise() == NoiseKind::kGaussian;
  }
};

}  // namespace shoal
