// --synthetic, --rows and --label-noise.
#include <algorithm>
#include <set>

#include "custom_models.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

struct Experiment {
  const char* name;
  SyntheticLaw law;
  std::string model;
  std::optional<double> label_noise;
};

class TrueRisk : public ::testing::TestWithParam<Experiment> {};

INSTANTIATE_TEST_SUITE_P(Laws, TrueRisk,
                         ::testing::ValuesIn(std::vector<Experiment>{
                             {"Linear", SyntheticLaw::kLinear, "linear"},
                             {"DoubleWell", SyntheticLaw::kDoubleWell, "double-well"},
                             {"Logistic", SyntheticLaw::kHalfspace, "logistic"},
                             {"NoisyLogistic", SyntheticLaw::kHalfspace, "logistic", 0.2},
                             {"NoisySoftmax", SyntheticLaw::kHalfspace, "softmax", 0.1},
                             {"Network", SyntheticLaw::kHalfspace, "mlp"},
                             {"RegressionOnLabels", SyntheticLaw::kHalfspace, "linear"},
                             {"Custom", SyntheticLaw::kHalfspace, "own"},
                             {"RandomLabels", SyntheticLaw::kRandomLabels, "mlp"}}),
                         [](const auto& one) { return one.param.name; });

// Eight prior rows scale the features badly, which the closed forms must undo.
TEST_P(TrueRisk, IsThatOfAVeryLargeTestSet) {
  constexpr double kTestRows = 199'900;
  const auto own = CustomModel::of<CustomLogistic>("own", nullptr);
  const Curves curves =
      run_on_cpu(make_plan({.synthetic = GetParam().law,
                            .features = 3,
                            .preparation = {.prior_fraction = 4e-5,
                                            .test_fraction = 0.9995,
                                            .rows = 200'000,
                                            .label_noise = GetParam().label_noise},
                            .model = GetParam().model,
                            .custom = &own,
                            .step = {.eta = 0.02, .prior_std = 0.3},
                            .clip = 5,
                            .chains = 3,
                            .times = {0, 100},
                            .score_rows = kAllRows}))
          .curves;
  // Both are means over the same three models, and a risk in [0, 1] has a variance of at most 1/4.
  const double standard_error = std::sqrt(0.25 / kTestRows + 0.25 / (1 << 17));
  for (std::size_t time = 0; time < 2; ++time) {
    EXPECT_TRUE(within_error({curves["test_risk"][time].mean, standard_error},
                             curves["true_risk"][time].mean));
  }
}

std::multiset<float> training_targets(const Plan& plan) {
  const auto& targets = plan.problem.matrix->targets;
  return {targets.begin(), targets.begin() + plan.data.split.training_rows().count};
}

TEST(TrueRisk, OfARegressionIsSmoothInTheWeightsAndTendsToOne) {
  const SyntheticSource source{SyntheticLaw::kLinear, 1};
  const auto risk = [&](double slope) { return source.capped_loss({std::array{slope}, 0.3}, 1); };
  const double seam = 1 + std::sqrt(1.75);  // where its two formulas meet
  EXPECT_NEAR(risk(seam - 1e-9), risk(seam + 1e-9), 1e-8);
  for (const double slope : {1e3, 1e6, 1e9, 1e30}) EXPECT_NEAR(risk(slope), 1, 1 / slope);
}

TEST(Rows, TakeNestedRandomSubsetsAndLeaveATestFileWhole) {
  std::string csv;
  for (int row = 0; row < 105; ++row) csv += "1," + std::to_string(row) + "\n";
  RawTable table = table_of(csv);
  table.test_rows = 5;
  Settings settings{.preparation = kAsItStands};
  settings.preparation.rows = 10;
  const Plan few = make_plan(settings, table);
  settings.preparation.rows = 40;
  const auto more = training_targets(make_plan(settings, table));
  EXPECT_EQ(few.data.split.certified, 10U);
  EXPECT_EQ(few.problem.matrix->targets.at(10), 100);
  EXPECT_EQ(few.problem.matrix->targets.size(), 15U);
  EXPECT_TRUE(std::ranges::includes(more, training_targets(few)));
  EXPECT_EQ(std::set(more.begin(), more.end()).size(), 40U);
  EXPECT_GT(*more.rbegin(), 60);
}

TEST(LabelNoise, MovesItsShareOfRowsEvenlyToTheOtherClasses) {
  std::string csv = "x,y\n1,b\n1,c\n";
  for (int row = 0; row < 30'000; ++row) csv += "0,a\n";
  Settings settings{.preparation = kAsItStands};
  settings.preparation.label_noise = 0.3;
  const Plan plan = make_plan(settings, table_of(csv));
  const auto& targets = plan.problem.matrix->targets;
  for (const auto& [label, share] : {std::pair{0.0F, 0.7}, {1.0F, 0.15}, {2.0F, 0.15}}) {
    const auto has = [&, wanted = label](std::size_t row) {
      return targets[row] == wanted ? 1 : 0;
    };
    EXPECT_TRUE(within_error(mean_of(targets.size(), has), share));
  }
}

}  // namespace
}  // namespace shoal::testing
