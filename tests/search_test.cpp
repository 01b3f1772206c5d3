// The search for a ledger, behind `shoal certify`.
#include "search/search.hpp"
#include "data/shuffle.hpp"

#include <gmock/gmock.h>

#include <map>
#include <numeric>
#include <set>

#include "data/synthetic.hpp"
#include "shoal/errors.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

struct Searched : search::Ledger {
  Settings chosen;
  double seconds = 0;
};

Searched search_ledger(search::Request request, const RawTable& table,
                       const Backend* gpus = nullptr) {
  request.settings.method = Method::kLedger;
  const search::Outcome outcome = search::choose_settings(request, table, {}, nullptr, gpus);
  const search::Ledger ledger = outcome.ledger.value_or(search::Ledger{});
  return {ledger, ledger.settings.value_or(Settings{}), outcome.seconds};
}

std::vector<double> forecasts(const Searched& outcome) {
  std::vector<double> values;
  values.reserve(outcome.trials.size());
  for (const search::Tried& trial : outcome.trials) values.push_back(trial.certificate);
  return values;
}

// The first models of a run are draws from its prior, and one seed draws the same.
std::vector<float> prior_draws(Settings settings, const RawTable& table) {
  settings.time.reset();
  settings.points.reset();
  settings.times = {0};
  settings.chains = 2;
  settings.one_model = false;
  std::vector<float> draws = run_on_cpu(make_plan(settings, table)).samples;
  for (float& weight : draws) weight = std::round(weight * 1e4F);  // two ways to state its width
  return draws;
}

TEST(Search, ReachesNoMorePriorsThanItPaysForAndNoneHasSeenACertifiedRow) {
  const RawTable table = gaussian_table(120, 3, TargetKind::kSign, 1);
  const Searched outcome = search_ledger(
      {.settings = {.preparation = {.test_fraction = 0}, .candidates = 3, .budget = 4}}, table);
  EXPECT_EQ(outcome.chosen.candidates, 3 * outcome.priors);
  ASSERT_GT(outcome.trials.size(), outcome.priors);

  // Every split certifies the last half of the shuffled rows.
  RawTable changed = table;
  const auto order = shuffled_order(120, 0);
  for (const std::size_t row : std::span(order).last(60)) {
    changed.targets[row] = row % 2 == 0 ? "1" : "-1";
    changed.features[3 * row] *= 50;
  }
  const Searched other =
      search_ledger({.settings = {.preparation = {.test_fraction = 0}, .budget = 4}}, changed);
  std::set<std::vector<float>> priors{prior_draws(outcome.chosen, table),
                                      prior_draws(other.chosen, changed)};
  for (const search::Tried& trial : outcome.trials)
    priors.insert(prior_draws(trial.settings, table));
  for (const search::Tried& trial : other.trials)
    priors.insert(prior_draws(trial.settings, changed));
  EXPECT_EQ(priors.size(), outcome.priors);
}

TEST(Search, CopiesThatBalanceTheClassesShapeNoPrior) {
  RawTable table = gaussian_table(200, 3, TargetKind::kSign, 1);
  for (std::size_t row = 0; row < 200; ++row) table.targets[row] = row % 8 == 0 ? "1" : "-1";
  const search::Request request{.settings = {.balanced = true, .budget = 0.1}, .warm_start = false};
  const auto width = search_ledger(request, table).trials.front().settings.step.prior_std;
  const auto order = shuffled_order(200, 0);
  for (const std::size_t row : std::span(order).last(150)) table.features[3 * row] *= 50;
  EXPECT_EQ(search_ledger(request, table).trials.front().settings.step.prior_std, width);
}

TEST(Search, IsTheSameForAnyThreadCountAndAnyTestRows) {
  RawTable table = gaussian_table(200, 4, TargetKind::kSign, 2);
  search::Request request{.settings = {.device = {.threads = 1}, .budget = 0.3}};
  const Searched first = search_ledger(request, table);
  const auto order = shuffled_order(200, 0);
  for (const std::size_t row : std::span(order).last(40)) {
    table.targets[row] = "1";
    table.features[4 * row] = 1e6;
  }
  request.settings.device.threads = 3;
  const Searched second = search_ledger(request, table);
  EXPECT_EQ(forecasts(first), forecasts(second));
  EXPECT_EQ(first.chosen.chains, second.chosen.chains);
  EXPECT_EQ(first.chosen.step.beta, second.chosen.step.beta);
}

TEST(Search, SpendsAboutItsBudgetByTheCostModel) {
  const RawTable table = gaussian_table(600, 20, TargetKind::kSign, 3);
  for (const double budget : {0.3, 1.5}) {
    EXPECT_NEAR(search_ledger({.settings = {.budget = budget, .all_chains = true}}, table).seconds,
                0.95 * budget, 0.2 * budget);
  }
}

// The trials run on the CPU here, so the budget is small.
TEST(Search, AGpusBudgetBuysThousandsOfChainsOfTheSamePriors) {
  const RawTable table = gaussian_table(300, 4, TargetKind::kSign, 3);
  search::Request request{.settings = {.budget = 0.3, .all_chains = true}};
  const Searched on_cpu = search_ledger(request, table);
  request.machine = {.multiprocessors = 132};
  const Searched on_gpu = search_ledger(request, table, cpu_backend().get());
  EXPECT_EQ(on_gpu.priors, on_cpu.priors);
  EXPECT_GT(on_gpu.chosen.chains, 2000U);
  EXPECT_GT(on_gpu.chosen.chains, 20 * on_cpu.chosen.chains.value_or(0));
  EXPECT_NEAR(on_gpu.seconds, 0.3, 0.1);
}

TEST(Search, KeepsToWhatTheUserFixed) {
  const RawTable table = gaussian_table(200, 4, TargetKind::kSign, 2);
  for (const bool warm : {false, true}) {
    const auto algorithm = warm ? "sgld" : "mala";
    const Searched outcome =
        search_ledger({.settings = {.budget = 0.1, .searched_algorithms = {algorithm}},
                       .warm_start = warm,
                       .prior_fraction = 0.25},
                      table);
    EXPECT_EQ(outcome.priors, warm ? 3U : 9U);
    for (const search::Tried& trial : outcome.trials) {
      EXPECT_EQ(trial.settings.warm.wanted, warm);
      EXPECT_EQ(trial.settings.step.algorithm, algorithm);
      EXPECT_EQ(trial.settings.preparation.prior_fraction, 0.25);
    }
  }
}

TEST(Search, TriesMomentumUnasked) {
  const Searched outcome = search_ledger({.settings = {.budget = 0.3, .all_chains = true}},
                                         gaussian_table(200, 4, TargetKind::kSign, 2));
  std::set<std::string> tried;
  for (const search::Tried& trial : outcome.trials) tried.insert(trial.settings.step.algorithm);
  EXPECT_THAT(tried, ::testing::ElementsAre("sgld", "underdamped"));
}

TEST(Search, StopsWhenAsked) {
  EXPECT_THROW(search::choose_settings({}, gaussian_table(200, 4, TargetKind::kSign, 2),
                                       [](double done) { return done < 0.01; }),
               Interrupted);
}

struct Certified {
  double certificate;
  double true_risk;
  double training_risk;
};

Certified certify(SyntheticLaw law, std::uint64_t features, std::uint64_t seed,
                  std::optional<bool> warm) {
  const search::Request request{.settings = {.synthetic = law,
                                             .features = features,
                                             .preparation = {.test_fraction = 0, .rows = 60},
                                             .delta = 0.2,
                                             .seed = seed,
                                             .densities = {.wanted = false},
                                             .device = {.threads = 1},
                                             .budget = 0.04,
                                             .all_chains = true},
                                .warm_start = warm,
                                .scale_is_given = true};
  const InputRows rows = read_rows(request.settings);
  const Result result = run_on_cpu(make_plan(search_ledger(request, rows.table).chosen, rows));
  const auto best = [&](const char* name) { return result.curves[name][result.best].mean; };
  return {best("certificate_kept"), best("true_risk"), best("train_risk")};
}

// With as many weights as rows, the chosen models do far better on the table than on the law.
TEST(SearchCoverage, HoldsOverResampledTablesWhereTheTrainingRiskWouldNot) {
  constexpr int kTables = 100;
  constexpr double kLaxDelta = 0.2;
  const double allowed = kTables * kLaxDelta + 3 * std::sqrt(kTables * kLaxDelta * (1 - kLaxDelta));
  for (const auto& [law, features] :
       {std::pair{SyntheticLaw::kHalfspace, 4}, {SyntheticLaw::kRandomLabels, 50}}) {
    int failures = 0;
    int flattered = 0;
    double mean = 0;
    for (int seed = 0; seed < kTables; ++seed) {
      const Certified got =
          certify(law, features, seed, seed % 2 == 0 ? std::optional<bool>{} : false);
      failures += got.true_risk > got.certificate ? 1 : 0;
      flattered += got.true_risk > got.training_risk ? 1 : 0;
      mean += got.certificate / kTables;
    }
    EXPECT_LE(failures, law == SyntheticLaw::kHalfspace ? allowed : 1);
    EXPECT_GT(flattered, allowed);
    EXPECT_LT(mean, law == SyntheticLaw::kHalfspace ? 0.55 : 0.85);  // it says something
  }
}

}  // namespace
}  // namespace shoal::testing
