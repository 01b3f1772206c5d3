// The hold-out's bound, its training, and the bins.
#include "bounds/hold_out.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <boost/math/distributions/binomial.hpp>
#include <numeric>

#include "analysis/row_risks.hpp"
#include "bounds/kl_inverse.hpp"
#include "data/shuffle.hpp"
#include "data/synthetic.hpp"
#include "engine/warm_start.hpp"
#include "plan/model_plan.hpp"
#include "search/search.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

TEST(HoldOutBound, IsClopperAndPearsonsForCountsAndTheKlInverseOtherwise) {
  const double bound = hold_out_bound({7.0 / 284, 284, true}, 0.05);
  EXPECT_NEAR(bound, 0.045796, 1e-6);
  EXPECT_NEAR(cdf(boost::math::binomial(284, bound), 7), 0.05, 1e-9);
  EXPECT_NEAR(hold_out_bound({0, 100, true}, 0.05), 1 - std::pow(0.05, 0.01), 1e-9);
  EXPECT_EQ(hold_out_bound({7.0 / 284, 284}, 0.05), kl_inverse(7.0 / 284, -std::log(0.05) / 284));
  EXPECT_EQ(hold_out_bound({1, 9, true}, 0.05), 1);
  EXPECT_EQ(hold_out_bound({0, 0, true}, 0.05), 1);
  EXPECT_EQ(hold_out_bound({NAN, 9, true}, 0.05), 1);
}

// Large enough for a first look, which then takes more rows.
TEST(HoldOutSearch, NoHeldOutRowShapesTheModelOrTheSplit) {
  for (const auto& [rows, balanced] : {std::pair{300U, true}, {4100U, false}}) {
    RawTable table = gaussian_table(rows, 3, TargetKind::kSign, 1);
    search::Request request{.settings = {.preparation = {.test_fraction = 0},
                                         .balanced = balanced,
                                         .budget = 1,
                                         .method = Method::kHoldOut}};
    const auto first = search::choose_settings(request, table).hold_out.value_or(search::HoldOut{});
    const auto order = shuffled_order(rows, 0);
    for (const std::size_t row : std::span(order).subspan(first.rows.prior)) {
      table.targets[row] = row % 9 == 0 ? "1" : "-1";
      table.features[3 * row] *= 50;
    }
    request.settings.device.threads = 1;
    const auto second =
        search::choose_settings(request, table).hold_out.value_or(search::HoldOut{});
    EXPECT_EQ(second.rows.prior, first.rows.prior);
    EXPECT_EQ(second.weights, first.weights);
    EXPECT_NE(second.test.bound, first.test.bound);
  }
}

TEST(HoldOutSearch, SpendsNoMoreThanItsBudgetOnAWideTable) {
  const RawTable table = gaussian_table(400, 600, TargetKind::kSign, 3);
  for (const double budget : {0.5, 2.0}) {
    const double seconds = search::choose_settings({.settings = {.budget = budget}}, table).seconds;
    EXPECT_LT(seconds, 1.1 * budget);
    EXPECT_GT(seconds, 0.3 * budget);
  }
}

TEST(WarmChains, TheWideNetworkGivesTheMeanOfTheNarrowOnesOutputs) {
  for (const bool bias : {true, false}) {
    const Plan plan = make_plan({.preparation = {.prior_fraction = 0.5, .bias = bias},
                                 .hidden = {5, 3},
                                 .activation = Activation::kTanh,
                                 .warm = {.eta = 0.3, .steps = 1, .chains = 3},
                                 .hold_out = true},
                                gaussian_table(60, 4, TargetKind::kClass, 1, 3));
    // The narrow ones are taken from the very simulation that trains them.
    std::vector<float> members;
    Problem narrow;
    const auto backend = cpu_backend();
    const auto replay = [&](const Problem& problem, std::uint64_t chains) {
      narrow = problem;
      members.resize(chains * problem.dimension);
      simulate(*backend, problem, {kWarmStartChain, chains, members.data(), members.size()});
    };
    const auto wide =
        train_centre({*backend, nullptr, replay}, plan, plan.warm.value_or(WarmStart{}), {});
    const std::vector<std::uint32_t> rows{0, 1, 2, 3, 4};
    std::vector<float> mean(rows.size() * 3);
    for (std::size_t first = 0; first < members.size(); first += narrow.dimension) {
      const auto own = model_outputs(on_rows(narrow, rows), &members[first]);
      for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += own[i] / 3;
    }
    EXPECT_EQ(plan.problem.layers[1].outputs, 9U);
    EXPECT_THAT(model_outputs(on_rows(plan.problem, rows), wide.data()),
                ::testing::Pointwise(::testing::FloatNear(1e-6F), mean));
  }
}

TEST(Bins, AreRampsBetweenQuantilesOfThePriorRowsAndSkipFlags) {
  std::string csv = "x,flag,spike,y\n";
  for (int i = 0; i < 1000; ++i) {
    csv += fmt::format("{}.5,{},{},{}\n", i * 7 % 1000, i % 2, i % 5 > 0 ? 0 : i + 0.25, i % 3 % 2);
  }
  const RawTable table = table_of(csv);
  const Plan plan = make_plan({.preparation = {.prior_fraction = 0.5, .bins = 4}}, table);
  std::array<std::vector<std::size_t>, 3> bins;
  for (std::size_t i = 0; i < plan.data.inputs.size(); ++i) {
    const Input& input = plan.data.inputs[i];
    if (input.kind == Input::Kind::kBin) bins.at(input.feature).push_back(i);
  }
  ASSERT_EQ(bins[0].size(), 4U);
  EXPECT_TRUE(bins[1].empty());
  EXPECT_GE(bins[2].size(), 2U) << "the zeros must not take all the bins";

  std::vector<double> prior(plan.data.split.prior);
  for (std::size_t i = 0; i < prior.size(); ++i) prior[i] = table.feature(plan.data.order[i], 0);
  std::ranges::sort(prior);
  const Matrix& matrix = *plan.problem.matrix;
  for (std::size_t row = 0; row < 1000; row += 7) {
    for (std::size_t k = 0; k < 4; ++k) {
      const double low = prior[50 + 100 * k];
      const double along =
          (table.feature(plan.data.order[row], 0) - low) / (prior[150 + 100 * k] - low);
      EXPECT_NEAR(matrix.features[row * row_stride(matrix.width) + bins[0][k]],
                  std::clamp(along, 0.0, 1.0) - 0.5, 1e-6);
    }
  }
}

TEST(Balanced, ChainsTrainOnEvenClassesAndAreScoredOnTheSameRows) {
  RawTable table = gaussian_table(400, 2, TargetKind::kSign, 1);
  for (std::uint32_t row = 0; row < 400; ++row) {
    table.targets[row] = table.feature(row, 0) > 1.2 ? "1" : "-1";
    table.groups.push_back(row / 2);
  }
  const Plan plan =
      make_plan({.balanced = true, .chains = 4, .time = 20, .one_model = true}, table);
  const Problem even = with_balanced_classes(plan.problem, plan.data);
  const auto trained = std::span(even.matrix->targets).first(even.split.training_rows().count);
  EXPECT_EQ(std::reduce(trained.begin(), trained.end()), 0);

  const Result result = run_on_cpu(plan);
  std::vector<std::uint32_t> rows(plan.data.split.certified);
  std::iota(rows.begin(), rows.end(), plan.data.split.prior);
  const auto risks = row_risks(on_rows(plan.problem, rows), &result.samples[result.best * 3]);
  EXPECT_NEAR(result.at_best("train_risk"),
              std::reduce(risks.begin(), risks.end()) / static_cast<double>(risks.size()), 1e-6);
}

}  // namespace
}  // namespace shoal::testing
