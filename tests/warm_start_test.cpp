#include "engine/warm_start.hpp"
#include "data/shuffle.hpp"

#include "data/synthetic.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

class WarmStarts : public ::testing::TestWithParam<const char*> {
 protected:
  static Settings settings() {
    return {.preparation = {.prior_fraction = 0.5},
            .model = GetParam(),
            .step = {.eta = 0.01, .beta = 100, .prior_std = 0.05},
            .warm = {.wanted = true, .eta = 0.1},
            .chains = 2000,
            .times = {0, 5}};
  }

  static std::vector<float> centre(const RawTable& table) {
    const Plan plan = make_plan(settings(), table);
    return train_centre(*cpu_backend(), plan, plan.warm.value_or(WarmStart{}), {});
  }
};

INSTANTIATE_TEST_SUITE_P(Models, WarmStarts,
                         ::testing::Values("linear", "logistic", "softmax", "mlp"));

TEST_P(WarmStarts, TheCentreDependsOnThePriorRowsAlone) {
  RawTable table = gaussian_table(400, 6, TargetKind::kSign, 1);
  const auto before = centre(table);
  const auto order = shuffled_order(400, 0);
  const auto spoil = [&](std::size_t place) {
    table.features[std::size_t{6} * order[place]] += 3;
    table.targets[order[place]] = table.targets[order[place]] == "1" ? "-1" : "1";
  };
  for (std::size_t place = 200; place < 400; ++place) spoil(place);
  EXPECT_EQ(centre(table), before);
  spoil(199);
  EXPECT_NE(centre(table), before);
}

TEST_P(WarmStarts, ChainsStartAboutTheCentreAtNoCostAndCertifyLess) {
  const RawTable table = gaussian_table(2000, 6, TargetKind::kSign, 1);
  const auto wanted = centre(table);
  const Result warm = run_on_cpu(make_plan(settings(), table));
  for (const std::size_t i : {std::size_t{0}, wanted.size() - 1}) {
    const auto weight = [&](std::size_t chain) { return warm.samples[chain * wanted.size() + i]; };
    EXPECT_TRUE(within_error(mean_of(2000, weight), wanted[i]));
  }
  EXPECT_EQ(warm.curves["kl_path"][0].mean, 0);
  Settings cold = settings();
  cold.warm = {};
  EXPECT_LT(warm.curves["certificate"][0].mean,
            run_on_cpu(make_plan(cold, table)).curves["certificate"][0].mean - 0.15);
}

}  // namespace
}  // namespace shoal::testing
