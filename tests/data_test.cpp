#include <algorithm>
#include <set>

#include "data/synthetic.hpp"
#include "data/targets.hpp"
#include "shoal/errors.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

using Strings = std::vector<std::string>;

Strings names_of(const RawTable& table) {
  Strings names;
  for (const TableColumn& column : table.columns.features) names.push_back(column.name);
  return names;
}

TEST(Csv, OrdinarySavingsReadAsTheCleanFile) {
  for (const char* text :
       {"a,b,y\n1,2.5,no\n-3,4,yes\n5,6e1,no\n", "\uFEFFa,b,y\n1,2.5,no\n-3,4,yes\n5,6e1,no",
        "a,b,y\r\n1,2.5,no\r\n-3,4,yes\r\n5,60,no\r\n\r\n", "a,b,y\r1,2.5,no\r-3,4,yes\r5,60,no\r",
        "\"a\",\"b\",\"y\"\n\"1\",\"2.5\",\"no\"\n-3,4,\"yes\"\n5,60,no\n",
        "\n a , b , y \n+1, 2.50 ,no \n,,\n-3,4, yes\n5,60.,no\n"}) {
    SCOPED_TRACE(text);
    const RawTable table = table_of(text);
    EXPECT_EQ(names_of(table), (Strings{"a", "b"}));
    EXPECT_EQ(table.features, (std::vector<double>{1, 2.5, -3, 4, 5, 60}));
    EXPECT_EQ(table.targets, (Strings{"no", "yes", "no"}));
  }
}

TEST(Csv, QuotesHoldCommasQuotesAndLineEnds) {
  const RawTable table = table_of("\"size, \"\"cm\"\"\",\"two\nlines\",y\n1,2,\"no, never\"\n");
  EXPECT_EQ(names_of(table), (Strings{"size, \"cm\"", "two\nlines"}));
  EXPECT_EQ(table.targets, Strings{"no, never"});
  EXPECT_EQ(table.lines[0], 3U);
}

TEST(Csv, AHeaderIsNeverARowAndARowIsNeverAHeader) {
  EXPECT_EQ(table_of("1,2,no\n3,4,yes\n").rows(), 2U);
  EXPECT_EQ(table_of("1,2,0\n3,4,1\n").rows(), 2U);
  EXPECT_EQ(table_of("a,2020,y\n3,4,1\n").rows(), 1U);
  EXPECT_EQ(table_of("0,1,2,3\n3,4,1,7\n").rows(), 1U);
  EXPECT_EQ(parse_csv_table("2019,2020,y\n3,4,no\n", "t", {.target = "y"}).rows(), 1U);
  EXPECT_THROW(table_of("1,2,x3,4,0\n1,2,3,4,1\n"), InputError);
  EXPECT_THROW(table_of("?,NA,0\n1,2,1\n"), InputError);
}

TEST(Csv, ColumnsAreChosenByNameOrNumber) {
  const RawTable table =
      parse_csv_table("id,y,a,note\nx7,1,2,hello\n", "t", {.target = "2", .ignore = {"1", "note"}});
  EXPECT_EQ(table.target_name(), "y");
  EXPECT_EQ(names_of(table), Strings{"a"});
  EXPECT_EQ(table.features, std::vector<double>{2});
}

TEST(Labels, TheLaterInSortedOrderIsPlusOne) {
  for (const auto& [first, later] : std::vector<std::pair<std::string, std::string>>{
           {"0", "1"}, {"-1", "+1"}, {"2", "4"}, {"9", "10"}, {"no", "yes"}}) {
    const Targets targets = binary_targets({.targets = {later, first, later}}, {});
    EXPECT_EQ(targets.values, (std::vector<double>{1, -1, 1}));
    EXPECT_EQ(targets.classes, (Strings{first, later}));
  }
}

TEST(Labels, SpellingsOfOneNumberAreOneClass) {
  EXPECT_EQ(binary_targets({.targets = {"1", "1.0", "+1", "0"}}, {}).values,
            (std::vector<double>{1, 1, 1, -1}));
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
  for (std::size_t place = 0; place < 10; ++place) {
    table.features[order[place]] = place % 2 == 0 ? 1e9 + 1 : 1e9 + 7;
    table.targets[order[place]] = "0.1";
  }
  const Dataset data = prepare_dataset(table, numeric_targets(table), {}, 5);
  EXPECT_NEAR(data.feature_scaling[0].offset, 1e9 + 4, 1e-6);
  EXPECT_NEAR(data.feature_scaling[0].divisor, 3, 1e-9);
  EXPECT_EQ(data.target_scaling.offset, 0.1);
  EXPECT_EQ(data.target_scaling.divisor, 1);
  EXPECT_EQ(data.matrix->features[0], -1);
  const Preparation centring{.standardize = false, .divisor = 2, .center = true};
  EXPECT_EQ(prepare_dataset(table, numeric_targets(table), centring, 5).matrix->features[0], -1.5);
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
