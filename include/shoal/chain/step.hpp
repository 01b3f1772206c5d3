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

// Step::estimates_from_four needs so many.
inline constexpr std::uint32_t kBatchesForEstimates = 4;

struct Step {
  const AlgorithmDescriptor* algorithm = nullptr;
  std::optional<PriorKind> prior;
  double eta = kNoValue;    // which a pilot may choose for Metropolis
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
  // Pilots set these.
  bool estimates_from_four = false;  // batches; that form of a step's KL can explode
  std::uint32_t ramp_shift = 0;      // a step climbs 2^shift of the ramp's

  [[nodiscard]] std::optional<NoiseKind> noise() const { return algorithm->noise; }
  [[nodiscard]] bool is_plain() const { return algorithm->kind == StepKind::kPlain; }
  [[nodiscard]] bool is_metropolis() const { return algorithm->kind == StepKind::kMetropolis; }
  // Whether it earns a certificate.
  [[nodiscard]] bool has_ledger() const {
    const LedgerKind kind = algorithm->ledger;
    return kind == LedgerKind::kPath || kind == LedgerKind::kStepKl || kind == LedgerKind::kHeat;
  }
  [[nodiscard]] bool prior_moves() const { return prior == PriorKind::kMoving; }
  // Gaussian noise that nothing corrects: an Euler step of Langevin dynamics.
  [[nodiscard]] bool is_euler() const {
    return algorithm->ledger == LedgerKind::kStepKl && noise() == NoiseKind::kGaussian;
  }
};

}  // namespace shoal
