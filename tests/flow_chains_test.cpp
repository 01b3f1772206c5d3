// The grid's density against a histogram of the chains, which share none of its code for a step.
#include <algorithm>
#include <cmath>
#include <utility>

#include "flow_test.hpp"

namespace shoal::testing {
namespace {

class FlowAndChains : public FlowTest {
 protected:
  static constexpr std::size_t kChains = 100'000;
  static constexpr double kStandardErrors = 5;
  // In each bin but the last, so that a count is as good as normal.
  static constexpr double kLeastShare = 0.02;

  // For one weight, at two times.
  void expect_same_law(const std::string& flow_options, const std::string& run_options) const {
    SCOPED_TRACE(flow_options);
    ASSERT_EQ(flow(flow_options).at("t").size(), 2U);
    const auto arrays = densities();
    const std::vector<double>& places = arrays.at("w0").values;
    const double spacing = places[1] - places[0];
    ASSERT_NO_FATAL_FAILURE(run_ok(run_options + " --chains 100000 --keep 100000 --device cpu"));
    const std::vector<float> weights = samples("(2, 100000, 1)");
    for (std::size_t time = 0; time < 2; ++time) {
      std::vector<float> sorted(&weights.at(time * kChains), &weights[time * kChains] + kChains);
      std::ranges::sort(sorted);
      auto counted = sorted.begin();
      double share = 0;
      double left = 1;
      int bins = 0;
      for (std::size_t node = 0; node < places.size(); ++node) {
        share += arrays.at("posterior").values.at(time * places.size() + node) * spacing;
        if (std::min(share, left - share) < kLeastShare && node + 1 < places.size()) continue;
        const auto end = std::ranges::upper_bound(sorted, places[node] + spacing / 2);
        EXPECT_NEAR(static_cast<double>(end - counted) / kChains, share,
                    kStandardErrors * std::sqrt(share * (1 - share) / kChains))
            << "in the bin up to " << places[node] << " at time " << time;
        counted = end;
        left -= std::exchange(share, 0);
        ++bins;
      }
      EXPECT_GE(bins, 15);
    }
  }

  void expect_same_law(const std::string& options) const { expect_same_law(options, options); }
};

TEST_F(FlowAndChains, AgreeOnTheDoubleWell) {
  expect_same_law(SHOAL_EXAMPLES "/double-well.toml --times 15,150");
}

// With so little noise of the step's own that the batches shape the law.
TEST_F(FlowAndChains, AgreeOnMiniBatches) {
  for (const char* batch : {"--batch 5", "--batch 1 --clip 0.5", "--batch 2 --loss-bound 1"}) {
    expect_same_law(rows() + "--sigma 0.02 --prior-std 0.15 --times 2,20 " + batch);
  }
}

TEST_F(FlowAndChains, AgreeOnOtherNoiseAndNone) {
  for (const char* step : {"--noise laplace --sigma 0.1 --lambda 0.5 --init-std 0.1 --batch 1",
                           "--box 0.5 --sigma 0.1 --batch 2",
                           "--algorithm sgd --lambda 0.5 --prior-std 0.5 --batch 1"}) {
    expect_same_law(rows() + "--times 2,12 " + step);
  }
}

TEST_F(FlowAndChains, AgreeAboutAWarmStart) {
  expect_same_law(
      "--synthetic halfspace --features 1 --no-bias --rows 100 --warm-start --eta 0.5 --beta 20 "
      "--prior-std 0.5 --batch 4 --times 2,10");
  EXPECT_GT(flow_json()["grid"][0]["centre"], 1);
}

class OwnFlowAndChains : public FlowAndChains {
 protected:
  [[nodiscard]] std::string program() const override { return SHOAL_POISSON; }
};

TEST_F(OwnFlowAndChains, Agree) {
  expect_same_law("--data " SHOAL_EXAMPLES
                  "/poisson/visits.csv --no-bias --ignore distance --rows 100 --warm-start "
                  "--eta 0.01 --beta 5 --prior-std 0.2 --batch 2 --loss-bound 5 --times 2,10");
}

}  // namespace
}  // namespace shoal::testing
