// The best of many chains, as one fixed model.
#include "bounds/kl_inverse.hpp"
#include "engine/pilot.hpp"
#include "oracle.hpp"

namespace shoal::testing {
namespace {

TEST(OneModel, IsTheChainWithTheLeastCertificateAndPaysForAllOfThem) {
  constexpr std::uint64_t kCandidates = 40;
  Settings settings{.chains = kCandidates, .times = {10, 60}, .one_model = true};
  const Plan plan = make_plan(settings);
  const Result result = run_on_cpu(plan);
  ASSERT_GT(result.ledger_weight, 1);

  const Problem tuned = tuned_by_pilot(*cpu_backend(), plan.problem, kCandidates, {});
  const auto worker = cpu_backend()->make_worker(tuned, {});
  std::vector<double> bounds;
  std::vector<std::vector<float>> models;
  for (std::uint64_t chain = 0; chain < kCandidates; ++chain) {
    const Replay replay(*worker, tuned, chain);
    const auto& last = models.emplace_back(replay.weights.begin() + 31, replay.weights.end());
    const double nats = replay.last(Quantity::kKlPath) +
                        result.ledger_weight * std::log(kCandidates / (0.06 * 0.05 / 2)) +
                        std::log(2 * std::sqrt(398) / (0.7 * 0.05));
    const double risk =
        Oracle{&plan}.risk(plan.data.split.certified_rows(), {last.begin(), last.end()});
    bounds.push_back(kl_inverse(risk, nats / 398));
  }
  const auto best = std::ranges::min_element(bounds);
  EXPECT_NEAR(result.curves["certificate"][1].mean, *best, 1e-6);
  EXPECT_EQ(result.curves["certificate_kept"][1].mean, result.curves["certificate"][1].mean);
  EXPECT_EQ(result.curves["chosen_chain"][1].mean, best - bounds.begin());
  const std::vector<float>& chosen = models[best - bounds.begin()];
  EXPECT_EQ(std::vector(result.samples.begin() + 31, result.samples.end()), chosen);
  EXPECT_NEAR(result.curves["test_risk"][1].mean,
              Oracle{&plan}.risk(plan.data.split.test_rows(), {chosen.begin(), chosen.end()}),
              1e-6);

  settings.one_model = false;
  EXPECT_EQ(run_on_cpu(make_plan(settings)).curves["certificate_law"][1].mean,
            result.curves["certificate_law"][1].mean);
}

}  // namespace
}  // namespace shoal::testing
