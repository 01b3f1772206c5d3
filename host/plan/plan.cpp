#include "plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/digest.hpp"
#include "config/validation.hpp"
#include "cpu/memory.hpp"
#include "plan/density_plan.hpp"
#include "plan/external.hpp"
#include "plan/gradient_check.hpp"
#include "plan/model_plan.hpp"
#include "shoal/backend/memory.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

constexpr std::uint64_t kDefaultKept = 4096;
constexpr std::uint64_t kDefaultSampleBytes = std::uint64_t{64} << 20U;
constexpr std::uint64_t kMaxSampleBytes = std::uint64_t{4} << 30U;

// This many draws leave about 0.002 of slack in the risk, and less where the risk is small.
constexpr double kScoreDraws = 1e6;
constexpr double kKeptScoreDraws = kScoreDraws / 4;
// More are drawn where that costs no more than this share of the rows that training reads.
constexpr double kFreeScoreShare = 0.005;
// Fewer are drawn where they would cost more than both this share and this many multiply-adds, but
// never so few that their slack would matter beside the one that the number of rows leaves.
constexpr double kAffordableShare = 0.1;
constexpr double kAffordableWork = 2e9;
constexpr double kFewestDrawsPerRow = 25;

// A million, or a round number that makes about as much work as the demo has.
std::uint64_t default_chains(const Problem& problem, bool one_model) {
  constexpr double kWork = 3e11;
  constexpr double kMostToChooseFrom = 200;  // more would gain about what they cost in delta
  const double most = problem.external() == nullptr ? 1e6 : 1e3;  // since each call costs much
  const double fitting =
      std::clamp(kWork / problem.work_per_chain(), 10.0, one_model ? kMostToChooseFrom : most);
  const double unit = std::pow(10, std::floor(std::log10(fitting)));
  return static_cast<std::uint64_t>(std::floor(fitting / unit) * unit);
}

SyntheticSource synthetic_source(SyntheticLaw law, const Settings& settings) {
  constexpr std::uint64_t kDefaultFeatures = 10;
  const std::uint64_t features =
      settings.features.value_or(law == SyntheticLaw::kDoubleWell ? 1 : kDefaultFeatures);
  return {law, static_cast<std::uint32_t>(features), settings.seed};
}

RawTable draw_table(const SyntheticSource& source, const Settings& settings) {
  constexpr std::uint64_t kDefaultRows = 1000;
  const std::uint64_t rows = settings.preparation.rows.value_or(kDefaultRows);
  // As doubles and as floats, and each row's target as text.
  const double bytes = static_cast<double>(rows) * (12.0 * row_stride(source.features + 1) + 64);
  if (bytes > cpu::free_memory()) {
    throw InputError(fmt::format("{} synthetic rows of {} features need {}, and {} is free", rows,
                                 source.features, as_size(bytes), as_size(cpu::free_memory())),
                     "Lower --rows or --features");
  }
  return source.table(0, rows);
}

// A hold-out's model is the warm start. One chain starts on it and takes no step, so that it is
// measured and saved as any other model is.
Settings standing_still(Settings settings) {
  settings.warm.wanted = true;
  settings.step = {.lambda = 0, .init_std = 0, .algorithm = "sgd"};
  settings.chains = 1;
  settings.times = {0};
  settings.score_rows = kAllRows;
  settings.densities.wanted = false;
  return settings;
}

std::uint64_t chains_to_keep(std::uint64_t chains, const Settings& settings,
                             const Problem& problem) {
  const std::uint64_t bytes_each = sizeof(float) * problem.times() * problem.dimension;
  const std::uint64_t fitting =
      std::clamp<std::uint64_t>(kDefaultSampleBytes / bytes_each, 1, kDefaultKept);
  const std::uint64_t kept =
      settings.one_model ? chains : std::min(chains, settings.keep.value_or(fitting));
  if (kept <= kMaxSampleBytes / bytes_each) return kept;
  throw InputError(
      fmt::format(
          "keeping {} chains {} larger than {} GiB", kept,
          settings.one_model ? "to choose from would make their weights" : "would make samples.npy",
          kMaxSampleBytes >> 30U),
      fmt::format("Give --{} at most {}, or report fewer times",
                  settings.one_model ? "chains" : "keep", kMaxSampleBytes / bytes_each));
}

std::uint32_t score_rows_for(double draws, std::uint64_t chains, const Settings& settings,
                             const Problem& problem) {
  if (settings.score_rows) return static_cast<std::uint32_t>(*settings.score_rows);
  if (settings.one_model) return kAllRows;
  const auto count = static_cast<double>(chains);
  const double trained = problem.clock.mean_steps * problem.step_rows() / problem.times();
  const double affordable = std::max({kAffordableShare * trained,
                                      kAffordableWork / count / problem.times() / problem.dimension,
                                      kFewestDrawsPerRow * problem.split.certified / count});
  const double rows = std::max(std::min(draws / count, affordable), kFreeScoreShare * trained);
  return static_cast<std::uint32_t>(std::min<double>(std::ceil(rows), kMaxWordsPerStep));
}

}  // namespace

WarmStart resolve_warm_start(const Settings& settings, std::uint32_t prior_rows) {
  constexpr std::uint64_t kDefaultPasses = 30;
  constexpr std::uint64_t kFewestDefaultSteps = 1000;
  if (prior_rows == 0) {
    throw InputError(fmt::format("--{} has no prior rows to train on",
                                 settings.hold_out ? "hold-out" : "warm-start"),
                     "Raise --prior-fraction");
  }
  const std::uint64_t batch = settings.warm.batch.value_or(kDefaultBatch);
  const std::uint64_t passes_steps =
      kDefaultPasses * prior_rows / (batch == kAllRows ? prior_rows : batch);
  // The step of a Gibbs sampler, or of Adam, is not on the scale of the loss.
  const bool descends = !algorithm_named(settings.step.algorithm).samples_gibbs() &&
                        settings.step.optimizer != Optimizer::kAdam;
  const Optimizer optimizer = settings.warm.optimizer.value_or(Optimizer::kPlain);
  double eta = descends ? settings.step.eta.value_or(kDefaultEta) : kDefaultEta;
  eta = settings.warm.eta.value_or(optimizer == Optimizer::kAdam ? kDefaultAdamEta : eta);
  const double lambda = settings.warm.lambda.value_or(0);
  if (lambda * eta >= 1) {
    throw InputError("the warm start's weight decay overshoots zero",
                     "Lower --warm-lambda or --warm-eta until their product is below 1");
  }
  return {.eta = eta,
          .batch = batch,
          .steps = settings.warm.steps.value_or(
              std::clamp(passes_steps, kFewestDefaultSteps, static_cast<std::uint64_t>(kMaxTime))),
          .optimizer = optimizer,
          .lambda = lambda,
          .chains = settings.warm.chains.value_or(1)};
}

std::string digest_of_prior_rows(const Dataset& data) {
  constexpr std::size_t kDigits = 12;
  const auto& targets = data.matrix->targets;
  // Unlike the targets themselves, this outlasts another scaling, model or processor.
  std::string rises;
  for (std::size_t row = 1; row < data.split.prior; ++row) {
    rises += targets[row] > targets[row - 1] ? '+' : '-';
  }
  const std::vector rows(data.order.begin(), data.order.begin() + data.split.prior);
  return "rows-" + digest_of(rows, rises).substr(0, kDigits);
}

double typical_row_length(const Plan& plan) {
  const Matrix& matrix = *plan.data.matrix;  // the problem's may begin with copies of other rows
  const std::size_t rows = plan.data.split.prior;
  double squares = 0;
  for (std::size_t row = 0; row < rows; ++row) squares += matrix.squared_length(row);
  return std::sqrt(squares > 0 ? squares / static_cast<double>(rows) : matrix.width);
}

Settings resolved_settings(const Plan& plan) {
  Settings settings = plan.settings;
  settings.synthetic = synthetic_law(settings);
  if (plan.source) settings.features = plan.source->features;
  settings.columns.target = plan.data.columns.target.value_or(TableColumn{}).name;
  Preparation& preparation = settings.preparation;
  preparation.label_noise = preparation.label_noise.value_or(0);
  preparation.test_fraction =
      preparation.test_fraction.value_or(settings.test.data ? 0 : kDefaultTestFraction);

  settings.model = plan.model().name;
  if (plan.model().hidden_layers) {
    settings.hidden = hidden_widths(settings);
    settings.activation = plan.problem.model.activation;
  }
  if (plan.model().has_capped_risk() && !settings.tolerance)
    settings.loss_cap = settings.loss_cap.value_or(kDefaultLossCap);

  const Step& step = plan.step();
  settings.step = {step.eta,
                   step.sigma,
                   step.beta,
                   step.lambda,
                   step.prior_std,
                   step.init_std,
                   settings.step.algorithm,
                   step.noise(),
                   step.prior,
                   settings.step.box,
                   step_settings(settings).anneal,
                   step.is_kinetic() ? step.friction : kNoValue,
                   settings.step.pace,
                   step.optimizer,
                   step.optimizer == Optimizer::kPlain ? kNoValue : step.momentum,
                   settings.step.endpoint_noise};
  settings.batch = plan.problem.batch;
  settings.constants.wasserstein = wasserstein_constants(plan.settings);
  if (const auto& warm = plan.warm) {
    settings.warm = {true,         warm->eta,   warm->batch, warm->steps, warm->optimizer,
                     warm->lambda, warm->chains};
  }

  settings.chains = plan.chains;
  settings.times = plan.times;
  settings.keep = plan.saved_chains();
  settings.score_rows = rows_to_score(plan.problem.score_rows, plan.data.split.certified);
  const std::vector<Axis>& axes = plan.densities.axes;
  settings.densities = {settings.densities.wanted, axes};
  for (const auto [first, second] : plan.densities.pairs) {
    settings.densities.pairs.push_back({axes[first], axes[second]});
  }
  return settings;
}

InputRows read_rows(const Settings& settings) {
  validate(settings);  // before a long read
  const auto law = synthetic_law(settings);
  if (!law) return {read_training_table(settings.training, settings.test, settings.columns)};
  const SyntheticSource source = synthetic_source(*law, settings);
  return {draw_table(source, settings), source};
}

Plan make_plan(const Settings& settings) { return make_plan(settings, read_rows(settings)); }

Plan make_plan(const Settings& settings, const InputRows& rows) {
  Plan plan = make_plan(settings, rows.table);
  plan.source = rows.source;
  if (const ExternalModel* external = plan.problem.external()) {
    require_certifiable(plan);
    if (external->description().has_given_values) {
      plan.data.scope += fmt::format(" It holds only {}.", kIfGivenValuesSawNoRow);
    }
    return plan;
  }
  // Only a finding: the bounds hold for any gradient, a surrogate's too.
  if (const auto fault = plan.model().is_custom() ? check_gradient(plan).fault : std::nullopt) {
    plan.findings.push_back({"own_model", fmt::format("The model fails its check: {}.", *fault)});
  }
  return plan;
}

Plan make_plan(const Settings& given, const RawTable& table) {
  validate(given);
  Settings settings = given.hold_out ? standing_still(given) : given;
  // So that the file of a hold-out also runs with chains.
  if (!settings.hold_out && !settings.one_model) settings.model_card = false;
  Plan plan{.settings = settings, .times = reported_times(settings)};

  const ModelDescriptor& model = choose_model(table, settings, plan.findings);
  if (table.is_idx && settings.preparation.standardize && settings.preparation.filters.empty()) {
    plan.findings.push_back(
        {"scale",
         "Standardizing magnifies the pixels that are nearly always blank. Images usually want "
         "--scale 255 --center."});
  }
  Preparation preparation = settings.preparation;
  preparation.plain_inputs = settings.columns.plain_inputs;
  plan.data =
      prepare_dataset(table, targets_for(model, table, settings), preparation, settings.seed,
                      static_cast<unsigned>(settings.device.threads.value_or(0)));
  plan.findings.insert(plan.findings.end(), plan.data.findings.begin(), plan.data.findings.end());
  if (settings.chosen_on && settings.chosen_on != digest_of_prior_rows(plan.data)) {
    throw InputError(
        "certify chose these settings on other prior rows, so this run may certify rows that "
        "shaped the choice, and its certificate could be too low",
        "Run certify with the new seed, split or table. If that search saw none of this table's "
        "rows, delete chosen-on from the configuration");
  }
  plan.problem = {.matrix = plan.data.matrix,
                  .split = plan.data.split,
                  .strata = plan.data.strata(),
                  .clock = make_clock(settings.clock, plan.times),
                  .seed = settings.seed,
                  .batch = static_cast<std::uint32_t>(batch_rows(settings)),
                  .clip = static_cast<float>(settings.clip.value_or(0)),
                  .loss_bound = static_cast<float>(settings.loss_bound.value_or(0)),
                  .engine = settings.device.engine,
                  .tensor_cores = settings.device.tensor_cores};
  set_model(plan.problem, model, settings, plan.data);
  set_algorithm(plan.problem, settings, plan.data.draws.certified);
  if (settings.one_model && !plan.step().has_ledger()) {
    throw InputError(fmt::format("--one-model chooses by the certificate, and {} has none",
                                 plan.step().algorithm->title),
                     "Give --endpoint-noise, or use an algorithm with noise");
  }
  if (settings.warm.wanted) plan.warm = resolve_warm_start(settings, plan.data.split.prior);
  plan.chains =
      settings.chains ? *settings.chains : default_chains(plan.problem, settings.one_model);
  plan.densities = plan_densities(plan);
  plan.kept_chains = chains_to_keep(plan.chains, settings, plan.problem);
  plan.problem.score_rows = score_rows_for(kScoreDraws, plan.chains, settings, plan.problem);
  // The certificate counts problem.score_rows for every chain, so none may have fewer.
  plan.kept_score_rows =
      std::max(plan.problem.score_rows,
               score_rows_for(kKeptScoreDraws, std::max<std::uint64_t>(plan.kept_chains, 1),
                              settings, plan.problem));
  // The evidence needs the exact loss, which costs little beside steps that read all rows.
  if (plan.step().is_kinetic() && plan.problem.batch == kAllRows && !settings.score_rows) {
    plan.kept_score_rows = kAllRows;
  }
  return plan;
}

}  // namespace shoal
