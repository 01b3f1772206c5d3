// Checks one back end against another on the same chains.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "shoal/backend/backend.hpp"

namespace shoal {

// What decides the kernel, and the paths through it, that a problem takes.
struct KernelChoice {
  std::string model = "linear";
  std::uint32_t width = 1;  // of a row
  std::uint32_t batch = kAllRows;
  bool clips = false;
  std::uint32_t ledger_batches = 1;
  bool centred = false;
  // For networks.
  std::uint32_t classes = 3;
  std::vector<std::uint64_t> hidden;
  Activation activation = Activation::kTanh;
  bool bias = false;
  // For a user's model, which may not take rows that are made up.
  const Plan* custom = nullptr;
  std::string algorithm = "sgld";
  std::optional<NoiseKind> noise;
  bool boxed = false;
  bool bounded = false;
  bool grouped = false;
  Optimizer optimizer = Optimizer::kPlain;
  bool endpoint_noise = false;
  EngineChoice engine = EngineChoice::kFused;
  bool tensor_cores = false;
  std::uint32_t rows = 45;
  bool sparse = false;
};

// The choice with each algorithm, and each of its paths, that plain SGLD does not take.
std::vector<KernelChoice> with_other_algorithms(const KernelChoice& choice);

// A few steps on mild synthetic data. The user's own problem may be chaotic, and would then turn
// two roundings into a false alarm.
Problem probe_problem(const KernelChoice& choice);

// The same rows, without their zeros.
Matrix as_sparse(const Matrix& dense);

// Describes the first difference beyond rounding, if there is one.
std::optional<std::string> find_mismatch(const Backend& tested, const Backend& reference,
                                         const Problem& problem, std::uint64_t chains,
                                         std::uint64_t attempt = 0);

// The same, but only if other chains differ too where one rounding can change a whole step: at an
// acceptance, at a kink in a user's loss, or where Adam divides by a gradient near zero.
std::optional<std::string> find_lasting_mismatch(const Backend& tested, const Backend& reference,
                                                 const Problem& problem, std::uint64_t chains);

// Throws SystemError if the two disagree on the kernels that the plan needs.
void require_agreement(const Backend& tested, const Backend& reference, const Plan& plan);

}  // namespace shoal
