// An algorithm that has nothing but its header and its name in the catalogue.
#include <gmock/gmock.h>

#include "../pauses.hpp"
#include "config/options.hpp"
#include "engine/agreement.hpp"
#include "engine/problem_bytes.hpp"

namespace shoal::testing {
namespace {

// The one row is (1) with the target 2, so the gradient is x - 2.
TEST(Toy, FollowsItsRecursionFromItsOwnStart) {
  constexpr double kEta = 0.3;
  constexpr double kSigma = 0.2;
  const Plan plan =
      make_plan({.preparation = kAsItStands,
                 .model = "linear",
                 .step = {.eta = kEta, .sigma = kSigma, .prior_std = 1, .algorithm = "toy"},
                 .batch = kAllRows,
                 .times = {0, 6},
                 .clock = ClockKind::kDiscrete},
                table_of("x,y\n1,2\n"));
  const Replay chain(*cpu_backend()->make_worker(plan.problem, {}), plan.problem, 5);
  const PhiloxKey key = PhiloxKey::from_seed(0);
  const auto normal = [&](Purpose purpose, std::uint32_t step) -> double {
    const auto words = Stream<OneLane>(key, {5}).words(purpose, step, 0);
    return normal_pair(words[0], words[1])[0];
  };
  double x = chain.weights[0];
  double velocity = kSigma * normal(Purpose::kStartState, 0);
  double square = 0;
  for (std::uint32_t step = 0; step < 6; ++step) {
    square = square / 2 + (x - 2) * (x - 2);
    velocity = velocity / 2 + kSigma * normal(Purpose::kNoise, step) - kEta * (x - 2);
    x += velocity / std::sqrt(square + 1);
  }
  EXPECT_NEAR(chain.weights[1], x, 1e-4);
}

TEST(Toy, IsAnOptionAndGetsNoBoundWithoutALedger) {
  Settings settings = make_request(Command::kRun, {}, {{"algorithm", {"", "toy"}}}).settings;
  settings.synthetic = SyntheticLaw::kLinear;
  settings.features = 2;
  settings.preparation.rows = 40;
  settings.batch = kAllRows;
  settings.chains = 8;
  settings.times = {0, 5};
  const Result result = run_on_cpu(make_plan(settings));
  EXPECT_EQ(result.curves.column("certificate").note, "the toy has no ledger");
  EXPECT_TRUE(result.curves.column("train_risk").is_given());
  EXPECT_FALSE(result.curves.column("kl_exact").is_given());
  for (const Column& column : result.curves.columns) {
    const bool bounds = column.kind != ColumnKind::kMeasured && column.kind != ColumnKind::kTrueKl;
    EXPECT_FALSE(bounds && column.is_given()) << column.name;
  }
  settings.step.box = 1;
  EXPECT_THROW(make_plan(settings), InputError);
}

TEST(Toy, KeepsItsStateOverPausesInEachOfTheCpusTeams) {
  for (KernelChoice choice :
       {KernelChoice{"linear", 3}, KernelChoice{"linear", 300}, KernelChoice{"softmax", 100}}) {
    choice.algorithm = "toy";
    Problem problem = probe_problem(choice);
    problem.step.batches = 4096;  // which only makes a step seem costly, and so the pauses early
    expect_same_bits_with_pauses(*cpu::open_backend(*cpu::supported_targets().front(), 1), problem,
                                 2);
  }
}

TEST(Toy, TravelsToOtherRanksUnderAKeyOfItsOwn) {
  const Problem problem = probe_problem({.algorithm = "toy"});
  const std::string bytes = encode_problem(problem);
  Decoder decoder(bytes);
  EXPECT_EQ(digest_of_problem(decode_problem(decoder, problem.matrix, nullptr)),
            digest_of_problem(problem));
  EXPECT_NE(digest_of_problem(problem), digest_of_problem(probe_problem({})));
}

}  // namespace
}  // namespace shoal::testing
