// Where rows come in groups, the groups are split, scored and counted.
#include <gmock/gmock.h>

#include <set>

#include "coverage.hpp"
#include "oracle.hpp"
#include "visits.hpp"

namespace shoal::testing {
namespace {

std::size_t uneven(std::size_t patient) { return patient % 10 == 0 ? 40 : 1 + patient % 3; }

Plan uneven_plan(std::uint64_t score_rows, std::vector<std::uint64_t> hidden = {}) {
  return make_plan({.hidden = std::move(hidden),
                    .step = {.prior_std = 1},
                    .chains = 2048,
                    .times = {0},
                    .score_rows = score_rows},
                   table_of(visits({.patients = 100, .rows_of = uneven}, 0)));
}

TEST(Groups, StayWholeAndAreSplitByTheirNumber) {
  const RawTable table = table_of(visits({.patients = 100, .rows_of = uneven}, 0));
  const Dataset data = make_plan({}, table).data;
  EXPECT_EQ(data.draws.prior, 10U);
  EXPECT_EQ(data.draws.certified, 70U);
  EXPECT_EQ(data.draws.test, 20U);
  std::set<std::uint32_t> patients;
  for (std::uint32_t part = 0; part < 3; ++part) {
    std::set<std::uint32_t> own;
    data.split.part(part).for_each([&](auto row) { own.insert(table.group_of(data.order[row])); });
    EXPECT_EQ(own.size(), data.draws.part(part).count);
    patients.merge(own);
  }
  EXPECT_EQ(patients.size(), 100U);
  EXPECT_EQ(std::set(data.order.begin(), data.order.end()).size(), table.rows());
}

TEST(Groups, EachWeighsTheSameInTheRiskOnEveryInstructionSet) {
  for (const Plan& plan : {uneven_plan(kAllRows), uneven_plan(kAllRows, {3})}) {
    for (const cpu::Target* target : cpu::supported_targets()) {
      const Problem& problem = plan.problem;
      const Replay chain(*cpu::open_backend(*target, 1)->make_worker(problem, {}), problem, 3);
      const std::vector<double> weights(chain.weights.begin(), chain.weights.end());
      const Oracle oracle{&plan};
      const auto by_group = [&](RowRange draws) {
        return mean_of(draws.count,
                       [&](std::size_t i) {
                         return oracle.risk(plan.data.rows_of(draws.first + i), weights);
                       })
            .mean;
      };
      const double certified = by_group(plan.data.draws.certified_rows());
      EXPECT_NEAR(chain.last(Quantity::kTrainRisk), certified, 1e-6);
      EXPECT_NEAR(chain.last(Quantity::kTestRisk), by_group(plan.data.draws.test_rows()), 1e-6);
      EXPECT_NEAR(chain.last(Quantity::kTrainLoss), oracle.training_loss(weights), 1e-4);
      EXPECT_GT(std::abs(oracle.risk(problem.split.certified_rows(), weights) - certified), 1e-3);
    }
  }
}

// The chains are the same, so only the sampled rows differ.
TEST(Groups, SampledRowsEstimateTheMeanOverGroups) {
  const Plan exact = uneven_plan(kAllRows);
  const Plan sampled = uneven_plan(12);
  const auto backend = cpu_backend(1);
  const auto one = backend->make_worker(exact.problem, {});
  const auto other = backend->make_worker(sampled.problem, {});
  // A model's sign flips its errors, so the difference is weighed by which side it is on.
  const Estimate difference = mean_of(2000, [&](std::size_t chain) {
    const double risk = Replay(*one, exact.problem, chain).last(Quantity::kTrainRisk);
    const double guess = Replay(*other, sampled.problem, chain).last(Quantity::kTrainRisk);
    return (guess - risk) * (risk - 0.5);
  });
  EXPECT_GT(difference.standard_error, 1e-5);
  EXPECT_TRUE(within_error(difference, 0));
}

// Each patient's label is a coin flip, so every model errs on half of all new patients.
TEST(Groups, CoverageHoldsOver200DataSetsButNotIfRowsAreCounted) {
  Covered by_group;
  Covered by_row;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const std::string csv = visits(
        {.patients = 30, .features = 30, .rows_of = [](auto one) { return 10 + one % 21; }}, seed);
    const auto certificate = [&](const std::string& group) {
      const Settings settings{.columns = {.group = group},
                              .chains = 32,
                              .times = {0, 10, 60},
                              .delta = kDelta,
                              .seed = seed,
                              .densities = {.wanted = false}};
      return run_on_cpu(make_plan(settings, parse_csv_table(csv, "visits.csv", settings.columns)))
          .at_best("certificate");
    };
    by_group.add(certificate(""), 0.5);
    by_row.add(certificate("none"), 0.5);
  }
  EXPECT_TRUE(by_group.holds_within(0.35));
  EXPECT_TRUE(by_row.fails_on(0.9));
}

TEST(Groups, TheLatestAreTheTestRowsWhenOrdered) {
  const Settings settings{.columns = {.order_by = "date"}};
  const RawTable table = parse_csv_table(visits({.patients = 100, .rows_of = uneven}, 0),
                                         "visits.csv", settings.columns);
  const Dataset data = make_plan(settings, table).data;
  const auto last_visits = [&](RowRange draws) {
    std::set<double> times;
    draws.for_each([&](std::uint32_t draw) {
      double last = 0;
      data.rows_of(draw).for_each(
          [&](auto row) { last = std::max(last, table.times[data.order[row]]); });
      times.insert(last);
    });
    return times;
  };
  EXPECT_EQ(data.draws.test, 20U);
  EXPECT_LE(*last_visits(data.draws.training_rows()).rbegin(),
            *last_visits(data.draws.test_rows()).begin());
  EXPECT_THAT(data.scope, ::testing::HasSubstr("no later row is covered"));
}

}  // namespace
}  // namespace shoal::testing
