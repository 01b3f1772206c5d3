#include "run/agreement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "bounds/gaussian_kl.hpp"
#include "data/synthetic.hpp"
#include "run/model_plan.hpp"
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

Outcome run_chains(const Backend& backend, const Problem& problem, std::uint64_t chains,
                   std::uint64_t attempt) {
  const std::size_t time_stride = chains * problem.dimension;
  Outcome outcome{.samples = std::vector<float>(problem.times() * time_stride)};
  // The range crosses 2^32, so that both words of the chain's number matter.
  const std::uint64_t first = kFirstPilotChain + ((attempt + 1) << 32U) - chains / 2;
  outcome.tally = simulate(backend, problem, {first, chains, outcome.samples.data(), time_stride});
  return outcome;
}

std::optional<std::string> weights_mismatch(const std::vector<float>& tested,
                                            const std::vector<float>& reference) {
  double squares = 0;
  for (const double weight : reference) squares += std::isfinite(weight) ? weight * weight : 0;
  const double allowed = kTolerance * std::sqrt(squares / static_cast<double>(reference.size()));
  for (std::size_t i = 0; i < reference.size(); ++i) {
    if (std::abs(tested[i] - reference[i]) <= allowed) continue;
    if (!std::isfinite(tested[i]) && !std::isfinite(reference[i])) continue;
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
  for (std::size_t q = 0; q < kQuantities && reference.diverged == 0; ++q) {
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

RawTable probe_table(const KernelChoice& choice) {
  const bool classes = choice.model == ModelKind::kSoftmax || choice.model == ModelKind::kMlp;
  const auto kind = choice.model == ModelKind::kLogistic ? TargetKind::kSign : TargetKind::kNumber;
  RawTable table = gaussian_table(std::max(45U, classes ? 2 * choice.classes : 0),
                                  choice.width - (choice.bias ? 1 : 0),
                                  classes ? TargetKind::kClass : kind, 1, choice.classes);
  for (std::size_t row = 0; row < table.rows() && choice.own != nullptr; ++row) {
    const Matrix& real = *choice.own->problem.matrix;
    const std::size_t from = row % real.targets.size();
    const std::size_t features = table.columns.features.size();
    std::copy_n(&real.features[from * row_stride(real.width)], features,
                table.features.data() + row * features);
    table.targets[row] = fmt::format("{}", real.targets[from]);
  }
  return table;
}

}  // namespace

Problem probe_problem(const KernelChoice& choice) {
  const bool mlp = choice.model == ModelKind::kMlp;
  // Deep networks stay tame if no layer amplifies its inputs.
  double spread =
      choice.hidden.empty() || choice.centred ? 1 : 1 / std::sqrt(std::ranges::max(choice.hidden));
  if (choice.own != nullptr) spread = choice.own->step.prior_std;
  // The prior rows are few enough to be scored in full, and the other two parts are sampled.
  Settings settings{
      .preparation = {.prior_fraction = 0.2,
                      .test_fraction = 0.3,
                      .standardize = false,
                      .divisor = choice.own != nullptr ? 1 : std::sqrt(choice.width) * spread,
                      .bias = choice.bias},
      .model = choice.model,
      .hidden = choice.hidden,
      .prior_by_fan_in = mlp && choice.centred,
      .own = choice.own != nullptr ? choice.own->settings.own : nullptr,
      .step = {.eta = 0.5 * spread * spread,
               .sigma = 0.3 * spread,
               .prior_std = spread,
               .init_std = 0.8 * spread},
      .batch = std::min(choice.batch, mlp ? 35U : 11U),  // past a tile, or a group
      .ledger_batches = std::min(choice.ledger_batches, 5U),
      .times = {0, 0.5, 4},
      .score_rows = kProbeScoreRows};
  if (mlp) settings.activation = choice.activation;
  if (choice.clips || choice.own != nullptr) settings.clip = 0.25;
  Plan plan = make_plan(settings, probe_table(choice));
  Problem& problem = plan.problem;
  problem.schedule = {
      .entries = {nelson_weights(plan.step.gamma, 1), nelson_weights(plan.step.gamma, 3)},
      .shift = 1};
  if (auto* mixture = std::get_if<MixtureSgld>(&problem.algorithm)) {
    mixture->estimates_from_four = mixture->batches >= MixtureSgld::kBatchesForEstimates;
  }
  if (choice.centred) {
    std::vector<float> centre(problem.dimension);
    for (std::size_t i = 0; i < centre.size(); ++i)
      centre[i] = static_cast<float>(spread * std::sin(i) / 2);
    problem.frame = centred_frame(problem, centre);
  }
  return problem;
}

std::optional<std::string> find_mismatch(const Backend& tested, const Backend& reference,
                                         const Problem& problem, std::uint64_t chains,
                                         std::uint64_t attempt) {
  const Outcome got = run_chains(tested, problem, chains, attempt);
  const Outcome wanted = run_chains(reference, problem, chains, attempt);
  for (std::size_t time = 0; time < problem.times(); ++time) {
    if (auto mismatch = tally_mismatch(got.tally[time], wanted.tally[time])) return mismatch;
  }
  return weights_mismatch(got.samples, wanted.samples);
}

void require_agreement(const Backend& tested, const Backend& reference, const Plan& plan) {
  const Problem& problem = plan.problem;
  // Networks take tanh here: one rounding at ReLU's kink would change a whole gradient.
  KernelChoice choice{.model = plan.model,
                      .width = problem.matrix->width,
                      .batch = problem.batch,
                      .clips = problem.clip > 0,
                      .ledger_batches = static_cast<std::uint32_t>(plan.settings.ledger_batches),
                      .centred = plan.warm || plan.settings.prior_by_fan_in,
                      .classes = static_cast<std::uint32_t>(plan.data.classes.size()),
                      .bias = plan.settings.preparation.bias};
  if (plan.model == ModelKind::kMlp) choice.hidden = hidden_widths(plan.settings);
  if (plan.model == ModelKind::kOwn) choice.own = &plan;
  const Problem probe = probe_problem(choice);
  // More than a block of threads where that is cheap.
  const std::uint64_t chains = std::clamp(8192U / problem.dimension, 5U, 160U);
  auto mismatch = find_mismatch(tested, reference, probe, chains);
  // A user's loss may have kinks of its own, which other chains are unlikely to meet as well.
  if (mismatch && choice.own != nullptr)
    mismatch = find_mismatch(tested, reference, probe, chains, 1);
  if (mismatch) {
    throw SystemError(fmt::format("{} disagrees with the CPU on the same chains: {}",
                                  tested.info().name, *mismatch),
                      "Use --device cpu, and report this with the output of `shoal selftest`");
  }
}

}  // namespace shoal
