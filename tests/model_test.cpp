// Every model, on every instruction set, against its definition and against finite differences.
#include "data/synthetic.hpp"
#include "oracle.hpp"
#include "plan/model_plan.hpp"
#include "shoal/random/stream.hpp"

namespace shoal::testing {
namespace {

struct Shape {
  std::string model;
  std::uint32_t features;
  std::uint32_t classes = 2;
  std::vector<std::uint64_t> hidden;
  Activation activation = Activation::kRelu;
  bool bias = true;
  bool by_fan_in = false;
  std::optional<double> loss_bound;
};

std::vector<Shape> shapes() {
  std::vector<Shape> all{{"softmax", 1, 2},
                         {"softmax", 20, 17},
                         {"mlp", 1, 2, {3}},
                         {"mlp", 9, 3, {16, 15}, Activation::kTanh},
                         {"mlp", 15, 10, {33}},
                         {"mlp", 4, 2, {7, 1, 5}, Activation::kTanh, false},
                         {"mlp", 5, 4, {67, 3}, Activation::kRelu, true, true},
                         {"mlp", 1030, 2, {1}, Activation::kTanh, true, true}};
  for (const std::uint32_t features : {0, 1, 2, 4, 15, 16, 49}) {
    all.push_back({"linear", features});
    all.push_back({"logistic", features});
  }
  all.push_back({"double-well", 0});
  all.push_back({"double-well", 1});
  for (Shape shape : {all[1], all[2], all[3], all[10], all[15], all.back()}) {
    shape.loss_bound = 1.5;
    all.push_back(shape);
  }
  return all;
}

class Models : public ::testing::TestWithParam<Shape> {
 protected:
  static constexpr double kEta = 0.1;
  static constexpr std::uint64_t kChain = 3;

  static Plan plan(std::uint64_t batch, std::uint64_t score_rows) {
    const Shape& shape = GetParam();
    const bool linear = model_named(shape.model).has_capped_risk();
    Settings settings{.preparation = {.bias = shape.bias},
                      .model = shape.model,
                      .loss_bound = shape.loss_bound,
                      .hidden = shape.hidden,
                      .prior_by_fan_in = shape.by_fan_in,
                      .step = {.eta = kEta, .sigma = 0.01, .prior_std = 0.7},
                      .batch = batch,
                      .chains = 4096,
                      .times = {0, 1},
                      .clock = ClockKind::kDiscrete,
                      .score_rows = score_rows};
    if (linear) settings.loss_cap = 0.7;
    if (!shape.hidden.empty()) settings.activation = shape.activation;
    const auto labels = shape.classes > 2 ? TargetKind::kClass : TargetKind::kSign;
    return make_plan(settings,
                     gaussian_table(203, shape.features, linear ? TargetKind::kNumber : labels, 9,
                                    shape.classes));
  }

  static void expect_definitions(const Plan& full, const cpu::Target& target) {
    const Problem& problem = full.problem;
    const Replay chain = replay(problem, target);
    const auto w = first_weights(problem, chain);
    const Oracle oracle{&full};
    const auto g = reparameterized_gradient(full, w);
    const auto expect = [&](Quantity quantity, double exact) {
      EXPECT_NEAR(estimate(chain.tally[0], quantity).mean, exact, 1e-5 * exact);
    };
    expect(Quantity::kGradSq, std::inner_product(g.begin(), g.end(), g.begin(), 0.0));
    expect(Quantity::kTrainLoss, oracle.training_loss(w));
    expect(Quantity::kTrainRisk, oracle.risk(problem.split.certified_rows(), w));
    expect(Quantity::kTestRisk, oracle.risk(problem.split.test_rows(), w));
    expect_step(problem, target, g);
  }

  static Replay replay(const Problem& problem, const cpu::Target& target) {
    const auto backend = cpu::open_backend(target, 1);
    return {*backend->make_worker(problem, {}), problem, kChain};
  }

  static std::vector<double> first_weights(const Problem& problem, const Replay& chain) {
    std::vector<float> first(chain.weights.data(), &chain.weights[problem.dimension]);
    problem.reparameterization->to_weights(first, problem.dimension);
    return {first.begin(), first.end()};
  }

  static std::vector<double> reparameterized_gradient(const Plan& full,
                                                      const std::vector<double>& w) {
    auto g = Oracle{&full}.gradient(w);
    const auto& scale = full.problem.reparameterization->scale;
    for (std::size_t i = 0; i < g.size() && !scale.empty(); ++i) g[i] *= scale[i];
    return g;
  }

  static void expect_step(const Problem& problem, const cpu::Target& target,
                          const std::vector<double>& g) {
    const std::size_t dimension = problem.dimension;
    Problem idle = problem;  // the same noise, and no gradient
    idle.step.eta = 0;
    const Replay chain = replay(problem, target);
    const Replay drifting = replay(idle, target);
    for (std::size_t i = 0; i < dimension; ++i) {
      ASSERT_NEAR(chain.weights[dimension + i] - drifting.weights[dimension + i], -kEta * g[i],
                  2e-6)
          << i;
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Shapes, Models, ::testing::ValuesIn(shapes()));

TEST_P(Models, MeasureAndStepAsDefined) {
  for (const cpu::Target* target : cpu::supported_targets()) {
    SCOPED_TRACE(target->name);
    expect_definitions(plan(kAllRows, kAllRows), *target);
  }
}

Plan centred(Plan plan) {
  std::vector<float> centre(plan.problem.dimension);
  for (std::size_t i = 0; i < centre.size(); ++i) centre[i] = static_cast<float>(std::cos(i) / 10);
  plan.problem.reparameterization = centred_on(plan.problem, centre);
  return plan;
}

// Its ledger is beta times the fall in the loss, as the passes for the gradient sum it.
TEST_P(Models, GiveMetropolisTheLossThatTheyReport) {
  Problem problem = centred(plan(kAllRows, kAllRows)).problem;
  problem.clock = make_clock(ClockKind::kDiscrete, std::vector{0.0, 20.0});
  problem.step_sizes = {{0.01F / static_cast<float>(problem.dimension)}};
  for (const std::string algorithm : {"mala", "rwm"}) {
    problem.step = {
        .algorithm = &algorithm_named(algorithm), .beta = 2, .prior_std = std::sqrt(0.5)};
    const Replay chain(*cpu_backend()->make_worker(problem, {}), problem, 3);
    const double first = estimate(chain.tally[0], Quantity::kTrainLoss).mean;
    EXPECT_NE(chain.last(Quantity::kKlPath), 0);
    EXPECT_NEAR(chain.last(Quantity::kKlPath), 2 * (first - chain.last(Quantity::kTrainLoss)),
                2e-6 * first);
  }
}

TEST_P(Models, DoSoAboutACentreToo) {
  expect_definitions(centred(plan(kAllRows, kAllRows)), *cpu::supported_targets().front());
}

TEST_P(Models, SampledRowsHaveTheMeansOfAllRows) {
  const Plan exact = centred(plan(kAllRows, kAllRows));
  const Result full = run_on_cpu(exact);
  const Result sampled = run_on_cpu(centred(plan(75, 9)));
  for (const char* name : {"train_loss", "train_risk", "test_risk", "gap"}) {
    EXPECT_TRUE(within_error(sampled.curves[name][0], full.curves[name][0].mean)) << name;
  }
  // The first step's start and noise are the same, so the weights differ by the batch's error.
  const std::size_t dimension = exact.problem.dimension;
  const auto pull = [&](std::size_t chain) {
    double sum = 0;
    for (std::size_t i = chain * dimension; i < (chain + 1) * dimension; ++i) {
      const std::size_t after = exact.kept_chains * dimension + i;
      sum += (sampled.samples[after] - full.samples[after]) * (full.samples[i] + 1);
    }
    return sum;
  };
  EXPECT_TRUE(within_error(mean_of(exact.kept_chains, pull), 0));
}

// Shapes at the edges of the CPU's matrix products, which also depend on the batch.
class NetworkShapes : public Models {
 protected:
  // With the first step's batch as its whole table.
  static Plan first_batch(Plan sampled) {
    Problem& problem = sampled.problem;
    const Matrix& all = *problem.matrix;
    const std::size_t stride = row_stride(all.width);
    const PhiloxKey key = PhiloxKey::from_seed(problem.seed);
    const Stream<OneLane> stream(key, {kChain});
    Matrix batch{.width = all.width};
    const SampledRows<Stream<OneLane>::Draws> rows{problem.split.training_rows(), problem.batch,
                                                   stream.draws(Purpose::kBatch, 0)};
    rows.for_each([&](std::uint32_t row) {
      std::copy_n(&all.features[row * stride], stride, std::back_inserter(batch.features));
      batch.targets.push_back(all.targets[row]);
    });
    problem.matrix = std::make_shared<Matrix>(std::move(batch));
    problem.split = {.certified = problem.batch};
    return sampled;
  }
};

std::vector<Shape> network_shapes() {
  std::vector<Shape> all{{"softmax", 32, 5},         // the bias is a column to itself
                         {"softmax", 9, 53},         // more classes than the buffer has rows
                         {"softmax", 1056, 2},       // two stretches of the depth
                         {"mlp", 64, 10, {32}},      // a gradient that is faster transposed
                         {"mlp", 3, 3, {33, 65}},    // a rectified panel of one column
                         {"mlp", 1030, 2, {2}},      // too deep to rectify on the way forward
                         {"mlp", 1, 2, {1, 1030}}};  // or back
  for (Shape& shape : all) shape.by_fan_in = shape.model == "mlp";
  return all;
}

INSTANTIATE_TEST_SUITE_P(Edges, NetworkShapes, ::testing::ValuesIn(network_shapes()));

TEST_P(NetworkShapes, StepByTheGradientOfTheRowsThatTheyDraw) {
  // The oracle's work grows with the square of the weights.
  const bool wide = !GetParam().hidden.empty() && GetParam().hidden.back() > 1000;
  for (const std::uint64_t batch : {1, 7, 33, 81}) {
    if (wide && batch > 7) return;
    const Plan sampled = plan(batch, 1);
    const Problem& problem = sampled.problem;
    const auto w = first_weights(problem, replay(problem, *cpu::supported_targets().front()));
    const auto g = reparameterized_gradient(first_batch(sampled), w);
    for (const cpu::Target* target : cpu::supported_targets()) {
      SCOPED_TRACE(std::string(target->name) + ", batch " + std::to_string(batch));
      expect_step(problem, *target, g);
    }
  }
}

TEST(Networks, EachLayerStartsAtItsOwnPriorWidth) {
  const Plan plan =
      make_plan({.hidden = {8}, .prior_by_fan_in = true, .chains = 4000, .times = {0}});
  const auto weights = run_on_cpu(plan).samples;
  for (const auto& [index, inputs] : {std::pair{0, 31}, {247, 31}, {248, 9}, {256, 9}}) {
    const auto square = [&, at = index](std::size_t chain) {
      return std::pow(weights[257 * chain + at], 2);
    };
    EXPECT_TRUE(within_error(mean_of(4000, square), 1.0 / inputs)) << index;
  }
}

TEST(Networks, OneChainHasTheSameBitsOnAnyNumberOfThreads) {
  const Plan plan = make_plan({.hidden = {300, 41},
                               .prior_by_fan_in = true,
                               .batch = 150,
                               .ledger_batches = 4,
                               .chains = 1,
                               .times = {3}});
  const Result alone = run(plan, {cpu_backend(1)});
  for (const unsigned threads : {2U, 5U}) {
    const Result shared = run(plan, {cpu_backend(threads)});
    EXPECT_EQ(to_csv(shared.curves), to_csv(alone.curves));
    EXPECT_TRUE(shared.samples == alone.samples);
  }
}

TEST(Networks, OnlySoftmaxRegressionHasAUniformBoundWithoutClipping) {
  const auto uniform = [](std::string model) {
    const Result result =
        run_on_cpu(make_plan({.preparation = kAsItStands, .model = model, .chains = 99},
                             table_of("3,4,a\n1,0,b\n0,1,c")));
    EXPECT_FALSE(result.curves["kl_sgld"].back().mean > result.curves["kl_uniform"].back().mean);
    return result.curves["kl_uniform"][0].mean;
  };
  const Step step = resolve_step({});
  const double exact = (2 - step.gamma) * 50 * std::pow(step.eta / step.sigma, 2) / 2 / step.gamma;
  EXPECT_NEAR(uniform("softmax"), exact, 1e-6 * exact);
  EXPECT_TRUE(std::isnan(uniform("mlp")));
}

}  // namespace
}  // namespace shoal::testing
