// Labelled rows refute a certificate that is too low, and hardly ever one that is true.
#include "analysis/refutation.hpp"

#include <boost/math/distributions/binomial.hpp>

#include "analysis/row_risks.hpp"
#include "oracle.hpp"
#include "visits.hpp"

namespace shoal::testing {
namespace {

TEST(LowerLimit, IsClopperAndPearsonsForErrorsThatAreCounted) {
  EXPECT_NEAR(lower_limit({277.0 / 284, 284, true}, 0.05), 1 - 0.045796, 1e-6);
  EXPECT_NEAR(lower_limit({1, 10, true}, 1e-3), std::pow(1e-3, 0.1), 1e-12);
  EXPECT_EQ(lower_limit({0, 10, true}, 1e-3), 0);
  EXPECT_EQ(lower_limit({NAN, 10}, 1e-3), 0);
}

// Draws of 0 or `size`, whose exact law is binomial. A size of 1 is the worst case.
TEST(LowerLimit, PassesTheTruthAtMostAlphaOfTheTimeAndNotFarLess) {
  constexpr double kAlpha = 1e-3;
  for (const int draws : {12, 150, 2000}) {
    for (const double size : {1.0, 0.6}) {
      const boost::math::binomial law(draws, 0.2);
      double passes = 0;
      for (int count = 0; count <= draws; ++count) {
        const double limit =
            lower_limit({size * count / draws, static_cast<double>(draws)}, kAlpha);
        if (limit > size * 0.2) passes += pdf(law, count);
      }
      EXPECT_LE(passes, kAlpha) << draws;
      EXPECT_TRUE(size < 1 || passes > kAlpha / 50) << draws << ": " << passes;
    }
  }
}

TEST(RowRisks, AreExactForFewModelsAndUnbiasedForMany) {
  const Plan plan = make_plan({.preparation = kAsItStands, .step = {.prior_std = 1}},
                              gaussian_table(9000, 2, TargetKind::kSign, 0));
  const std::vector<double> good{1, 1};
  const std::vector<double> poor{1, -2};
  const auto exact = [&](std::size_t row) {
    const RowRange one{static_cast<std::uint32_t>(row), 1};
    return 0.75 * Oracle{&plan}.risk(one, good) + 0.25 * Oracle{&plan}.risk(one, poor);
  };
  const auto risks_of = [&](std::size_t models) {
    std::vector<float> weights;
    for (std::size_t i = 0; i < models; ++i) {
      for (const double weight : 4 * i < 3 * models ? good : poor)
        weights.push_back(static_cast<float>(weight));
    }
    return mean_row_risks(plan.problem, weights);
  };
  const auto few = risks_of(4);
  for (std::size_t row = 0; row < few.size(); ++row) ASSERT_EQ(few[row], exact(row));
  const auto many = risks_of(400);
  const Estimate error =
      mean_of(many.size(), [&](std::size_t row) { return many[row] - exact(row); });
  EXPECT_GT(error.standard_error, 0);
  EXPECT_TRUE(within_error(error, 0));
}

// The hardest case for a false alarm: the certificate is the true risk itself, one half, and the
// rows of a group all err together.
TEST(Refutation, IsRareWhereTheCertificateIsExactlyTrueUnlessRowsAreCounted) {
  constexpr int kRuns = 400;
  int alarms = 0;
  int alarms_by_row = 0;
  for (std::uint64_t seed = 0; seed < kRuns; ++seed) {
    const std::string csv = visits(
        {.patients = 60, .features = 1, .rows_of = [](auto one) { return 5 + one % 30; }}, seed);
    const auto alarmed = [&](const std::string& group) {
      const Settings settings{.columns = {.group = group},
                              .chains = 1,
                              .times = {0},
                              .seed = seed,
                              .densities = {.wanted = false}};
      const Plan plan = make_plan(settings, parse_csv_table(csv, "visits.csv", settings.columns));
      Result result = run_on_cpu(plan);
      for (Column& column : result.curves.columns) {
        if (column.name.starts_with("certificate")) column.values = {{0.5}};
      }
      const auto latest =
          check_latest_rows(plan, result, mean_row_risks(plan.problem, result.samples));
      return check_test_rows(plan, result) || (latest && latest->kind == kRefuted) ? 1 : 0;
    };
    alarms += alarmed("");
    alarms_by_row += alarmed("none");
  }
  EXPECT_LE(alarms, 2);  // three or more have a chance below 0.6 %, even at the full level
  EXPECT_GT(alarms_by_row, kRuns / 10);
}

}  // namespace
}  // namespace shoal::testing
