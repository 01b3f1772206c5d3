#include "run/agreement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "bounds/gaussian_kl.hpp"
#include "data/synthetic.hpp"
#include "run/simulate.hpp"
#include "shoal/errors.hpp"
#include "stats/estimate.hpp"

namespace shoal {
namespace {

// Relative to a value's typical size. Rounding, and a GPU's fast sines, stay under a tenth of it.
constexpr double kTolerance = 1e-3;
constexpr std::uint32_t kProbeScoreRows = 5;

struct Outcome {
  std::vector<float> samples;
  Tally tally;
};

Outcome run_chains(const Backend& backend, const Problem& problem, std::uint64_t chains) {
  const std::size_t time_stride = chains * problem.dimension();
  Outcome outcome{.samples = std::vector<float>(problem.times() * time_stride)};
  // The range crosses 2^32, so that both words of the chain's number matter.
  const std::uint64_t first = kFirstPilotChain + (std::uint64_t{1} << 32U) - chains / 2;
  outcome.tally = simulate(backend, problem, {first, chains, outcome.samples.data(), time_stride});
  return outcome;
}

std::optional<std::string> weights_mismatch(const std::vector<float>& tested,
                                            const std::vector<float>& reference) {
  double squares = 0;
  for (const double weight : reference) squares += weight * weight;
  const double allowed = kTolerance * std::sqrt(squares / static_cast<double>(reference.size()));
  for (std::size_t i = 0; i < reference.size(); ++i) {
    if (std::abs(tested[i] - reference[i]) <= allowed) continue;
    return fmt::format("a weight is {} against {}", tested[i], reference[i]);
  }
  return std::nullopt;
}

std::optional<std::string> tally_mismatch(const TimeTally& tested, const TimeTally& reference) {
  if (tested.chains != reference.chains || tested.steps != reference.steps ||
      tested.diverged != reference.diverged) {
    return fmt::format("{} chains took {} steps and {} diverged, against {}, {} and {}",
                       tested.chains, tested.steps, tested.diverged, reference.chains,
                       reference.steps, reference.diverged);
  }
  for (std::size_t q = 0; q < kQuantities; ++q) {
    const auto quantity = static_cast<Quantity>(q);
    const bool is_risk = quantity == Quantity::kTrainRisk || quantity == Quantity::kTestRisk ||
                         quantity == Quantity::kGap;
    // Rounding can carry one row across the decision boundary.
    const double allowed =
        (is_risk ? 1.0 / kProbeScoreRows : 0) +
        kTolerance * std::sqrt(reference.sum_of_squares[q] * static_cast<double>(reference.chains));
    const double squares_allowed =
        (is_risk ? 2.0 / kProbeScoreRows : 0) + 2 * kTolerance * reference.sum_of_squares[q];
    if (std::abs(tested.sum[q] - reference.sum[q]) <= allowed &&
        std::abs(tested.sum_of_squares[q] - reference.sum_of_squares[q]) <= squares_allowed) {
      continue;
    }
    const Estimate got = estimate(tested, quantity);
    const Estimate wanted = estimate(reference, quantity);
    return fmt::format("mean {} of the tally is {:g} +- {:g} against {:g} +- {:g}", q + 1, got.mean,
                       got.standard_error, wanted.mean, wanted.standard_error);
  }
  return std::nullopt;
}

}  // namespace

Problem probe_problem(const KernelChoice& choice) {
  const double width = choice.dimension;
  // The prior rows are few enough to be scored in full, and the other two parts are sampled.
  constexpr std::uint32_t kRows = 45;
  Settings settings{.preparation = {.prior_fraction = 0.2,
                                    .test_fraction = 0.3,
                                    .standardize = false,
                                    .divisor = std::sqrt(width),
                                    .bias = false},
                    .model = choice.model,
                    .step = {.eta = 0.5, .sigma = 0.3, .prior_std = 1, .init_std = 0.8},
                    .batch = std::min(choice.batch, 11U),
                    .times = {0, 0.5, 4},
                    .score_rows = kProbeScoreRows};
  if (choice.clips) settings.clip = 0.25;
  const auto kind = choice.model == ModelKind::kLinear ? TargetKind::kNumber : TargetKind::kSign;
  Plan plan = make_plan(settings, gaussian_table(kRows, choice.dimension, kind, 1));
  plan.problem.schedule = {
      .entries = {nelson_weights(plan.step.gamma, 1), nelson_weights(plan.step.gamma, 3)},
      .shift = 1};
  return plan.problem;
}

std::optional<std::string> find_mismatch(const Backend& tested, const Backend& reference,
                                         const Problem& problem, std::uint64_t chains) {
  const Outcome got = run_chains(tested, problem, chains);
  const Outcome wanted = run_chains(reference, problem, chains);
  for (std::size_t time = 0; time < problem.times(); ++time) {
    if (auto mismatch = tally_mismatch(got.tally[time], wanted.tally[time])) return mismatch;
  }
  return weights_mismatch(got.samples, wanted.samples);
}

void require_agreement(const Backend& tested, const Backend& reference, const Plan& plan) {
  const Problem& problem = plan.problem;
  const Problem probe =
      probe_problem({plan.model, problem.dimension(), problem.batch, problem.clip > 0});
  // More than a block of threads where that is cheap.
  const std::uint64_t chains = std::clamp(8192U / problem.dimension(), 5U, 160U);
  if (const auto mismatch = find_mismatch(tested, reference, probe, chains)) {
    throw SystemError(fmt::format("{} disagrees with the CPU on the same chains: {}",
                                  tested.info().name, *mismatch),
                      "Use --device cpu, and report this with the output of `shoal selftest`");
  }
}

}  // namespace shoal
