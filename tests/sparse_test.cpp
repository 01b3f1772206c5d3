// Sparse rows, from a LIBSVM file to the chains.
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "analysis/row_risks.hpp"
#include "data/shuffle.hpp"
#include "engines.hpp"
#include "files.hpp"
#include "flow/moves.hpp"
#include "io/data_json.hpp"

namespace shoal::testing {
namespace {

// The first two indices tell the label, and `others` more are drawn among `indices`.
Strings sparse_lines(std::size_t rows, std::size_t others, std::uint32_t indices, unsigned seed) {
  std::mt19937 engine(seed);
  Strings lines;
  for (std::size_t row = 0; row < rows; ++row) {
    const auto label = engine() % 2;
    std::set<std::uint32_t> drawn;
    while (drawn.size() < others) drawn.insert(3 + engine() % (indices - 2));
    std::string& line = lines.emplace_back(fmt::format("{} {}:1", label, 1 + label));
    for (const std::uint32_t index : drawn) line += fmt::format(" {}:{}", index, 1 + engine() % 9);
  }
  return lines;
}

RawTable table_of_lines(const Strings& lines, const ColumnChoice& choice = {}) {
  return read_bytes(fmt::format("{}\n", fmt::join(lines, "\n")), choice);
}

TEST(SparseTable, HoldsWhatTheDenseOneDoesInMemoryThatFollowsItsValues) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Strings lines = sparse_lines(30, 1 + seed % 5, 100 * (1 + seed), seed);
    const RawTable dense = table_of_lines(lines);
    const RawTable sparse = table_of_lines(lines, {.most_values = 200});
    ASSERT_TRUE(dense.sparse.empty());
    ASSERT_EQ(sparse.sparse.cells.size(), 30 * (2 + seed % 5));
    EXPECT_TRUE(sparse.features.empty());
    EXPECT_EQ(cells_of(sparse), cells_of(dense));

    // Either may be the test file.
    for (const bool training_is_sparse : {true, false}) {
      RawTable joined = training_is_sparse ? sparse : dense;
      joined.append_test_rows(training_is_sparse ? dense : sparse);
      EXPECT_EQ(cells_of(joined), cells_of(dense) + "/" + cells_of(dense));
    }
  }
}

TEST(SparseTable, CopiesAndNearCopiesCountOnceAndOtherRowsDoNot) {
  const Strings originals = sparse_lines(400, 30, 900'000, 1);
  const RawTable apart = table_of_lines(originals);
  ASSERT_FALSE(apart.sparse.empty());
  EXPECT_EQ(apart.training_draws(), 400U);
  for (const bool exact : {true, false}) {
    Strings lines;
    for (std::size_t row = 0; row < 3 * originals.size(); ++row) {
      lines.push_back(originals[row % 400] + (exact ? "" : fmt::format(" {}:1", 900'001 + row)));
    }
    EXPECT_EQ(table_of_lines(lines).training_draws(), 400U) << exact;
  }
}

// Each case stands three times, with `fixed` values of its own and `anew` measured again.
Strings measured_thrice(std::size_t fixed, std::size_t anew, bool in_first_columns) {
  std::mt19937 engine(4);
  Strings lines;
  for (int one = 0; one < 300; ++one) {
    std::map<std::size_t, std::size_t> cells;
    for (std::size_t i = 1; in_first_columns && i <= anew; ++i) cells[i] = 1;
    while (cells.size() < fixed + anew) cells.try_emplace(1 + engine() % 2000, 1 + engine() % 9);
    for (int copy = 0; copy < 3; ++copy) {
      std::string& line = lines.emplace_back(std::to_string(one % 2));
      for (std::size_t i = 0; const auto& [index, value] : cells)
        line += fmt::format(" {}:{}", index, i++ < anew ? 10 + engine() % 9999 : value);
    }
  }
  return lines;
}

TEST(SparseTable, HasTheGroupsOfTheSameRowsHeldDense) {
  std::mt19937 engine(5);
  std::geometric_distribution<int> category(0.6);
  Strings one_hot(3000);
  for (std::string& line : one_hot) {
    line = std::to_string(engine() % 2);
    for (int i = 0; i < 8; ++i) line += fmt::format(" {}:1", 1 + 15 * i + category(engine) % 15);
  }
  for (const auto& [lines, draws] : {std::pair{measured_thrice(200, 40, true), 300.0},
                                     {measured_thrice(4, 1, false), 300.0},
                                     {one_hot, 3000.0}}) {
    const RawTable dense = table_of_lines(lines);
    const RawTable sparse = table_of_lines(lines, {.most_values = 250'000});
    ASSERT_TRUE(dense.sparse.empty());
    ASSERT_FALSE(sparse.sparse.empty());
    EXPECT_EQ(dense.training_draws(), draws);
    EXPECT_EQ(sparse.training_draws(), draws);
  }
}

TEST(SparseInputs, ThatCannotBecomeDenseAreRefusedByName) {
  Settings settings{.columns = {.plain_inputs = true}};
  const RawTable table = table_of_lines(sparse_lines(3000, 5, 999'000, 6), settings.columns);
  const auto plan = [&] { make_plan(settings, table); };
  using ::testing::HasSubstr;
  using ::testing::ThrowsMessage;
  EXPECT_THAT(plan, ThrowsMessage<InputError>(HasSubstr("3000 rows of 99")));
  settings.preparation.filters = {"gabor"};
  EXPECT_THAT(plan, ThrowsMessage<InputError>(HasSubstr("is LIBSVM text")));
}

TEST(SparseInputs, MoveTheFlowAsDenseOnesDo) {
  Strings lines;
  for (int i = 0; i < 40; ++i) lines.push_back(fmt::format("{} 2000:{}", i % 2, i - 7));
  const Plan plan = make_plan({}, table_of_lines(lines));
  ASSERT_TRUE(plan.problem.matrix->is_sparse());
  const Problem dense = held_dense(plan.problem);
  const Step step{.eta = 0.5};
  EXPECT_EQ(flow::Moves(plan.problem, step).ends_from({0.3, -1}),
            flow::Moves(dense, step).ends_from({0.3, -1}));
}

TEST(SparseInputs, AreTheIndicesOfThePriorRowsWhateverTheOtherRowsHold) {
  const Strings lines = sparse_lines(100, 20, 999'000, 2);
  const Plan plan = make_plan({}, table_of_lines(lines));
  const Matrix& matrix = *plan.problem.matrix;
  ASSERT_TRUE(matrix.is_sparse());
  EXPECT_EQ(matrix.width, 10 * 20 + 2 + 1);

  Strings changed = sparse_lines(100, 300, 1'000'000, 3);
  const auto order = shuffled_order(100, 0);
  for (const std::size_t row : std::span(order).first(10)) changed[row] = lines[row];
  changed[order[50]] += " 0:7";
  const Plan other = make_plan({}, table_of_lines(changed));
  EXPECT_EQ(data_json(other.data).dump(), data_json(plan.data).dump());
  EXPECT_EQ(other.problem.work_per_step(), plan.problem.work_per_step());
}

TEST(SparseInputs, PlainOnesAreDenseAndHaveEveryIndex) {
  const Strings lines(20, "1 2:1 5000:3");
  Settings settings{.columns = {.group = "none", .plain_inputs = true}, .model = "linear"};
  const Plan plan = make_plan(settings, table_of_lines(lines, settings.columns));
  EXPECT_FALSE(plan.problem.matrix->is_sparse());
  EXPECT_EQ(plan.problem.dimension, 5001U);
}

class SparseChains : public ::testing::TestWithParam<KernelChoice> {};

INSTANTIATE_TEST_SUITE_P(
    Models, SparseChains,
    ::testing::Values(KernelChoice{.width = 2, .rows = 3001},
                      KernelChoice{
                          .model = "logistic", .width = 37, .centred = true, .grouped = true},
                      KernelChoice{.model = "softmax", .width = 21, .bias = true, .rows = 801},
                      KernelChoice{.model = "mlp",
                                   .width = 19,
                                   .centred = true,
                                   .hidden = {17, 3},
                                   .activation = Activation::kRelu,
                                   .bias = true}));

TEST_P(SparseChains, TakeTheStepsAndGiveTheRisksOfTheSameRowsHeldDense) {
  for (const cpu::Target* target : cpu::supported_targets()) {
    for (const char* algorithm : {"sgld", "mala"}) {
      KernelChoice choice = GetParam();
      choice.sparse = true;
      choice.algorithm = algorithm;
      choice.batch = choice.algorithm == "sgld" ? 9 : kAllRows;
      const Problem problem = probe_problem(choice);
      expect_fused_result(*cpu::open_backend(*target, 2), problem, 2);

      std::vector<float> weights(problem.dimension);
      for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = static_cast<float>(std::sin(i));
      EXPECT_THAT(mean_row_risks(problem, weights),
                  ::testing::Pointwise(::testing::DoubleNear(1e-5),
                                       mean_row_risks(held_dense(problem), weights)));
    }
  }
}

}  // namespace
}  // namespace shoal::testing
