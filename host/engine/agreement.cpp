#include "engine/agreement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "bounds/gaussian_kl.hpp"
#include "data/synthetic.hpp"
#include "engine/pilot.hpp"
#include "engine/simulate.hpp"
#include "plan/model_plan.hpp"
#include "shoal/errors.hpp"
#include "stats/estimate.hpp"

namespace shoal {
namespace {

// Relative to a value's typical size. Rounding, and a GPU's fast sines, stay under a tenth of it.
constexpr double kTolerance = 1e-3;
// TF32 has 13 bits fewer. The same code is checked in float32 too.
constexpr double kToleranceOfTensorCores = 0.05;
// Metropolis's ledger is a difference of losses, so its error does not shrink with it.
constexpr double kLeastTypicalSize = 0.02;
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
                                            const std::vector<float>& reference, double tolerance) {
  double squares = 0;
  for (const double weight : reference) squares += std::isfinite(weight) ? weight * weight : 0;
  const double allowed = tolerance * std::sqrt(squares / static_cast<double>(reference.size()));
  for (std::size_t i = 0; i < reference.size(); ++i) {
    if (std::abs(tested[i] - reference[i]) <= allowed) continue;
    if (!std::isfinite(tested[i]) && !std::isfinite(reference[i])) continue;
    return fmt::format("a weight is {} against {}", tested[i], reference[i]);
  }
  return std::nullopt;
}

std::optional<std::string> tally_mismatch(const TimeTally& tested, const TimeTally& reference,
                                          double tolerance) {
  if (tested.chains != reference.chains || tested.steps != reference.steps ||
      tested.unmoved != reference.unmoved || tested.diverged != reference.diverged) {
    return fmt::format("{} chains took {} steps and {} diverged, against {}, {} and {}",
                       tested.chains, tested.steps, tested.diverged, reference.chains,
                       reference.steps, reference.diverged);
  }
  for (std::size_t q = 0; q < kQuantities && reference.diverged == 0; ++q) {
    const auto quantity = static_cast<Quantity>(q);
    const bool is_risk = quantity == Quantity::kTrainRisk || quantity == Quantity::kTestRisk ||
                         quantity == Quantity::kGap;
    const auto chains = static_cast<double>(reference.chains);
    const double squares =
        std::max(reference.sum_of_squares[q], chains * std::pow(kLeastTypicalSize, 2));
    // Rounding can carry one row across the decision boundary.
    const double one_row = is_risk ? 1.0 / kProbeScoreRows : 0;
    const double allowed = one_row + tolerance * std::sqrt(squares * chains);
    const double squares_allowed = 2 * (one_row + tolerance * squares);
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

// Against the chains' own states, so that only the tallying differs.
std::optional<std::string> densities_mismatch(const DensityGrid& grid, const Outcome& got) {
  constexpr double kMovedCounts = 16;  // rounding can carry a few chains over an edge
  const DensityTally wanted = tally_of_states(grid, got.samples);
  const DensityTally& tested = got.tally.densities;
  double moved = 0;
  double surplus = 0;
  for (std::size_t cell = 0; cell < wanted.counts.size(); ++cell) {
    const double difference =
        static_cast<double>(tested.counts.at(cell)) - static_cast<double>(wanted.counts[cell]);
    moved += std::abs(difference);
    surplus += difference;
  }
  if (moved > kMovedCounts || surplus != 0)
    return fmt::format("the histograms differ by {} counts", moved);
  double largest = 0;
  for (const double sum : wanted.sums) largest = std::fmax(largest, std::abs(sum));
  for (std::size_t i = 0; i < wanted.sums.size() && got.tally.back().diverged == 0; ++i) {
    if (std::abs(tested.sums.at(i) - wanted.sums[i]) <= kTolerance / 10 * largest) continue;
    return fmt::format("a sum for the moments is {} against {}", tested.sums[i], wanted.sums[i]);
  }
  return std::nullopt;
}

const ModelDescriptor& model_of(const KernelChoice& choice) {
  return choice.custom != nullptr ? choice.custom->model() : model_named(choice.model);
}

RawTable probe_table(const KernelChoice& choice) {
  const bool classes = model_of(choice).answer == Answer::kClass;
  const auto kind =
      model_of(choice).answer == Answer::kSign ? TargetKind::kSign : TargetKind::kNumber;
  RawTable table = gaussian_table(std::max(choice.rows, classes ? 2 * choice.classes : 0),
                                  choice.width - (choice.bias ? 1 : 0),
                                  classes ? TargetKind::kClass : kind, 1, choice.classes);
  for (std::size_t row = 0; row < table.rows() && choice.custom != nullptr; ++row) {
    const Matrix& real = *choice.custom->problem.matrix;
    const std::size_t from = row % real.targets.size();
    const std::size_t features = table.columns.features.size();
    std::copy_n(&real.features[from * row_stride(real.width)], features,
                table.features.data() + row * features);
    table.targets[row] = fmt::format("{}", real.targets[from]);
  }
  for (std::size_t i = 0; i < table.features.size() && choice.sparse; ++i) {
    if (std::abs(table.features[i]) < 1) table.features[i] = 0;
  }
  // Single rows, which are enough to be sampled, and then groups of two sizes.
  for (std::uint32_t row = 0, group = 0; row < table.rows() && choice.grouped; ++row) {
    table.groups.push_back(group);
    if (row < 2 * table.rows() / 3 || row % 5 == 1 || row % 5 == 4) ++group;
  }
  return table;
}

StepSettings probe_step(const KernelChoice& choice, double spread) {
  StepSettings step{.eta = 0.5 * spread * spread,
                    .algorithm = choice.algorithm,
                    .noise = choice.noise,
                    .optimizer = choice.optimizer};
  if (choice.endpoint_noise) step.endpoint_noise = 0.5 * spread;
  if (choice.optimizer == Optimizer::kAdam) step.eta = 0.05 * spread;
  if (algorithm_named(choice.algorithm).kind == StepKind::kKinetic) step.eta = 0.4;
  if (algorithm_named(choice.algorithm).samples_gibbs()) {
    step.beta = 4;
    step.anneal = 3;
  } else {
    step.sigma = 0.3 * spread;
  }
  if (choice.boxed) {
    step.box = spread;
  } else {
    step.prior_std = spread;
    step.init_std = 0.8 * spread;
  }
  return step;
}

// Sizes at which some proposals pass and some do not. MALA's must also stay inside the box.
ScheduleTable<float> probe_step_sizes(const KernelChoice& choice, double spread, double dimension) {
  if (algorithm_named(choice.algorithm).kind == StepKind::kKinetic) {
    return {.entries = {0.4F, 0.2F}, .shift = 1};
  }
  const bool langevin = algorithm_named(choice.algorithm).uses_gradient;
  double share = 0.5 / (langevin ? std::cbrt(dimension) : dimension);
  if (choice.boxed && langevin) share = std::pow(dimension, -2) / 4;
  const auto size = static_cast<float>(share * spread * spread);
  return {.entries = {size, size / 2}, .shift = 1};
}

KernelChoice with_algorithm(KernelChoice choice, const AlgorithmDescriptor& algorithm, bool boxed,
                            bool limited) {
  choice.algorithm = algorithm.name;
  choice.noise = algorithm.noise;
  choice.boxed = boxed;
  choice.bounded = choice.clips = limited;
  choice.batch = algorithm.rows == RowsRead::kAll ? kAllRows : 3;
  if (algorithm.kind != StepKind::kOptimized) return choice;
  choice.optimizer = boxed ? Optimizer::kAdam : Optimizer::kMomentum;
  choice.ledger_batches = algorithm.noise && !boxed ? 2 : 1;
  choice.endpoint_noise = !algorithm.noise;
  return choice;
}

// Among many weights some gradient is within rounding of zero, and Adam would divide by it. The
// two optimizers share their kernels.
Optimizer probed_optimizer(const Problem& problem) {
  constexpr std::uint32_t kMostForAdam = 1000;
  const bool fragile =
      problem.step.optimizer == Optimizer::kAdam && problem.dimension > kMostForAdam;
  return fragile ? Optimizer::kMomentum : problem.step.optimizer;
}

}  // namespace

std::vector<KernelChoice> with_other_algorithms(const KernelChoice& choice) {
  std::vector<KernelChoice> choices;
  for (const AlgorithmDescriptor& algorithm : Algorithms::kDescriptors) {
    for (const bool boxed : {true, false}) {
      const bool is_default = &algorithm == &algorithm_named(KernelChoice{}.algorithm);
      if (algorithm.several_batches || (boxed ? !algorithm.takes_box : is_default)) continue;
      const bool limited = choices.size() % 2 == 1;
      choices.push_back(with_algorithm(choice, algorithm, boxed, limited));
      if (algorithm.kind != StepKind::kKinetic) continue;
      choices.push_back(with_algorithm(choice, algorithm, boxed, !limited));
      choices.back().batch = kAllRows;
    }
  }
  return choices;
}

Matrix as_sparse(const Matrix& dense) {
  Matrix sparse{.targets = dense.targets, .width = dense.width, .starts = {0}, .usual_values = 1};
  for (std::size_t row = 0; row < dense.targets.size(); ++row) {
    dense.for_each_value(row, [&](std::uint32_t index, float value) {
      if (value != 0) sparse.values.push_back({index, value});
    });
    sparse.starts.push_back(static_cast<std::uint32_t>(sparse.values.size()));
  }
  return sparse;
}

Problem probe_problem(const KernelChoice& choice) {
  const AlgorithmDescriptor& algorithm = algorithm_named(choice.algorithm);
  const bool mlp = model_of(choice).hidden_layers;
  // Deep networks stay tame if no layer amplifies its inputs.
  double spread =
      choice.hidden.empty() || choice.centred ? 1 : 1 / std::sqrt(std::ranges::max(choice.hidden));
  // A loss with several wells is tame only near them.
  if (model_of(choice).family == Family::kScore && !model_of(choice).convex) spread = 0.5;
  if (choice.custom != nullptr) spread = typical_weight(choice.custom->step());
  // The prior rows are few enough to be scored in full, and the other two parts are sampled.
  Settings settings{.preparation = {.prior_fraction = 0.2,
                                    .test_fraction = 0.3,
                                    .standardize = false,
                                    .divisor = choice.custom != nullptr
                                                   ? 1
                                                   : std::sqrt(choice.width) * (mlp ? spread : 1),
                                    .bias = choice.bias},
                    .model = std::string(model_of(choice).name),
                    .hidden = choice.hidden,
                    .prior_by_fan_in = mlp && choice.centred,
                    .custom = choice.custom != nullptr ? choice.custom->settings.custom : nullptr,
                    .step = probe_step(choice, spread),
                    .batch = std::min(choice.batch, mlp ? 35U : 11U),  // past a tile, or a group
                    .ledger_batches = std::min(choice.ledger_batches, 5U),
                    .chains = 160,
                    .times = {0, 0.5, 4},
                    .score_rows = kProbeScoreRows};
  if (mlp) settings.activation = choice.activation;
  if ((choice.clips || choice.custom != nullptr) && algorithm.uses_gradient) settings.clip = 0.25;
  if (choice.bounded) settings.loss_bound = 2;
  if (algorithm.ledger == LedgerKind::kExpansion && choice.optimizer == Optimizer::kPlain &&
      !choice.endpoint_noise)
    settings.constants.sgd = {2, 1};
  Plan plan = make_plan(settings, probe_table(choice));
  Problem& problem = plan.problem;
  if (choice.sparse) problem.matrix = std::make_shared<const Matrix>(as_sparse(*problem.matrix));
  problem.engine = choice.engine;
  problem.tensor_cores = choice.tensor_cores;
  problem.schedule = {
      .entries = {nelson_weights(plan.step().gamma, 1), nelson_weights(plan.step().gamma, 3)},
      .shift = 1};
  problem.step_sizes = probe_step_sizes(choice, spread, problem.dimension);
  problem.step.estimates_from_four = problem.step.batches >= kBatchesForEstimates;
  if (choice.centred) {
    std::vector<float> centre(problem.dimension);
    for (std::size_t i = 0; i < centre.size(); ++i)
      centre[i] = static_cast<float>(spread * std::sin(i) / 2);
    problem.reparameterization = centred_on(problem, centre);
  }
  // Any bins serve, so made-up states stand in for a pilot.
  std::vector<float> states(std::size_t{2} * problem.times() * problem.dimension);
  for (std::size_t i = 0; i < states.size(); ++i)
    states[i] = static_cast<float>(spread * std::cos(i));
  problem.densities =
      std::make_shared<DensityTable>(fitted_to_states(plan.densities, states, plan.step()));
  return problem;
}

std::optional<std::string> find_mismatch(const Backend& tested, const Backend& reference,
                                         const Problem& problem, std::uint64_t chains,
                                         std::uint64_t attempt) {
  const Outcome got = run_chains(tested, problem, chains, attempt);
  const Outcome wanted = run_chains(reference, problem, chains, attempt);
  const bool rounds = problem.tensor_cores && problem.engine == EngineChoice::kLockStep;
  const double tolerance = rounds ? kToleranceOfTensorCores : kTolerance;
  for (std::size_t time = 0; time < problem.times(); ++time) {
    if (auto mismatch = tally_mismatch(got.tally[time], wanted.tally[time], tolerance)) {
      return mismatch;
    }
  }
  if (auto mismatch = weights_mismatch(got.samples, wanted.samples, tolerance)) return mismatch;
  return densities_mismatch(problem.densities->host_view(), got);
}

std::optional<std::string> find_lasting_mismatch(const Backend& tested, const Backend& reference,
                                                 const Problem& problem, std::uint64_t chains) {
  const bool jumps = problem.family() == Family::kPerExample || problem.step.is_metropolis() ||
                     problem.step.optimizer == Optimizer::kAdam;
  auto mismatch = find_mismatch(tested, reference, problem, chains);
  for (std::uint64_t attempt = 1; mismatch && jumps && attempt < 3; ++attempt) {
    mismatch = find_mismatch(tested, reference, problem, chains, attempt);
  }
  return mismatch;
}

void require_agreement(const Backend& tested, const Backend& reference, const Plan& plan) {
  const Problem& problem = plan.problem;
  // Networks take tanh here: one rounding at ReLU's kink would change a whole gradient.
  KernelChoice choice{.model = std::string(plan.model().name),
                      .width = problem.matrix->width,
                      .batch = problem.batch,
                      .clips = problem.clip > 0,
                      .ledger_batches = static_cast<std::uint32_t>(plan.settings.ledger_batches),
                      .centred = plan.warm || plan.settings.prior_by_fan_in,
                      .classes = static_cast<std::uint32_t>(plan.data.classes.size()),
                      .bias = plan.settings.preparation.bias,
                      .algorithm = plan.settings.step.algorithm,
                      .noise = plan.step().noise(),
                      .boxed = plan.step().box > 0,
                      .bounded = problem.loss_bound > 0,
                      .grouped = !problem.strata.empty(),
                      .optimizer = probed_optimizer(problem),
                      .endpoint_noise = plan.step().endpoint_noise > 0};
  if (plan.model().hidden_layers) choice.hidden = hidden_widths(plan.settings);
  if (problem.external() != nullptr) {  // whose own arithmetic is not shoal's to check
    choice.model = "logistic";
    choice.width = 33;
  } else if (plan.model().is_custom()) {
    choice.custom = &plan;
  }
  constexpr std::uint32_t kWidestSparseProbe = 1000;  // which is made dense first
  choice.sparse = problem.matrix->is_sparse();
  if (choice.sparse) choice.width = std::min(choice.width, kWidestSparseProbe);
  const auto require = [&](std::uint64_t chains) {
    const auto mismatch = find_lasting_mismatch(tested, reference, probe_problem(choice), chains);
    if (!mismatch) return;
    throw SystemError(fmt::format("{} disagrees with the CPU on the same chains: {}",
                                  tested.info().name, *mismatch),
                      "Use --device cpu, and report this with the output of `shoal selftest`");
  };
  // More than a block of threads where that is cheap.
  require(std::clamp(8192U / problem.dimension, 5U, 160U));
  Problem longest = problem;
  longest.score_rows = kAllRows;
  if (!tested.uses_lock_step(longest, 1)) return;  // as a pilot or a kept chain may run
  constexpr std::uint32_t kRowsForParts = 2000;
  choice.engine = EngineChoice::kLockStep;
  choice.rows =
      std::clamp(static_cast<std::uint32_t>(problem.step_rows()), choice.rows, kRowsForParts);
  require(2);
  choice.tensor_cores = problem.tensor_cores && plan.model().hidden_layers;
  // Adam's first step would turn a rounded sign into a whole step.
  if (choice.optimizer == Optimizer::kAdam) choice.optimizer = Optimizer::kMomentum;
  if (choice.tensor_cores) require(2);
}

}  // namespace shoal
