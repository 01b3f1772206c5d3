// That saved work is taken up, and not merely done again.
#include "engine/journal.hpp"

#include <set>

#include "../pauses.hpp"
#include "../support.hpp"
#include "counted.hpp"

#include "engine/agreement.hpp"
#include "engine/block_samples.hpp"
#include "engine/problem_bytes.hpp"

namespace shoal::testing {
namespace {

TEST(Snapshot, GivesTheSameBitsForEveryTeamAndAlgorithm) {
  for (const KernelChoice& model :
       {KernelChoice{"linear", 1, 1},
        {"logistic", 3, 4},
        {"logistic", 21, 9},
        {.model = "mlp", .width = 5, .batch = 7, .centred = true, .hidden = {9}}}) {
    std::vector<KernelChoice> choices = with_other_algorithms(model);
    choices.push_back(model);
    for (const KernelChoice& choice : choices) {
      SCOPED_TRACE(::testing::Message()
                   << "width " << model.width << ", choice " << &choice - choices.data());
      expect_same_bits_with_pauses(*cpu_backend(1), probe_problem(choice), 1);
    }
  }
}

// Chains that diverge agree with any others that do, so such a probe could not fail.
TEST(Probes, StayFiniteWithEveryAlgorithm) {
  for (const KernelChoice& choice : with_other_algorithms({"logistic", 3, 4})) {
    EXPECT_EQ(simulate(*cpu_backend(), probe_problem(choice), {0, 32}).back().diverged, 0U)
        << choice.algorithm;
  }
}

TEST(Snapshot, GivesTheSameBitsAcrossPacksOnEveryInstructionSet) {
  for (const cpu::Target* target : cpu::supported_targets()) {
    SCOPED_TRACE(target->name);
    expect_same_bits_with_pauses(*cpu::open_backend(*target, 1), probe_problem({"logistic", 21, 9}),
                                 std::min(target->lanes + 1, 16U));
  }
}

Journal journal_in_memory() {
  return {std::chrono::hours(1), [](const Journal::Entries& /*entries*/) {}};
}

TEST(Journal, AFailedDeviceCostsOnlyTheBlocksUnderWay) {
  const Problem problem = probe_problem({"logistic", 5, 2});
  constexpr std::uint64_t kChains = 100 * Counted::kBlockChains + 3;
  const auto kept = [&](std::vector<float>& samples) {
    samples.resize(problem.times() * kChains * problem.dimension);
    return Block{0, kChains, samples.data(), kChains * problem.dimension};
  };
  std::vector<float> unbroken;
  const Tally whole = simulate(Counted(1), problem, kept(unbroken));

  Journal journal = journal_in_memory();
  std::vector<float> lost;
  const Counted failing(4, 60 * Counted::kBlockChains);
  EXPECT_THROW(simulate({failing, &journal}, problem, kept(lost)), SystemError);
  for (const unsigned workers : {3U, 1U}) {
    std::vector<float> samples;
    const Counted resumed(workers);
    EXPECT_TRUE(encode(simulate({resumed, &journal}, problem, kept(samples))) == encode(whole));
    EXPECT_TRUE(samples == unbroken);
    EXPECT_EQ(resumed.chains_run(), workers == 1 ? 0 : kChains - failing.chains_run());
  }
}

TEST(Journal, OtherBlocksGoOnFromTheMergedChains) {
  const Problem problem = probe_problem({"logistic", 5, 2});
  Journal journal = journal_in_memory();
  const Counted failing(4, 7 * Counted::kBlockChains);
  EXPECT_THROW(simulate({failing, &journal}, problem, {0, 5000}), SystemError);
  const TimeTally resumed = simulate({*cpu_backend(), &journal}, problem, {0, 5000}).back();
  const TimeTally whole = simulate(*cpu_backend(), problem, {0, 5000}).back();
  EXPECT_EQ(resumed.chains, 5000U);
  EXPECT_EQ(resumed.steps, whole.steps);
  EXPECT_NEAR(resumed.sum[0], whole.sum[0], 1e-9 * whole.sum[0]);
}

// Entries of format 1 have the kept chains' weights, and none of their values.
TEST(Journal, AnEntryWithoutValuesStillGivesItsWeightsAndInventsNoValue) {
  const Problem problem = probe_problem({.model = "logistic", .width = 5, .algorithm = "mala"});
  Journal journal = journal_in_memory();
  const auto kept = [&](bool with_values, Journal* in) {
    std::vector<float> room;
    Block block{0, 40};
    keep_in(room, block, problem, with_values);
    simulate({*cpu_backend(), in}, problem, block);
    return room;
  };
  const std::vector<float> weights = kept(false, &journal);
  const std::vector<float> resumed = kept(true, &journal);
  ASSERT_EQ(resumed.size(), weights.size() + 40 * kQuantities * problem.times());
  EXPECT_TRUE(std::ranges::equal(std::span(resumed).first(weights.size()), weights));
  const auto is_nan = [](float value) { return std::isnan(value); };
  EXPECT_TRUE(std::ranges::all_of(std::span(resumed).subspan(weights.size()), is_nan));
  EXPECT_TRUE(std::ranges::none_of(kept(true, nullptr), is_nan));
}

TEST(Journal, NoProblemTakesAnothersWork) {
  const Problem base = probe_problem({"logistic", 5, 2});
  std::vector<Problem> problems(15, base);
  ++problems[1].seed;
  problems[2].schedule.entries[0].gain *= 2;
  problems[3].step.sigma *= 2;
  problems[4].model.cap = 7;
  problems[5].score_rows = 3;
  problems[6].clock = make_clock(ClockKind::kDiscrete, std::vector{1.0});
  auto matrix = std::make_shared<Matrix>(*base.matrix);
  matrix->targets.back() *= -1;
  problems[7].matrix = matrix;
  problems[8].step.algorithm = Algorithms::find("sgld", NoiseKind::kLaplace);
  problems[9].step.algorithm = Algorithms::find("sgd");
  problems[10].model.descriptor = Models::find("linear");
  problems[11].step.optimizer = Optimizer::kAdam;
  problems[12].step.endpoint_noise = 1;
  problems[13].step.friction = 1;
  problems[14].initial.group_bits = 3;
  Journal journal = journal_in_memory();
  std::set<std::string> keys{journal.key(base, {1, 9}), journal.key(base, {0, 8})};
  for (const Problem& problem : problems) keys.insert(journal.key(problem, {0, 9}));
  EXPECT_EQ(keys.size(), problems.size() + 2);
  EXPECT_EQ(journal.key(probe_problem({"logistic", 5, 2}), {0, 9}), journal.key(base, {0, 9}));
}

// Users' checkpoints hold such keys. If this fails, they need a migration, as those of format 1
// have.
TEST(Journal, AProblemKeepsItsKey) {
  const Problem problem{
      .matrix = std::make_shared<const Matrix>(Matrix{{1, 2, 0, 0}, {1}, 2}),
      .split = {.certified = 1},
      .strata = {{1, 1}},
      .model = {.descriptor = Models::find("mlp"), .activation = Activation::kTanh},
      .layers = {{2, 3}, {4, 1, 6, 16}},
      .dimension = 10,
      .step = {Algorithms::find("mala"),
               PriorKind::kMoving,
               1,
               2,
               3,
               4,
               5,
               6,
               7,
               8,
               9,
               10,
               11,
               12,
               0,
               Optimizer::kPlain,
               0,
               0,
               true,
               13},
      .clock = make_clock(ClockKind::kDiscrete, std::vector{0.0, 5.0}),
      .initial = {1, true, 2, 3, 4},
      .densities = std::make_shared<DensityTable>(
          DensityTable{{{1, true}}, {{1, 2}}, {3}, {{4, 5}}, {6}, 7, 8, Moments::kSquares}),
      .seed = 1,
      .batch = 2,
      .score_rows = 3,
      .clip = 4,
      .loss_bound = 5};
  EXPECT_EQ(journal_in_memory().key(problem, {3, 4}), "v2:74c26967504ded7b2af2d546bc2d358c 3+4");
}

TEST(Journal, AUsersModelIsKnownByWhatItComputes) {
  Problem problem = probe_problem({"linear", 5, 2});
  CustomModel model{.descriptor = CustomModel::described("own"),
                    .loss = [](Weights w, Features x, float) { return dot(w, x); },
                    .add_gradient = [](Weights, Features x, float, Gradient g) { g[0] += x[0]; },
                    .risk = [](Weights, Features, float) { return 0.5F; }};
  problem.model = {&model.descriptor, &model};
  const std::string before = digest_of_problem(problem);
  model.risk = [](Weights, Features, float) { return 0.25F; };
  EXPECT_NE(digest_of_problem(problem), before);
}

}  // namespace
}  // namespace shoal::testing
