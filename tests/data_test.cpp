#include <algorithm>
#include <set>

#include "data/shuffle.hpp"
#include "data/synthetic.hpp"
#include "data/targets.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

using Strings = std::vector<std::string>;

TEST(Labels, TheLaterInSortedOrderIsPlusOne) {
  for (const auto& [first, later] : std::vector<std::pair<std::string, std::string>>{
           {"0", "1"}, {"-1", "+1"}, {"2", "4"}, {"9", "10"}, {"no", "yes"}}) {
    const Targets targets = binary_targets({.targets = {later, first, later}}, {});
    EXPECT_EQ(targets.values, (std::vector<double>{1, -1, 1}));
    EXPECT_EQ(targets.classes, (Strings{first, later}));
  }
}

TEST(Labels, SpellingsOfOneNumberAreOneClass) {
  EXPECT_EQ(binary_targets({.targets = {"1", "1.0", "+1", "0"}, .lines = {1, 2, 3, 4}}, {}).values,
            (std::vector<double>{1, 1, 1, -1}));
}

TEST(Labels, LetterCaseAndSpacesMakeNoClassAndTheCommonestSpellingIsShown) {
  const Targets targets = class_targets({.targets = {"Z\u00C4H", "not  ill", "Not ill", "z\u00E4h",
                                                     "not ill.", "z\u00E4h", "Not ill"},
                                         .lines = {1, 2, 3, 4, 5, 6, 7}});
  EXPECT_EQ(targets.values, (std::vector<double>{1, 0, 0, 1, 0, 1, 0}));
  EXPECT_EQ(targets.classes, (Strings{"Not ill", "z\u00E4h"}));
}

TEST(Labels, PositiveSetsSomeAgainstTheRest) {
  EXPECT_EQ(binary_targets({.targets = {"a", "b", "c"}}, {"a", "c"}).values,
            (std::vector<double>{1, -1, 1}));
}

TEST(Dataset, EveryRowLandsInExactlyOnePart) {
  const RawTable table = gaussian_table(569, 1, TargetKind::kNumber, 1);
  const Dataset data = prepare_dataset(table, numeric_targets(table), {.standardize = false}, 5);
  EXPECT_EQ(data.split.prior, 57U);
  EXPECT_EQ(data.split.certified, 398U);
  EXPECT_EQ(data.split.test, 114U);
  std::multiset<double> features;
  for (std::size_t row = 0; row < 569; ++row) {
    features.insert(data.matrix->features[row_stride(2) * row]);
    EXPECT_EQ(data.matrix->features[row_stride(2) * row + 1], 1);
  }
  EXPECT_EQ(features, std::multiset<double>(table.features.begin(), table.features.end()));
}

TEST(Dataset, ScalingDependsOnThePriorRowsAlone) {
  RawTable table = gaussian_table(100, 1, TargetKind::kNumber, 1);
  const auto order = shuffled_order(100, 5);
  table.remainders = {std::vector<float>(100)};
  for (std::size_t place = 0; place < 10; ++place) {
    table.features[order[place]] = 1e9;
    table.remainders[0][order[place]] = place % 2 == 0 ? 1 : 7;
    table.targets[order[place]] = "0.1";
  }
  const Dataset data = prepare_dataset(table, numeric_targets(table), {}, 5);
  EXPECT_NEAR(data.inputs[0].scaling.offset, 1e9 + 4, 1e-6);
  EXPECT_NEAR(data.inputs[0].scaling.divisor, 3, 1e-9);
  EXPECT_EQ(data.target_scaling.offset, 0.1);
  EXPECT_EQ(data.target_scaling.divisor, 1);
  EXPECT_EQ(data.matrix->features[0], -1);
  const Preparation centring{.standardize = false, .divisor = 2, .center = true};
  EXPECT_EQ(prepare_dataset(table, numeric_targets(table), centring, 5).matrix->features[0], -1.5);
}

TEST(Dataset, OneSeedHasTheSameTestRowsWhateverThePriorFraction) {
  const RawTable table = gaussian_table(333, 1, TargetKind::kNumber, 1);
  const auto test_targets = [&](double prior_fraction, std::uint64_t seed) {
    const Dataset data =
        prepare_dataset(table, numeric_targets(table),
                        {.prior_fraction = prior_fraction, .standardize = false}, seed);
    const auto& targets = data.matrix->targets;
    return std::vector(targets.begin() + data.split.test_rows().first, targets.end());
  };
  EXPECT_EQ(test_targets(0.05, 3).size(), 67U);
  EXPECT_EQ(test_targets(0.05, 3), test_targets(0.7, 3));
  EXPECT_NE(test_targets(0.05, 3), test_targets(0.05, 4));
}

TEST(Dataset, TestRowsChangeNothingButTheTestRisk) {
  RawTable table = gaussian_table(100, 6, TargetKind::kSign, 1);
  const Settings settings{.chains = 500, .times = {20}};
  const Result before = run_on_cpu(make_plan(settings, table));
  const auto order = shuffled_order(100, settings.seed);
  for (std::size_t place = 80; place < 100; ++place) {
    std::fill_n(&table.features[std::size_t{6} * order[place]], 6, 1e6);
  }
  const Result after = run_on_cpu(make_plan(settings, table));
  for (const Column& column : before.curves.columns) {
    if (std::isnan(column.at(0).mean)) continue;
    const bool reads_test_rows = column.name == "test_risk" || column.name == "gap";
    EXPECT_EQ(column.values[0].mean != after.curves[column.name][0].mean, reads_test_rows)
        << column.name;
  }
}

}  // namespace
}  // namespace shoal::testing
