// Over many data sets from a known law, the true risk may pass a certificate, at any reported time,
// no more often than delta allows. Nor may the certificate be far above it.
#include <numbers>

#include "bounds/certificate.hpp"
#include "coverage.hpp"
#include "data/synthetic.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

constexpr int kDataSets = 300;
constexpr std::uint64_t kChainsEach = 32;

Settings logistic_settings(const StepSettings& step, std::uint64_t batch, std::uint64_t seed) {
  return {.preparation = kAsItStands,
          .model = "logistic",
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
  Covered covered;
  Covered without_ledger;
  for (std::uint64_t seed = 0; seed < kDataSets; ++seed) {
    RawTable table = gaussian_table(100, 200, TargetKind::kSign, seed);
    table.targets = gaussian_table(100, 1, TargetKind::kSign, seed + kDataSets).targets;
    const Result result = run_on_cpu(make_plan(
        logistic_settings({.eta = 0.5, .beta = 1000, .prior_std = 0.1}, kAllRows, seed), table));
    covered.add(result.at_best("certificate"), 0.5);
    const Evidence zeroed{.draws = 100,
                          .chains = kChainsEach,
                          .mean_risk = result.curves["train_risk"].back().mean,
                          .ledger_weight = result.ledger_weight};
    without_ledger.add(certificate(zeroed, result.delta), 0.5);
  }
  EXPECT_TRUE(covered.holds_within(0.4));
  EXPECT_TRUE(without_ledger.fails_on(0.5));
}

struct Memorizer {
  const char* name;
  StepSettings step;
  double time = 30;
  bool one_model = false;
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
        {"Mala", {.eta = 3e-4, .beta = 1000, .prior_std = 0.1, .algorithm = "mala"}},
        {"AnnealedMala", {.beta = 1000, .prior_std = 0.1, .algorithm = "mala", .anneal = 25}},
        {"RwmInABox", {.eta = 1e-3, .beta = 1000, .algorithm = "rwm", .box = 0.2}, 200},
        {"Underdamped", {.eta = 0.2, .beta = 1000, .prior_std = 0.1, .algorithm = "underdamped"}},
        {"BestOfUnderdamped",
         {.eta = 0.2, .beta = 100, .prior_std = 0.2, .algorithm = "underdamped"},
         30,
         true},
        {"Adam", {.eta = 0.02, .sigma = 0.03, .prior_std = 0.1, .optimizer = Optimizer::kAdam}},
        {"MomentumWithEndpointNoise",
         {.eta = 0.5,
          .lambda = 0,
          .init_std = 0.01,
          .algorithm = "sgd",
          .optimizer = Optimizer::kMomentum,
          .endpoint_noise = 0.2}}}),
    [](const auto& one) { return one.param.name; });

TEST_P(AlgorithmCoverage, HoldsButNotWithALedgerOfZero) {
  Covered covered;
  Covered without_ledger;
  for (std::uint64_t seed = 0; seed < kDataSets; ++seed) {
    Settings settings = logistic_settings(GetParam().step, kAllRows, seed);
    settings.synthetic = SyntheticLaw::kRandomLabels;
    settings.features = 100;
    settings.preparation.rows = 60;
    settings.times = {0.1, 1, 10, GetParam().time};
    settings.one_model = GetParam().one_model;
    const Result result = run_on_cpu(make_plan(settings));
    covered.add(result.at_best("certificate"), 0.5);
    const Evidence zeroed{
        .draws = 60, .chains = kChainsEach, .mean_risk = result.curves["train_risk"].back().mean};
    without_ledger.add(certificate(zeroed, result.delta), 0.5);
  }
  EXPECT_TRUE(covered.holds_within(0.4));
  EXPECT_TRUE(without_ledger.fails_on(0.5));
}

// With one chain kept, true_risk is that of the model that certificate_single is about.
TEST(Coverage, HoldsForASingleDrawnModelButNotWithoutItsDensity) {
  Covered covered;
  Covered covered_when_warm;
  Covered without_density;
  for (std::uint64_t seed = 0; seed < kDataSets; ++seed) {
    Settings settings = logistic_settings(
        {.eta = 5e-3, .beta = 300, .prior_std = 0.3, .algorithm = "mala"}, kAllRows, seed);
    settings.synthetic = SyntheticLaw::kRandomLabels;
    settings.features = 100;
    settings.preparation.rows = 60;
    settings.loss_bound = 1;
    settings.chains = 1;
    const Result result = run_on_cpu(make_plan(settings));
    const auto bounds = result.curves["certificate_single"];
    covered.add(std::ranges::min(bounds, {}, &Estimate::mean).mean, 0.5);
    const double risk = result.curves["train_risk"].back().mean;
    without_density.add(certificate_single(risk, 0, 60, result.delta), 0.5);
    // That density leaves a bound of nearly 1, so a higher temperature shows its upper side.
    settings.step.beta = 10;
    covered_when_warm.add(run_on_cpu(make_plan(settings)).at_best("certificate_single"), 0.5);
  }
  EXPECT_TRUE(covered.holds_within(0.5));
  EXPECT_TRUE(covered_when_warm.holds_within(0.42));
  EXPECT_TRUE(without_density.fails_on(0.5));
}

TEST(Coverage, HoldsWhereMetropolisCertifiesSomething) {
  Covered covered;
  for (std::uint64_t seed = 0; seed < kDataSets; ++seed) {
    Settings settings = logistic_settings(
        {.eta = 0.1, .beta = 25, .prior_std = 2, .algorithm = "mala"}, kAllRows, seed);
    settings.synthetic = SyntheticLaw::kHalfspace;
    settings.features = 2;
    settings.loss_bound = 1;
    settings.keep = 1;
    const Result result = run_on_cpu(make_plan(settings));
    bool hold = true;
    for (std::size_t time = 0; time < settings.times.size(); ++time) {
      const double risk = result.curves["true_risk"][time].mean;
      hold = hold && result.curves["certificate_single"][time].mean >= risk &&
             result.curves["certificate_kept"][time].mean >= risk;
    }
    covered.add(result.at_best("certificate_single"), result.at_best("true_risk"), hold);
  }
  EXPECT_TRUE(covered.holds_within(0.15));
}

// The prior is symmetric, so a fresh draw from it errs on exactly one half. The few that were
// drawn may well err on less, and `certificate` is about them alone.
TEST(Coverage, HoldsForAFreshRunButNotByTheChainsOwnCertificate) {
  Covered covered;
  Covered of_the_chains;
  for (std::uint64_t seed = 0; seed < kDataSets; ++seed) {
    Settings settings = logistic_settings({.prior_std = 1}, 32, seed);
    settings.times = {0};
    const Result result =
        run_on_cpu(make_plan(settings, gaussian_table(4000, 1, TargetKind::kSign, seed)));
    covered.add(result.at_best("certificate_law"), 0.5);
    of_the_chains.add(result.at_best("certificate"), 0.5);
  }
  EXPECT_TRUE(covered.holds_within(0.32));
  EXPECT_TRUE(of_the_chains.fails_on(0.1));
}

// A centre that had seen a certified row would fail here, since it memorizes what it sees.
TEST(Coverage, HoldsForAWarmStartedNetworkThatMemorizesRandomLabels) {
  Covered covered;
  double least_risk = 1;
  for (std::uint64_t seed = 0; seed < kDataSets; ++seed) {
    RawTable table = gaussian_table(120, 100, TargetKind::kSign, seed);
    table.targets = gaussian_table(120, 1, TargetKind::kSign, seed + kDataSets).targets;
    Settings settings = logistic_settings({.eta = 0.2, .beta = 1000, .prior_std = 0.1}, 16, seed);
    settings.preparation.prior_fraction = 0.5;
    settings.model = "mlp";
    settings.hidden = {4};
    settings.ledger_batches = 2;
    settings.times = {0, 3, 30};
    settings.warm = {.wanted = true, .steps = 100};
    const Result result = run_on_cpu(make_plan(settings, table));
    covered.add(result.at_best("certificate"), 0.5);
    least_risk = std::min(least_risk, result.curves["train_risk"].back().mean);
  }
  EXPECT_TRUE(covered.holds_within(0.32));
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
  Covered covered;
  for (std::uint64_t seed = 0; seed < kDataSets; ++seed) {
    Settings settings = logistic_settings({.eta = 0.3, .beta = 60, .prior_std = 0.35}, 32, seed);
    settings.score_rows = 200;
    const Result result =
        run_on_cpu(make_plan(settings, gaussian_table(2000, kDimension, TargetKind::kSign, seed)));
    std::vector<double> risks;
    bool hold = true;
    for (std::size_t time = 0; time < settings.times.size(); ++time) {
      const double risk = mean_of(kChainsEach, [&](std::size_t chain) {
                            const std::size_t model = time * kChainsEach + chain;
                            return true_risk(&result.samples[model * kDimension], kDimension);
                          }).mean;
      risks.push_back(risk);
      hold = hold && result.curves["certificate"][time].mean >= risk &&
             result.curves["certificate_kept"][time].mean >= risk;
    }
    covered.add(result.at_best("certificate"), risks[result.best], hold);
  }
  EXPECT_TRUE(covered.holds_within(0.1));
}

}  // namespace
}  // namespace shoal::testing
