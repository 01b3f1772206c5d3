// MALA and random-walk Metropolis against Gibbs laws that a quadrature gives.
#include <numbers>

#include "bounds/certificate.hpp"
#include "oracle.hpp"
#include "plan/model_plan.hpp"

namespace shoal::testing {
namespace {

struct GibbsCase {
  const char* name;
  std::string model;
  StepSettings step;
  std::optional<double> loss_bound;
  std::optional<double> clip;
};

struct GibbsMeans {
  double start_loss = 0;
  double loss = 0;
  double weight_sq = 0;
  double kl = 0;
};

// For two parameters, by the midpoint rule.
GibbsMeans gibbs_means(const Plan& plan) {
  constexpr int kCells = 240;
  const Step& step = plan.step();
  const double reach = step.box > 0 ? step.box : 6 * step.prior_std;
  GibbsMeans sums;
  double prior_mass = 0;
  double mass = 0;
  for (int cell = 0; cell < kCells * kCells; ++cell) {
    const auto at = [&](int index) { return reach * ((2 * index + 1.0) / kCells - 1); };
    const std::vector<double> w{at(cell / kCells), at(cell % kCells)};
    const double square = w[0] * w[0] + w[1] * w[1];
    const double prior =
        step.box > 0 ? 1 : std::exp(-square / (2 * step.prior_std * step.prior_std));
    const double loss = Oracle{&plan}.training_loss(w);
    const double weight = prior * std::exp(-step.beta * loss);
    prior_mass += prior;
    mass += weight;
    sums = {sums.start_loss + prior * loss, sums.loss + weight * loss,
            sums.weight_sq + weight * square};
  }
  return {sums.start_loss / prior_mass, sums.loss / mass, sums.weight_sq / mass,
          -step.beta * sums.loss / mass - std::log(mass / prior_mass)};
}

class Gibbs : public ::testing::TestWithParam<GibbsCase> {};

INSTANTIATE_TEST_SUITE_P(
    Laws, Gibbs,
    ::testing::ValuesIn(std::vector<GibbsCase>{
        {"MalaLinear", "linear", {.beta = 5, .prior_std = 0.6, .algorithm = "mala"}},
        {"RwmLinear", "linear", {.beta = 5, .lambda = 0.5, .algorithm = "rwm"}},
        {"MalaLogisticInABox", "logistic", {.beta = 6, .algorithm = "mala", .box = 1.5}},
        {"RwmDoubleWellInABox", "double-well", {.beta = 3, .algorithm = "rwm", .box = 1}},
        {"ClippedMalaDoubleWell",
         "double-well",
         {.beta = 3, .prior_std = 0.5, .algorithm = "mala"},
         {},
         0.5},
        {"BoundedMalaSoftmax", "softmax", {.beta = 8, .prior_std = 1, .algorithm = "mala"}, 1},
        {"AnnealedRwmSoftmax",
         "softmax",
         {.beta = 8, .prior_std = 1, .algorithm = "rwm", .anneal = 100}}}),
    [](const auto& one) { return one.param.name; });

TEST_P(Gibbs, ChainsReachTheExactLawAndTheBoundsTheirFormulas) {
  const auto& [name, model, step, loss_bound, clip] = GetParam();
  Settings settings{.synthetic = model == "logistic" || model == "softmax"
                                     ? SyntheticLaw::kHalfspace
                                     : SyntheticLaw::kLinear,
                    .features = model == "softmax" ? 1 : 2,
                    .preparation = kAsItStands,
                    .model = model,
                    .loss_bound = loss_bound,
                    .step = step,
                    .clip = clip,
                    .chains = model == "softmax" ? 10'000 : 100'000,
                    .times = {200},
                    .keep = 0};
  settings.preparation.rows = 12;
  const Plan plan = make_plan(settings);
  const Curves curves = run_on_cpu(plan).curves;
  const GibbsMeans exact = gibbs_means(plan);
  EXPECT_TRUE(within_error(curves["train_loss"][0], exact.loss));
  EXPECT_TRUE(within_error(curves["weight_sq"][0], exact.weight_sq));
  EXPECT_GT(curves["kl_path"][0].mean, exact.kl);
  if (step.anneal) {
    EXPECT_LT(curves["kl_path"][0].mean, plan.step().beta * (exact.start_loss - exact.loss) / 2);
    EXPECT_FALSE(curves.column("kl_temperature").is_given());
    return;
  }
  EXPECT_TRUE(within_error(curves["kl_untrained"][0], plan.step().beta * exact.start_loss));
  EXPECT_TRUE(within_error(curves["kl_temperature"][0],
                           plan.step().beta * (exact.start_loss - exact.loss)));
}

// No loss, so that the target is the prior N(0, I).
Curves on_the_prior(StepSettings step, std::uint32_t dimension = 1) {
  std::string row;
  for (std::uint32_t i = 0; i < dimension; ++i) row += "0,";
  return run_on_cpu(make_plan({.preparation = kAsItStands,
                               .model = "linear",
                               .step = std::move(step),
                               .chains = 200'000 / std::max(dimension, 1U),
                               .times = {0, 0.5, 60}},
                              table_of(row + "0")))
      .curves;
}

TEST(Metropolis, TheCorrectionTakesTheVarianceFromFourThirdsToOne) {
  StepSettings step{.eta = 0.5, .beta = 1, .lambda = 1};
  EXPECT_TRUE(within_error(on_the_prior(step)["weight_sq"][2], 4.0 / 3));
  step.algorithm = "mala";
  EXPECT_TRUE(within_error(on_the_prior(step)["weight_sq"][2], 1));
  EXPECT_TRUE(within_error(on_the_prior(step, 7)["weight_sq"][2], 7));
}

TEST(Metropolis, AcceptanceRatesMeetTheirClosedFormsAmongChainsThatHaveStepped) {
  for (const auto& [algorithm, tangent] :
       {std::pair{"rwm", std::sqrt(2 / 1.5)}, {"mala", std::pow(2 / 1.5, 1.5)}}) {
    const Estimates rates =
        on_the_prior({.eta = 1.5, .prior_std = 1, .algorithm = algorithm})["acceptance"];
    EXPECT_TRUE(std::isnan(rates[0].mean));
    EXPECT_TRUE(within_error(rates[1], 2 / std::numbers::pi * std::atan(tangent)));
    EXPECT_TRUE(within_error(rates[2], 2 / std::numbers::pi * std::atan(tangent)));
  }
}

TEST(Metropolis, ThePilotFindsWorkingStepSizesAtAnyScaleOfTheFeatures) {
  for (const double divisor : {1e-3, 1.0, 1e3}) {
    for (const auto& [algorithm, target] : {std::pair{"mala", 0.574}, {"rwm", 0.25}}) {
      const Curves curves =
          run_on_cpu(
              make_plan(
                  {.synthetic = SyntheticLaw::kLinear,
                   .preparation =
                       {.standardize = false, .divisor = divisor, .bias = false, .rows = 50},
                   .step = {.beta = 50, .prior_std = 1, .algorithm = algorithm, .anneal = 300},
                   .chains = 2000,
                   .times = {100, 200, 300}}))
              .curves;
      for (const Estimate& rate : curves["acceptance"])
        EXPECT_NEAR(rate.mean, target, 0.15) << divisor;
    }
  }
}

TEST(Metropolis, ThePilotLeavesNoChainStuckAtAColdStart) {
  for (const double beta : {100, 1200}) {
    const Result result =
        run_on_cpu(make_plan({.step = {.beta = beta, .prior_std = 0.5, .algorithm = "mala"},
                              .chains = 1000,
                              .times = {200},
                              .densities = {.wanted = false}}));
    EXPECT_LT(result.curves["train_risk"][0].mean, 0.06) << beta;  // a stuck chain's is near 0.5
  }
}

TEST(Metropolis, TheSingleModelsCertificateIsThatOfTheFirstKeptChain) {
  const Plan plan =
      make_plan({.loss_bound = 0.5,
                 .step = {.beta = 30, .prior_std = 1, .init_std = 0.9, .algorithm = "mala"},
                 .chains = 500,
                 .times = {0, 40},
                 .score_rows = 3});
  const Result result = run_on_cpu(plan);
  const double density = 15 - 31 * std::log(0.9);
  EXPECT_GE(result.curves["kl_infinity"][1].mean, density);
  EXPECT_NEAR(result.curves["kl_infinity"][1].mean, density, 1e-4);
  const float* first = &result.samples[std::size_t{500} * 31];
  const double risk = Oracle{&plan}.risk(plan.data.split.certified_rows(), {first, first + 31});
  const double share = 0.3 * 0.05 / 6 / 2;
  EXPECT_DOUBLE_EQ(result.delta.single, share);
  const double bound = result.curves["certificate_single"][1].mean;
  EXPECT_NEAR(risk * std::log(risk / bound) + (1 - risk) * std::log((1 - risk) / (1 - bound)),
              (density + std::log(2 * std::sqrt(398) / share)) / 398, 1e-6);
}

TEST(Metropolis, AWideStartOrAnUnboundedLossHasNoSingleCertificate) {
  Settings settings{.step = {.algorithm = "rwm"}, .chains = 9, .times = {1}};
  EXPECT_FALSE(run_on_cpu(make_plan(settings)).curves.column("certificate_single").is_given());
  settings.loss_bound = 1;
  settings.step.init_std = 0.13;
  EXPECT_FALSE(run_on_cpu(make_plan(settings)).curves.column("certificate_single").is_given());
}

}  // namespace
}  // namespace shoal::testing
