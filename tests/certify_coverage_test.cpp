// `certify` on many tables from a finite population, whose true risks are so known exactly.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "analysis/one_model_claims.hpp"
#include "analysis/row_risks.hpp"
#include "engine/warm_start.hpp"
#include "support.hpp"
#include "workflows/workflows.hpp"

namespace shoal::testing {
namespace {

constexpr int kCertifiedTables = 200;
constexpr double kLooseDelta = 0.2;
const double kAllowedFailures = kCertifiedTables * kLooseDelta +
                                3 * std::sqrt(kCertifiedTables * kLooseDelta * (1 - kLooseDelta));

// Groups of rows that resemble each other and mostly share a label. Large groups are the easier
// ones, so that a mean over rows would be too low.
class Population {
 public:
  static constexpr std::size_t kGroups = 1500;
  static constexpr std::size_t kFeatures = 12;

  explicit Population(const std::vector<int>& sizes) {
    std::mt19937_64 random(7);
    std::normal_distribution<double> normal;
    for (std::size_t group = 0; group < kGroups; ++group) {
      const int size = sizes[group % sizes.size()];
      std::vector<double> centre(kFeatures);
      for (double& value : centre) value = normal(random);
      const double score = centre[0] - 0.4 + normal(random) / size;
      auto& rows = groups_.emplace_back(size, centre);
      for (std::vector<double>& row : rows) {
        for (double& value : row) value += 0.2 * normal(random);
        row.push_back(score + 0.2 * normal(random) > 0 ? 1 : 0);
      }
    }
  }

  [[nodiscard]] DataTable table(const std::vector<std::size_t>& groups) const {
    DataTable columns{{"patient", DataColumn::Words{}}};
    for (std::size_t i = 0; i <= kFeatures; ++i) {
      columns.push_back({i < kFeatures ? "x" + std::to_string(i) : "y", DataColumn::Numbers{}});
    }
    for (std::size_t draw = 0; draw < groups.size(); ++draw) {
      for (const auto& row : groups_[groups[draw]]) {
        std::get<DataColumn::Words>(columns[0].cells).push_back("p" + std::to_string(draw));
        for (std::size_t i = 0; i < row.size(); ++i) {
          std::get<DataColumn::Numbers>(columns[i + 1].cells).push_back(row[i]);
        }
      }
    }
    return columns;
  }

  [[nodiscard]] Call call(const char* command, int seed,
                          std::map<std::string, std::string> options) const {
    constexpr std::size_t kDraws = 100;
    std::mt19937_64 random(seed);
    std::vector<std::size_t> drawn(kDraws);
    for (std::size_t& group : drawn) group = random() % kGroups;
    Call made{.command = command, .table = std::make_shared<const MemoryTable>(table(drawn))};
    options.insert({{"data", "-"},
                    {"group", "patient"},
                    {"delta", std::to_string(kLooseDelta)},
                    {"test-fraction", "0"},
                    {"device", "cpu"},
                    {"threads", "1"}});
    for (const auto& [name, value] : options) made.options[name] = {"--" + name, value};
    return made;
  }

  // Within the two classes, and then over all rows: the mean over groups of each one's error rate.
  [[nodiscard]] std::array<double, 3> true_risks(const Plan& plan, const float* weights) {
    if (whole_.rows() == 0) {
      std::vector<std::size_t> all(kGroups);
      std::iota(all.begin(), all.end(), 0U);
      whole_ = read_table(table(all), {.group = "patient"});
    }
    std::vector<std::uint32_t> order(whole_.rows());
    std::iota(order.begin(), order.end(), 0U);
    const std::vector<double> no_targets(order.size());
    Problem problem = plan.problem;
    problem.matrix =
        std::make_shared<const Matrix>(scaled_matrix(whole_, no_targets, order, plan.data, true));
    const std::vector<float> scores = model_outputs(on_rows(problem, order), weights);
    std::array<Sampled, 3> means;
    const float* score = scores.data();
    for (const auto& group : groups_) {
      std::array<Sampled, 3> own;
      for (const auto& row : group) {
        const double error = (*score++ > 0) == (row.back() > 0) ? 0 : 1;
        own.at(static_cast<std::size_t>(row.back())).add(error);
        own[2].add(error);
      }
      for (std::size_t i = 0; i < own.size(); ++i) {
        if (own.at(i).draws > 0) means.at(i).add(own.at(i).mean);
      }
    }
    return {means[0].mean, means[1].mean, means[2].mean};
  }

  [[nodiscard]] bool fails(const workflows::FinishedRun& run) {
    const Result& result = run.result;
    const auto truth =
        true_risks(run.plan, &result.samples[result.best * run.plan.problem.dimension]);
    bool failed = truth[2] > result.at_best("certificate");
    for (std::size_t i = 0; result.card && i < 2; ++i) {
      failed = failed || truth.at(i) > result.card->classes.at(i).bound;
    }
    return failed;
  }

 private:
  std::vector<std::vector<std::vector<double>>> groups_;
  RawTable whole_;
};

struct CoverageCase {
  const char* name;
  std::vector<int> sizes;
  const char* method;
  double says_at_most;  // on average
};

class CertifyCoverage : public ::testing::TestWithParam<CoverageCase> {};

TEST_P(CertifyCoverage, TheHeadlineAndTheClassBoundsHoldTogether) {
  Population population(GetParam().sizes);
  int failures = 0;
  double mean = 0;
  for (int seed = 0; seed < kCertifiedTables; ++seed) {
    const auto run = workflows::certify(
        population.call("certify", seed, {{"budget", "0.04"}, {"method", GetParam().method}}));
    ASSERT_TRUE(run.result.card);
    failures += population.fails(run) ? 1 : 0;
    mean += run.result.at_best("certificate") / kCertifiedTables;
  }
  RecordProperty("failures", failures);
  EXPECT_LE(failures, kAllowedFailures);
  EXPECT_LT(mean, GetParam().says_at_most);
}

INSTANTIATE_TEST_SUITE_P(Tables, CertifyCoverage,
                         ::testing::Values(CoverageCase{"Rows", {1}, "auto", 0.45},
                                           CoverageCase{"Groups", {1, 3, 3, 8}, "auto", 0.4},
                                           CoverageCase{
                                               "MostlySingleRows", {1, 1, 1, 1, 12}, "auto", 0.45},
                                           CoverageCase{"Ledger", {1, 3}, "ledger", 0.75}),
                         [](const auto& one) { return one.param.name; });

const std::map<std::string, std::string> kTwinOptions{{"hold-out", "true"},
                                                      {"prior-fraction", "0.5"},
                                                      {"warm-optimizer", "adam"},
                                                      {"warm-eta", "0.05"},
                                                      {"warm-steps", "100"}};

TEST(CertifyCoverageTwin, TrainingOnTheHeldOutRowsFails) {
  Population population({1});
  int failures = 0;
  for (int seed = 0; seed < kCertifiedTables; ++seed) {
    const Plan plan = workflows::run(population.call("run", seed, kTwinOptions)).plan;
    std::vector<std::uint32_t> all(plan.data.order.size());
    std::iota(all.begin(), all.end(), 0U);
    const WarmStart warm = plan.warm.value_or(WarmStart{});
    const auto model = train_models(*cpu_backend(1), plan, warm, all, {&warm.steps, 1}, {}).front();
    const double bound = test_on_certified_rows(plan, model.data()).bound;
    failures += population.true_risks(plan, model.data())[2] > bound ? 1 : 0;
  }
  RecordProperty("failures", failures);
  EXPECT_GT(failures, kAllowedFailures);
}

TEST(CertifyCoverageTwin, TheBestOfManyHoldOutsFailsUnlessItIsPaidFor) {
  constexpr int kSplits = 10;
  Population population({1});
  int unpaid = 0;
  int paid = 0;
  for (int table = 0; table < kCertifiedTables; ++table) {
    std::vector<workflows::FinishedRun> runs;
    for (int split = 0; split < kSplits; ++split) {
      auto options = kTwinOptions;
      options["seed"] = std::to_string(split);
      runs.push_back(workflows::run(population.call("run", table, options)));
    }
    auto best = std::ranges::min(runs, {},
                                 [](const auto& run) { return run.result.at_best("certificate"); });
    const float* weights = best.result.samples.data();
    const double truth = population.true_risks(best.plan, weights)[2];
    unpaid += truth > best.result.at_best("certificate") ? 1 : 0;
    best.plan.settings.candidates = kSplits;
    paid += truth > test_on_certified_rows(best.plan, weights).bound ? 1 : 0;
  }
  RecordProperty("unpaid", unpaid);
  RecordProperty("paid", paid);
  EXPECT_GT(unpaid, kAllowedFailures);
  EXPECT_LE(paid, kAllowedFailures);
}

}  // namespace
}  // namespace shoal::testing
