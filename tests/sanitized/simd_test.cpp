// Takes the SIMD code through each team, algorithm and ragged edge, where the sanitizers see it.
#include "../engines.hpp"

namespace shoal::testing {
namespace {

class SimdTeams : public ::testing::TestWithParam<KernelChoice> {};

INSTANTIATE_TEST_SUITE_P(
    Sizes, SimdTeams,
    ::testing::Values(
        KernelChoice{"linear", 2}, KernelChoice{"double-well", 3},
        KernelChoice{.model = "logistic", .width = 13, .grouped = true},
        KernelChoice{.model = "logistic", .width = 70, .centred = true}, KernelChoice{"softmax", 7},
        KernelChoice{.model = "mlp", .width = 19, .classes = 5, .hidden = {17, 9}, .bias = true},
        KernelChoice{.model = "mlp",
                     .width = 3,
                     .classes = 2,
                     .hidden = {3},
                     .activation = Activation::kRelu}));

TEST_P(SimdTeams, AgreeWithThePortableCode) {
  const auto simd = cpu::open_backend(*cpu::supported_targets().front(), 2);
  std::vector<KernelChoice> choices = with_other_algorithms(GetParam());
  for (const std::uint32_t batch : {kAllRows, 1U, 9U}) {
    KernelChoice& plain = choices.emplace_back(GetParam());
    plain.batch = batch;
    plain.ledger_batches = batch == 9 ? 4 : 1;
  }
  for (const KernelChoice& choice : choices) {
    const Problem problem = probe_problem(choice);
    const std::uint64_t chains = problem.family() == Family::kScore ? 19 : 3;
    EXPECT_EQ(find_lasting_mismatch(*simd, *cpu_backend(), problem, chains).value_or(""), "")
        << choice.algorithm;
  }
}

// The networks have two parts of rows, and the other models several tiles.
TEST_P(SimdTeams, AgreeWithItInLockStep) {
  const auto simd = cpu::open_backend(*cpu::supported_targets().front(), 2);
  for (const char* algorithm : {"toy", "mala"}) {
    KernelChoice choice = GetParam();
    choice.algorithm = algorithm;
    choice.batch = choice.algorithm == "toy" ? 9 : kAllRows;
    choice.rows = 801;
    const Problem problem = in_lock_step(choice);
    expect_fused_result(*simd, problem, problem.family() == Family::kScore ? 3 : 1);
  }
}

}  // namespace
}  // namespace shoal::testing
