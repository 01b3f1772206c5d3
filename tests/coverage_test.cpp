// Over many data sets from a known law, the true risk may pass a certificate, at any reported time,
// no more often than delta allows.
#include <numbers>

#include "bounds/certificate.hpp"
#include "data/synthetic.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

constexpr int kDataSets = 300;
constexpr std::uint64_t kChainsEach = 32;
constexpr double kDelta = 0.05;
// The count is at most binomial, and this is three of its deviations above its mean.
const double kMostFailures = kDataSets * kDelta + 3 * std::sqrt(kDataSets * kDelta * (1 - kDelta));

Settings logistic_settings(const StepSettings& step, std::uint64_t batch, std::uint64_t seed) {
  return {.preparation = kAsItStands,
          .model = ModelKind::kLogistic,
          .step = step,
          .batch = batch,
          .chains = kChainsEach,
          .times = {1, 3, 10, 30},
          .delta = kDelta,
          .seed = seed,
          .densities = {.wanted = false}};
}

// Labels that are independent of the features give every model a true risk of one half.
TEST(Coverage, HoldsWhereChainsMemorizeRandomLabelsButNotWithALedgerOfZero) {
  int failures = 0;
  int failures_without_ledger = 0;
  for (std::uint64_t seed = 0; seed < kDataSets; ++seed) {
    RawTable table = gaussian_table(100, 200, TargetKind::kSign, seed);
    table.targets = gaussian_table(100, 1, TargetKind::kSign, seed + kDataSets).targets;
    const Result result = run_on_cpu(make_plan(
        logistic_settings({.eta = 0.5, .beta = 1000, .prior_std = 0.1}, kAllRows, seed), table));
    failures += static_cast<int>(result.curves["certificate"][result.best].mean < 0.5);
    const Evidence zeroed{.certified_rows = 100,
                          .chains = kChainsEach,
                          .mean_risk = result.curves["train_risk"].back().mean,
                          .ledger_weight = result.ledger_weight};
    failures_without_ledger += static_cast<int>(certificate(zeroed, result.delta) < 0.5);
  }
  EXPECT_LE(failures, kMostFailures);
  EXPECT_GT(failures_without_ledger, kDataSets / 2);
}

struct Memorizer {
  const char* name;
  StepSettings step;
  double time = 30;
};

class AlgorithmCoverage : public ::testing::TestWithParam<Memorizer> {};

INSTANTIATE_TEST_SUITE_P(
    RandomLabels, AlgorithmCoverage,
    ::testing::ValuesIn(std::vector<Memorizer>{
        {"NoDecay", {.eta = 0.5, .beta = 1000, .lambda = 0, .init_std = 0.05}},
        {"PointStart", {.eta = 0.5, .beta = 1000, .prior_std = 0.1, .init_std = 0}},
        {"Laplace",
         {.eta = 0.5, .beta = 1000, .lambda = 0, .init_std = 0, .noise = NoiseKind::kLaplace}},
        {"Reflected", {.eta = 0.5, .beta = 1000, .box = 0.2}},
        {"Mala", {.eta = 3e-4, .beta = 1000, .prior_std = 0.1, .algorithm = AlgorithmKind::kMala}},
        {"AnnealedMala",
         {.beta = 1000, .prior_std = 0.1, .algorithm = AlgorithmKind::kMala, .anneal = 25}},
        {"RwmInABox",
         {.eta = 1e-3, .beta = 1000, .algorithm = AlgorithmKind::kRwm, .box = 0.2},
         200}}),
    [](const auto& one) { return one.param.name; });

TEST_P(AlgorithmCoverage, HoldsButNotWithALedgerOfZero) {
  int failures = 0;
  int failures_without_ledger = 0;
  for (std::uint64_t seed = 0; seed < kDataSets; ++seed) {
    Settings settings = logistic_settings(GetParam().step, kAllRows, seed);
    settings.synthetic = SyntheticLaw::kRandomLabels;
    settings.features = 100;
    settings.preparation.rows = 60;
    settings.times = {1, 10, GetParam().time};
    const Result result = run_on_cpu(make_plan(settings));
    failures += static_cast<int>(result.curves["certificate"][result.best].mean < 0.5);
    const Evidence zeroed{.certified_rows = 60,
                          .chains = kChainsEach,
                          .mean_risk = result.curves["train_risk"].back().mean};
    failures_without_ledger += static_cast<int>(certificate(zeroed, result.delta) < 0.5);
  }
  EXPECT_LE(failures, kMostFailures);
  EXPECT_GT(failures_without_ledger, kDataSets / 2);
}

// With one chain kept, true_risk is that of the model that certificate_single is about.
TEST(Coverage, HoldsForASingleDrawnModelButNotWithoutItsDensity) {
  int failures = 0;
  int failures_without_density = 0;
  for (std::uint64_t seed = 0; seed < kDataSets; ++seed) {
    Settings settings = logistic_settings(
        {.eta = 5e-3, .beta = 300, .prior_std = 0.3, .algorithm = AlgorithmKind::kMala}, kAllRows,
        seed);
    settings.synthetic = SyntheticLaw::kRandomLabels;
    settings.features = 100;
    settings.preparation.rows = 60;
    settings.loss_bound = 1;
    settings.chains = 1;
    const Result result = run_on_cpu(make_plan(settings));
    const auto bounds = result.curves["certificate_single"];
    failures += static_cast<int>(std::ranges::min(bounds, {}, &Estimate::mean).mean < 0.5);
    const double risk = result.curves["train_risk"].back().mean;
    failures_without_density +=
        static_cast<int>(certificate_single(risk, 0, 60, result.delta) < 0.5);
  }
  EXPECT_LE(failures, kMostFailures);
  EXPECT_GT(failures_without_density, kDataSets / 2);
}

TEST(Coverage, HoldsWhereMetropolisCertifiesSomething) {
  int failures = 0;
  double slack = 0;
  for (std::uint64_t seed = 0; seed < kDataSets; ++seed) {
    Settings settings = logistic_settings(
        {.eta = 0.1, .beta = 25, .prior_std = 2, .algorithm = AlgorithmKind::kMala}, kAllRows,
        seed);
    settings.synthetic = SyntheticLaw::kHalfspace;
    settings.features = 2;
    settings.loss_bound = 1;
    settings.keep = 1;
    const Result result = run_on_cpu(make_plan(settings));
    bool failed = false;
    for (std::size_t time = 0; time < settings.times.size(); ++time) {
      const double risk = result.curves["true_risk"][time].mean;
      const double bound = result.curves["certificate_single"][time].mean;
      failed = failed || risk > bound || risk > result.curves["certificate_kept"][time].mean;
      slack += (bound - risk) / kDataSets / static_cast<double>(settings.times.size());
    }
    failures += static_cast<int>(failed);
  }
  EXPECT_LE(failures, kMostFailures);
  EXPECT_LT(slack, 0.15);
}

// A centre that had seen a certified row would fail here, since it memorizes what it sees.
TEST(Coverage, HoldsForAWarmStartedNetworkThatMemorizesRandomLabels) {
  int failures = 0;
  double least_risk = 1;
  for (std::uint64_t seed = 0; seed < kDataSets; ++seed) {
    RawTable table = gaussian_table(120, 100, TargetKind::kSign, seed);
    table.targets = gaussian_table(120, 1, TargetKind::kSign, seed + kDataSets).targets;
    Settings settings = logistic_settings({.eta = 0.2, .beta = 1000, .prior_std = 0.1}, 16, seed);
    settings.preparation.prior_fraction = 0.5;
    settings.model = ModelKind::kMlp;
    settings.hidden = {4};
    settings.ledger_batches = 2;
    settings.warm = {.wanted = true, .steps = 100};
    const Result result = run_on_cpu(make_plan(settings, table));
    failures += static_cast<int>(result.curves["certificate"][result.best].mean < 0.5);
    least_risk = std::min(least_risk, result.curves["train_risk"].back().mean);
  }
  EXPECT_LE(failures, kMostFailures);
  EXPECT_LT(least_risk, 0.2);
}

// The label is the sign of a Gaussian, so a model errs by the angle between that and its score.
double true_risk(const float* weights, std::uint32_t dimension) {
  double sum = 0;
  double squares = 0;
  for (std::uint32_t i = 0; i < dimension; ++i) {
    sum += weights[i];
    squares += weights[i] * weights[i];
  }
  return std::acos(sum / std::sqrt(dimension * squares * 1.25)) / std::numbers::pi;
}

TEST(Coverage, HoldsWhereTheCertificateSaysSomething) {
  constexpr std::uint32_t kDimension = 5;
  int failures = 0;
  double slack = 0;
  for (std::uint64_t seed = 0; seed < kDataSets; ++seed) {
    Settings settings = logistic_settings({.eta = 0.3, .beta = 60, .prior_std = 0.35}, 32, seed);
    settings.score_rows = 200;
    const Result result =
        run_on_cpu(make_plan(settings, gaussian_table(2000, kDimension, TargetKind::kSign, seed)));
    bool failed = false;
    for (std::size_t time = 0; time < settings.times.size(); ++time) {
      const double risk = mean_of(kChainsEach, [&](std::size_t chain) {
                            const std::size_t model = time * kChainsEach + chain;
                            return true_risk(&result.samples[model * kDimension], kDimension);
                          }).mean;
      const double bound = result.curves["certificate"][time].mean;
      failed = failed || risk > bound || risk > result.curves["certificate_kept"][time].mean;
      if (time == result.best) slack += (bound - risk) / kDataSets;
    }
    failures += static_cast<int>(failed);
  }
  EXPECT_LE(failures, kMostFailures);
  EXPECT_LT(slack, 0.1);
}

}  // namespace
}  // namespace shoal::testing
