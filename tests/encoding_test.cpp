// Categories, fill-in values and scaling, and that only the prior rows shape them.
#include <nlohmann/json.hpp>
#include <random>

#include "data/dataset.hpp"
#include "data/shuffle.hpp"
#include "files.hpp"
#include "io/data_json.hpp"

namespace shoal::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// A table whose shuffled order is the one given: first the prior rows, then the others.
Dataset prepared(const Strings& prior, const Strings& others, Preparation preparation = {},
                 const std::string& header = "x,y\n") {
  Strings rows(prior.size() + others.size());
  const auto order = shuffled_order(rows.size(), 0);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[order[i]] = i < prior.size() ? prior[i] : others[i - prior.size()];
  }
  const ColumnChoice as_given{.use = Strings(header.starts_with('x') ? 1 : 0, "x"),
                              .group = "none"};
  const RawTable table = read_bytes(fmt::format("{}{}", header, fmt::join(rows, "\n")), as_given);
  preparation.prior_fraction = static_cast<double>(prior.size()) / static_cast<double>(rows.size());
  preparation.test_fraction = preparation.test_fraction.value_or(0);
  return prepare_dataset(table, class_targets(table), preparation, 0);
}

std::vector<float> row_of(const Dataset& data, std::size_t row) {
  const float* first = &data.matrix->features[row * row_stride(data.matrix->width)];
  return {first, first + data.inputs.size()};
}

constexpr Preparation kUnscaled{.standardize = false};
constexpr Preparation kRobust{.compress_tails = true};

TEST(Encoding, EachCategoryOfThePriorRowsIsAnInputAndAnotherIsNone) {
  const Strings prior{"red,a", "Blue,b", "?,a", " RED,a"};
  const Strings others{"blue,a", "green,b", "NA,a"};
  const Dataset data = prepared(prior, others, kUnscaled);
  EXPECT_THAT(row_of(data, 3), ElementsAre(0, 0, 1));
  EXPECT_THAT(row_of(data, 4), ElementsAre(0, 1, 0));
  EXPECT_THAT(row_of(data, 5), ElementsAre(0, 0, 0));
  EXPECT_THAT(row_of(data, 6), ElementsAre(1, 0, 0));
  EXPECT_EQ(data.gaps[0].missing, 2U);
  EXPECT_EQ(data.gaps[0].unknown_words, 1U);
  EXPECT_THAT(row_of(prepared(prior, others), 4), ElementsAre(-0.5, 1.5, -1));
}

TEST(Encoding, AColumnOfManyWordsKeepsOnlyThoseThatRecur) {
  Strings prior{"w7,b"};
  for (int i = 0; i < 30; ++i) prior.push_back(fmt::format("w{},a", i));
  EXPECT_THAT(prepared(prior, {"w1,a"}).columns.features[0].words, ElementsAre("w7"));
  prior.erase(prior.begin());
  EXPECT_THAT(row_of(prepared(prior, {"w1,a"}), 1), ElementsAre(0));
  for (int i = 0; i < 1000; ++i) prior.push_back(fmt::format("w{},a", i % 500));
  EXPECT_EQ(prepared(prior, {"w1,a"}).inputs.size(), 256U);
}

TEST(Encoding, AMissingNumberIsThePriorRowsMedianAndIsMarkedIfOneOfThemLacksItToo) {
  const Strings prior{"1,a", "3,b", ",a", "50,a"};
  const Strings others{"?,a", "90,b", "90,b"};
  const Dataset data = prepared(prior, others, kUnscaled);
  EXPECT_THAT(row_of(data, 1), ElementsAre(3, 0));
  EXPECT_THAT(row_of(data, 2), ElementsAre(3, 1));
  EXPECT_THAT(row_of(data, 4), ElementsAre(3, 1));
  EXPECT_EQ(row_of(prepared(prior, others), 4).back(), 1.5);
  EXPECT_THAT(row_of(prepared({"1,a", "3,b", "4,a"}, others, kUnscaled), 3), ElementsAre(3));
  EXPECT_THAT(row_of(prepared(prior, others, {.standardize = false, .plain_inputs = true}), 4),
              ElementsAre(3));
}

TEST(Encoding, WithoutPriorRowsNothingIsLearnt) {
  const auto refused = [](const Strings& rows, const char* header, const char* cause) {
    EXPECT_THAT([&] { prepared({}, rows, kUnscaled, header); },
                ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refused({"1,a", "?,b"}, "x,y\n", "column \"x\": the value is missing");
  refused({"p,1", "q,0"}, "x,y\n", "the categories of column \"x\"");
  refused({"1 1:1", "0 2:1"}, "", "the number of features");
}

void expect_one_encoding(const Strings& prior, const std::vector<Strings>& other_rows,
                         const std::string& header) {
  for (Preparation preparation :
       {Preparation{}, kRobust, Preparation{.standardize = false, .center = true}}) {
    preparation.test_fraction = 0.2;
    const Dataset first = prepared(prior, other_rows.front(), preparation, header);
    for (const Strings& others : other_rows) {
      const Dataset data = prepared(prior, others, preparation, header);
      EXPECT_EQ(data_json(data).dump(), data_json(first).dump()) << others.front();
      for (std::size_t row = 0; row < prior.size(); ++row) {
        EXPECT_EQ(row_of(data, row), row_of(first, row));
      }
    }
    Strings changed = prior;
    changed.back() = other_rows.back().back();
    EXPECT_NE(prepared(changed, other_rows.front(), preparation, header).inputs, first.inputs);
  }
}

TEST(Encoding, NoCertifiedOrTestRowChangesAnyPartOfIt) {
  // Numbers with holes, a heavy tail, words, a constant, and a column that is blank so far.
  Strings prior;
  for (int i = 0; i < 20; ++i) {
    prior.push_back(fmt::format("{},{},{},7,,{}", i % 5 == 0 ? "?" : std::to_string(i),
                                0.1 * std::pow(2, i), i % 3 == 0 ? "red" : "blue", i % 2));
  }
  expect_one_encoding(prior,
                      {Strings(20, "1,2,red,7,,0"), Strings(20, "?,?,?,?,word,1"),
                       Strings(20, "1e9,123456789.1,BLUE,-3,5,1"), Strings(20, "0,0,amber,8,,0")},
                      "a,b,c,d,e,y\n");
}

TEST(Encoding, NoCertifiedOrTestRowChangesTheWidthOfALibsvmFile) {
  expect_one_encoding({"1 1:1 3:2", "-1 2:1", "1 1:4", "-1 3:1"},
                      {Strings(4, "1 1:1"), Strings(4, "1 0:5 2:1"), Strings(4, "-1 40:1")}, "");
}

TEST(Encoding, ComesBackFromResultJson) {
  Strings prior{"1e6,?,,a"};
  for (int i = 0; i < 20; ++i) prior.push_back(fmt::format("{},c{},,b", i * 0.1, i % 2));
  const Dataset data = prepared(prior, {"?,c9,1,a"}, kRobust, "p,q,r,y\n");
  ASSERT_TRUE(data.inputs[0].compression.has_value());
  const Dataset back = read_data_json(nlohmann::json::parse(data_json(data).dump()));
  EXPECT_EQ(back.inputs, data.inputs);
  EXPECT_EQ(back.columns.features[1].words, (Strings{"c0", "c1"}));
}

TEST(Encoding, NamesAClassThatNoPriorRowHas) {
  const Dataset data = prepared({"1,a", "2,b"}, {"1,a", "3,slip"});
  EXPECT_THAT(data.classes_without_prior_rows, ElementsAre("slip"));
  EXPECT_THAT(texts_of(data.findings), ElementsAre(HasSubstr("\"slip\" (1 row)")));
}

Strings rows_from(const std::function<double(double)>& law, double unit = 1) {
  std::mt19937 engine(1);
  Strings rows;
  for (int i = 0; i < 500; ++i) {
    double normal = -6;
    for (int j = 0; j < 12; ++j) normal += static_cast<double>(engine()) * 0x1p-32;
    rows.push_back(fmt::format("{},a", unit * law(normal)));
  }
  return rows;
}

TEST(RobustScale, LeavesLightTailsAsStandardizingDoes) {
  const Strings rows = rows_from([](double normal) { return 5 + 3 * normal; });
  EXPECT_EQ(prepared(rows, {"1,b"}, kRobust).matrix->features,
            prepared(rows, {"1,b"}).matrix->features);
}

TEST(RobustScale, SpreadsOutTheBulkOfAHeavyTailInOrderAndInAnyUnit) {
  const auto law = [](double normal) { return std::exp(3 * normal); };
  const Strings probes{"0.1,b", "1,b", "10,b"};
  const auto step = [](const Dataset& data, std::size_t probe) {
    return row_of(data, 501 + probe)[0] - row_of(data, 500 + probe)[0];
  };
  const Dataset robust = prepared(rows_from(law), probes, kRobust);
  EXPECT_LT(step(prepared(rows_from(law), probes), 1), 0.05);
  EXPECT_GT(step(robust, 0), 0.3);
  EXPECT_GT(step(robust, 1), 0.3);
  const Dataset scaled = prepared(rows_from(law, 1000), {"100,b", "1000,b", "10000,b"}, kRobust);
  EXPECT_NEAR(step(scaled, 1), step(robust, 1), 1e-4);
}

TEST(RobustScale, ARareOrUnseenValueCannotSwampTheOthers) {
  Strings prior(400, "0,a");
  EXPECT_THAT(row_of(prepared(prior, {"1e6,b"}, kRobust), 400), ElementsAre(6));
  prior[0] = "0.01,a";
  const Strings others{"0.01,b", "50,b"};
  EXPECT_GT(row_of(prepared(prior, others), 401)[0], 1e4);
  const Dataset robust = prepared(prior, others, kRobust);
  EXPECT_NEAR(row_of(robust, 400)[0], 2, 0.01);
  EXPECT_EQ(row_of(robust, 401)[0], 6);
}

}  // namespace
}  // namespace shoal::testing
