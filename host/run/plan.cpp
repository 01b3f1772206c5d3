#include "run/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "data/example.hpp"
#include "data/targets.hpp"
#include "data/text.hpp"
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

// Three different numbers make a regression, so that a stray word among them is reported as one.
ModelKind guess_model(const RawTable& table, const Settings& settings,
                      std::vector<std::string>& warnings) {
  if (!settings.positive.empty()) return ModelKind::kLogistic;
  const auto labels = distinct_labels(table);
  const auto numbers = std::ranges::count_if(
      labels, [](const std::string& label) { return parse_number(label).has_value(); });
  if (numbers <= 2) return ModelKind::kLogistic;
  constexpr std::size_t kMostClasses = 20;
  if (labels.size() <= kMostClasses && 2 * labels.size() <= table.rows()) {
    warnings.push_back(fmt::format(
        "the target is taken for a quantity, but has only the values {}. If they are classes, set "
        "some against the rest with --positive; if not, say --model linear.",
        quoted_list(labels)));
  }
  return ModelKind::kLinear;
}

AnyModel make_model(ModelKind kind, const Settings& settings) {
  if (kind == ModelKind::kLinear) {
    return Linear{{static_cast<float>(settings.loss_cap.value_or(kDefaultLossCap))}};
  }
  if (settings.loss_cap) {
    throw InputError(
        "--loss-cap does not apply to the logistic model, whose risk is its error rate",
        "Leave it out, or use --model linear");
  }
  return Logistic{};
}

std::uint64_t chains_to_keep(const Settings& settings, const Problem& problem) {
  const std::uint64_t bytes_each = sizeof(float) * problem.times() * problem.dimension();
  const std::uint64_t fitting =
      std::clamp<std::uint64_t>(kDefaultSampleBytes / bytes_each, 1, kDefaultKept);
  const std::uint64_t kept = std::min(settings.chains, settings.keep.value_or(fitting));
  if (kept > kMaxSampleBytes / bytes_each) {
    throw InputError(
        fmt::format("keeping {} chains would make samples.npy larger than {} GiB", kept,
                    kMaxSampleBytes >> 30U),
        fmt::format("Give --keep at most {}, or report fewer times", kMaxSampleBytes / bytes_each));
  }
  return kept;
}

std::uint32_t score_rows_for(double draws, std::uint64_t chains, const Settings& settings,
                             const Problem& problem) {
  if (settings.score_rows) return static_cast<std::uint32_t>(*settings.score_rows);
  const double wanted = draws / static_cast<double>(chains);
  const double free =
      kFreeScoreShare * problem.clock.mean_steps * problem.batch_rows() / problem.times();
  return static_cast<std::uint32_t>(
      std::min<double>(std::ceil(std::max(wanted, free)), kMaxWordsPerStep));
}

}  // namespace

Plan make_plan(const Settings& settings) {
  validate(settings);  // before a long read
  const RawTable table =
      settings.data ? parse_csv_table(read_file(*settings.data, "data file"), *settings.data,
                                      settings.columns)
                    : parse_csv_table(example_csv(), std::string(kExampleName), settings.columns);
  return make_plan(settings, table);
}

Plan make_plan(const Settings& settings, const RawTable& table) {
  validate(settings);
  Plan plan{
      .settings = settings, .step = resolve_step(settings.step), .times = reported_times(settings)};
  plan.model = settings.model ? *settings.model : guess_model(table, settings, plan.warnings);
  const Targets targets = plan.model == ModelKind::kLinear
                              ? numeric_targets(table)
                              : binary_targets(table, settings.positive);
  plan.data = prepare_dataset(table, targets, settings.preparation, settings.seed);
  plan.problem = {.matrix = plan.data.matrix,
                  .split = plan.data.split,
                  .model = make_model(plan.model, settings),
                  .algorithm = make_sgld(plan.step, plan.data.matrix->width),
                  .clock = make_clock(settings.clock, plan.times),
                  .seed = settings.seed,
                  .batch = static_cast<std::uint32_t>(settings.batch),
                  .clip = static_cast<float>(settings.clip.value_or(0))};
  plan.kept_chains = chains_to_keep(settings, plan.problem);
  plan.problem.score_rows = score_rows_for(kScoreDraws, settings.chains, settings, plan.problem);
  // The certificate counts problem.score_rows for every chain, so none may have fewer.
  plan.kept_score_rows =
      std::max(plan.problem.score_rows,
               score_rows_for(kKeptScoreDraws, std::max<std::uint64_t>(plan.kept_chains, 1),
                              settings, plan.problem));
  return plan;
}

}  // namespace shoal
