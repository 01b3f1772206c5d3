// For a bounded psi with E_prior exp(psi) = 1, the mean of exp((psi(Y) - Z) / w) is at most 1, and
// exactly 1 where every gain is 1. Clipping keeps the terms light-tailed.
#include <numbers>

#include "bounds/gaussian_kl.hpp"
#include "data/synthetic.hpp"
#include "engine/pilot.hpp"
#include "shoal/chain/register_team.hpp"
#include "shoal/chain/walk.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

constexpr std::size_t kLedgerChains = 100'000;

// psi rewards the half-space that training moves toward, which has half the prior's mass.
Estimate identity_mean(const Problem& problem, std::string_view model, double ledger_share = 1,
                       double left_out = 0) {
  const auto worker = cpu_backend()->make_worker(problem, {});
  const double weight = largest_gain(problem.schedule);
  return mean_of(kLedgerChains, [&](std::size_t chain) {
    const Replay replay(*worker, problem, chain);
    double sum = 0;
    for (std::size_t i = 0; i < problem.dimension; ++i) {
      // Softmax favours its odd weights; a one-unit network, a first layer of its last weight's
      // sign.
      const float odd = model == "softmax" && i % 2 == 0 ? -1 : 1;
      sum += odd * replay.weights[i];
    }
    if (model == "mlp") sum = (sum - replay.weights.back()) * replay.weights.back();
    const double psi = std::log(sum > 0 ? 1.8 : 0.2);
    return std::exp((psi + left_out - ledger_share * replay.last(Quantity::kKlPath)) / weight);
  });
}

struct Case {
  std::uint32_t dimension;
  std::string model;
  std::uint64_t batch;
  double init_std;
  std::uint64_t ledger_batches = 1;
};

class LedgerTest : public ::testing::TestWithParam<Case> {
 protected:
  // The prior is N(0, I), and each step has |b| <= 1/4.
  static Plan plan() {
    const auto [dimension, model, batch, init_std, ledger_batches] = GetParam();
    const auto kind = model == "linear" ? TargetKind::kNumber : TargetKind::kSign;
    return make_plan({.preparation = kAsItStands,
                      .model = model,
                      .hidden = std::vector<std::uint64_t>(model == "mlp" ? 1 : 0, 1),
                      .step = {.eta = 1, .sigma = 0.4, .prior_std = 1, .init_std = init_std},
                      .batch = batch,
                      .clip = 0.1,
                      .ledger_batches = ledger_batches,
                      .times = {12},
                      .score_rows = 1},
                     gaussian_table(200, dimension, kind, 4));
  }
  static Problem problem() { return plan().problem; }
  static Estimate mean_term(const Problem& problem, double ledger_share = 1) {
    return identity_mean(problem, GetParam().model, ledger_share);
  }
};

INSTANTIATE_TEST_SUITE_P(Problems, LedgerTest,
                         ::testing::Values(Case{2, "logistic", 2, 1}, Case{3, "linear", 16, 1.1},
                                           Case{7, "logistic", 9, 0.95},
                                           Case{1, "logistic", 1, 1, 3}, Case{6, "linear", 2, 1, 5},
                                           Case{4, "softmax", 8, 1.05, 4}, Case{5, "mlp", 8, 0.97}),
                         [](const auto& one) { return std::to_string(one.param.dimension); });

TEST_P(LedgerTest, MeanIsOneWithUnitGains) { EXPECT_TRUE(within_error(mean_term(problem()), 1)); }

TEST_P(LedgerTest, MeanIsAtMostOneWithOtherGains) {
  Problem tuned = problem();
  const double gamma = NoisyStep::of(tuned.step).gamma;
  for (const LedgerSchedule& schedule :
       {tuned_by_pilot(*cpu_backend(), tuned, kLedgerChains, {}).schedule,
        LedgerSchedule{{nelson_weights(gamma, theorem_gain(gamma))}},
        LedgerSchedule{{nelson_weights(gamma, 4), nelson_weights(gamma, 1.2)}, 2}}) {
    tuned.schedule = schedule;
    ASSERT_GT(largest_gain(schedule), 1);
    const Estimate mean = mean_term(tuned);
    EXPECT_LE(mean.mean, 1 + kStandardErrors * mean.standard_error);
  }
}

TEST_P(LedgerTest, ALedgerSetToZeroBreaksTheIdentity) {
  const Estimate mean = mean_term(problem(), 0);
  EXPECT_GT(mean.mean, 1 + kStandardErrors * mean.standard_error);
}

struct Algorithm {
  const char* name;
  StepSettings step;
  std::uint32_t dimension = 2;
  std::string model = "logistic";
  std::uint64_t ledger_batches = 1;
};

class OtherLedgers : public ::testing::TestWithParam<Algorithm> {
 protected:
  // A Gibbs sampler has beta (sup F - inf F) = 1, unless it is given a friction and so batches.
  static Plan plan() {
    const auto& [name, step, dimension, model, ledger_batches] = GetParam();
    Settings settings{.preparation = kAsItStands,
                      .model = model,
                      .hidden = std::vector<std::uint64_t>(model == "mlp" ? 1 : 0, 1),
                      .step = step,
                      .ledger_batches = ledger_batches,
                      .times = {12},
                      .score_rows = 1};
    if (algorithm_named(step.algorithm).samples_gibbs() && !step.friction) {
      settings.loss_bound = 1;
    } else {
      settings.batch = 8;
      settings.clip = 0.1;
    }
    const auto kind = model == "linear" ? TargetKind::kNumber : TargetKind::kSign;
    return make_plan(settings, gaussian_table(20, dimension, kind, 4));
  }
};

constexpr auto kLaplace = NoiseKind::kLaplace;

INSTANTIATE_TEST_SUITE_P(
    Algorithms, OtherLedgers,
    ::testing::ValuesIn(std::vector<Algorithm>{
        {"NoDecay", {.eta = 1, .sigma = 0.4, .lambda = 0, .init_std = 0.5}},
        {"PointStart", {.eta = 1, .sigma = 0.4, .lambda = 0.2, .init_std = 0}, 5},
        {"Laplace", {.eta = 1, .sigma = 0.4, .lambda = 0.1, .init_std = 1, .noise = kLaplace}},
        {"WideLaplace", {.eta = 1, .sigma = 0.4, .lambda = 0, .init_std = 0, .noise = kLaplace}, 6},
        {"Reflected", {.eta = 1, .sigma = 0.4, .box = 1}, 3},
        {"Mala", {.eta = 0.4, .beta = 1, .prior_std = 1, .init_std = 1.1, .algorithm = "mala"}},
        {"AnnealedMala", {.beta = 1, .prior_std = 1, .algorithm = "mala", .anneal = 8}, 5},
        {"MalaInABox", {.beta = 1, .algorithm = "mala", .box = 2}, 1, "linear"},
        {"MalaOnANetwork", {.beta = 1, .prior_std = 2, .algorithm = "mala"}, 2, "mlp"},
        {"Rwm", {.beta = 1, .prior_std = 1, .init_std = 0.9, .algorithm = "rwm"}, 3},
        {"AnnealedRwmInABox", {.beta = 1, .algorithm = "rwm", .box = 2, .anneal = 5}},
        {"Underdamped", {.beta = 1, .prior_std = 1, .algorithm = "underdamped", .anneal = 4}, 5},
        {"UnderdampedOnANetwork",
         {.beta = 1, .prior_std = 2, .init_std = 2.1, .algorithm = "underdamped", .anneal = 4},
         2,
         "mlp"},
        {"UnderdampedOnBatches",
         {.eta = 0.4, .beta = 4, .prior_std = 1, .algorithm = "underdamped", .friction = 0.3},
         3},
        {"Momentum",
         {.eta = 1,
          .sigma = 0.4,
          .prior_std = 1,
          .optimizer = Optimizer::kMomentum,
          .momentum = 0.5},
         5},
        {"MomentumInABox",
         {.eta = 1, .sigma = 0.4, .box = 1, .optimizer = Optimizer::kMomentum, .momentum = 0.5}},
        {"Adam", {.eta = 0.06, .sigma = 0.4, .prior_std = 1, .optimizer = Optimizer::kAdam}, 3},
        {"AdamWithThreeBatches",
         {.eta = 0.06,
          .sigma = 0.4,
          .prior_std = 1,
          .optimizer = Optimizer::kAdam,
          .momentum = 0.3},
         2,
         "logistic",
         3},
        {"EndpointNoise",
         {.eta = 0.5, .lambda = 0, .init_std = 1, .algorithm = "sgd", .endpoint_noise = 0.6},
         5},
        {"AdamWithEndpointNoise",
         {.eta = 0.04,
          .lambda = 0,
          .init_std = 0.5,
          .algorithm = "sgd",
          .optimizer = Optimizer::kAdam,
          .endpoint_noise = 0.6},
         2,
         "mlp"}}),
    [](const auto& one) { return one.param.name; });

TEST_P(OtherLedgers, KeepTheIdentityWhichALedgerOfZeroBreaks) {
  const Plan made = plan();
  Problem tuned = tuned_by_pilot(*cpu_backend(), made.problem, kLedgerChains, {});
  if (largest_gain(tuned.schedule) > 1) {
    const Estimate mean = identity_mean(tuned, made.model().name);
    EXPECT_LE(mean.mean, 1 + kStandardErrors * mean.standard_error);
    tuned.schedule = {};
  }
  EXPECT_TRUE(within_error(identity_mean(tuned, made.model().name), 1));
  const Estimate broken = identity_mean(tuned, made.model().name, 0);
  EXPECT_GT(broken.mean, 1 + kStandardErrors * broken.standard_error);
}

// The target is so far off that every gradient is clipped to -0.1, and so each b is known.
TEST(LedgerTwins, LeavingOutHalfTheSquaredDriftBreaksTheIdentity) {
  constexpr double kSteps = 6;
  double momentum_sum = 0;
  for (int k = 1; k <= kSteps; ++k) momentum_sum += std::pow(0.3 * (1 - std::pow(0.5, k)), 2);
  for (const auto& [step, squares] : std::vector<std::pair<StepSettings, double>>{
           {{.eta = 0.5, .beta = 6, .prior_std = 1, .algorithm = "underdamped", .anneal = 1},
            kSteps * 0.09},
           {{.eta = 1.2,
             .sigma = 0.4,
             .prior_std = 1,
             .optimizer = Optimizer::kMomentum,
             .momentum = 0.5},
            momentum_sum},
           {{.eta = 0.12, .sigma = 0.4, .prior_std = 1, .optimizer = Optimizer::kAdam},
            kSteps * 0.09},
           {{.eta = 0.5, .lambda = 0, .init_std = 1, .algorithm = "sgd", .endpoint_noise = 0.4},
            std::pow(kSteps * 0.05 / 0.4, 2)}}) {
    const Problem problem = make_plan({.preparation = kAsItStands,
                                       .model = "linear",
                                       .step = step,
                                       .batch = kAllRows,
                                       .clip = 0.1,
                                       .times = {kSteps},
                                       .clock = ClockKind::kDiscrete},
                                      table_of("1,1000"))
                                .problem;
    const Estimate ledger =
        estimate(simulate(*cpu_backend(), problem, {0, kLedgerChains})[0], Quantity::kKlPath);
    if (step.algorithm != "underdamped") {  // whose velocity remembers earlier kicks
      EXPECT_TRUE(within_error(ledger, squares / 2));
    }
    EXPECT_TRUE(within_error(identity_mean(problem, "linear"), 1)) << squares;
    const Estimate twin = identity_mean(problem, "linear", 1, squares / 2);
    EXPECT_GT(twin.mean, 1 + kStandardErrors * twin.standard_error) << squares;
  }
}

// The product's own step, but with a size that is chosen here from where the chain is.
TEST(LedgerTwins, ARotationWhoseAngleDependsOnTheWeightsBreaksTheIdentity) {
  const Problem problem =
      make_plan({.preparation = kAsItStands,
                 .model = "logistic",
                 .step = {.eta = 1, .beta = 1, .prior_std = 1, .algorithm = "underdamped"},
                 .times = {8}},
                table_of("1,yes\n-1,no"))
          .problem;
  using Team = RegisterTeam<OneLane, 2>;
  float size = 0;
  Recipe<GeneralizedLinear, Underdamped> recipe{GeneralizedLinear::make(problem.model),
                                                Underdamped::make(problem.step),
                                                problem.host_setup()};
  const shoal::Setup& setup = recipe.setup;
  recipe.setup.step_sizes = {&size};
  const Team team(setup.table);
  const auto mean_with = [&](float size_where_positive) {
    return mean_of(kLedgerChains, [&](std::uint64_t chain) {
      const Stream<OneLane> stream(setup.key, {chain});
      Team::Vector x{};
      auto state = state_of<Underdamped>(team);
      Cursor<OneLane> cursor{setup.initial.draw(team, stream.draws(Purpose::kStart, 0), 1, x)};
      take_up_state(team, recipe, stream, {}, 0, {x, state, cursor.ledger});
      for (std::uint32_t step = 0; step < 8; ++step) {
        size = x[0] > 0 ? size_where_positive : 1;
        take_step(team, recipe, StepDraws<Team, NormalNoise>(stream, step, kAllRows), step, x,
                  state, cursor);
      }
      return (x[0] > 0 ? 1.8 : 0.2) * std::exp(-cursor.ledger.path.value);
    });
  };
  EXPECT_TRUE(within_error(mean_with(1), 1));
  const Estimate twin = mean_with(0.3F);
  EXPECT_GT(twin.mean, 1 + kStandardErrors * twin.standard_error);
}

TEST(Ledger, OneThatIsNotFiniteCertifiesNothing) {
  for (const StepSettings& step : std::vector<StepSettings>{
           {.eta = 1, .beta = 1e4, .prior_std = 1, .algorithm = "underdamped", .anneal = 1},
           {.eta = 1e3, .sigma = 0.1, .prior_std = 1, .optimizer = Optimizer::kMomentum},
           {.eta = 1e3, .lambda = 0, .algorithm = "sgd", .endpoint_noise = 0.1}}) {
    for (const bool one_model : {false, true}) {
      const Result result = run_on_cpu(make_plan({.synthetic = SyntheticLaw::kLinear,
                                                  .preparation = {.rows = 50},
                                                  .step = step,
                                                  .chains = 4,
                                                  .times = {0, 200},
                                                  .one_model = one_model}));
      EXPECT_EQ(result.diverged, 4U);
      EXPECT_EQ(result.curves["certificate"][1].mean, 1);
      EXPECT_EQ(result.curves["certificate_kept"][1].mean, 1);
    }
  }
}

// A constant gradient makes every bound a closed form. Plain float32 sums would stall far below it.
TEST(LongLedger, KeepsItsDigitsOverTenMillionSteps) {
  constexpr double kSteps = 1e7;
  constexpr double kGamma = 1e-7;
  const Plan plan = make_plan({.preparation = kAsItStands,
                               .model = "linear",
                               .step = {.eta = 1, .sigma = 1e-3, .lambda = kGamma},
                               .batch = 1,
                               .clip = 1e-3,
                               .chains = 1,
                               .times = {kSteps},
                               .clock = ClockKind::kDiscrete},
                              table_of("1,1e9"));
  const Result result = run_on_cpu(plan);
  const double limit = (2 - kGamma) / 2 / kGamma;
  EXPECT_NEAR(result.curves["kl_uniform"][0].mean, limit, 1e-6 * limit);
  EXPECT_NEAR(result.curves["kl_sgld"][0].mean, limit * (1 - std::pow(1 - kGamma, kSteps)),
              1e-5 * limit);
  // Here the sharp bound is the true KL of a Gaussian whose mean has drifted, and no less.
  const double drifted = 1e-3 / kGamma * (1 - std::pow(1 - kGamma, kSteps));
  const double exact = std::pow(drifted / plan.step().prior_std, 2) / 2;
  EXPECT_GE(result.curves["kl_sharp"][0].mean, exact);
  EXPECT_LE(result.curves["kl_sharp"][0].mean, result.curves["kl_sgld"][0].mean);
}

}  // namespace
}  // namespace shoal::testing
