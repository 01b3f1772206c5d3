// Which columns are taken for ids or dates, and which rows for copies.
#include <functional>
#include <random>

#include "files.hpp"

namespace shoal::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using CellMaker = std::function<std::string(int)>;

std::string with_column(std::string_view name, const CellMaker& cell) {
  std::string text = fmt::format("{},noise,y\n", name);
  for (int i = 0; i < 100; ++i) text += fmt::format("{},{}.5,a\n", cell(i), i);
  return text;
}

CellMaker cycling(int factor, int modulus, int offset = 0) {
  return [=](int i) { return std::to_string(offset + i * factor % modulus); };
}

CellMaker spelt(const char* format, int modulus, int offset = 0) {
  return [=](int i) { return fmt::format(fmt::runtime(format), offset + i % modulus); };
}

TEST(Ids, ThatRepeatMakeGroupsAlsoIfTheyAreIgnored) {
  for (const std::string name : {"patient_id", "subject#", "UserID", "Customer No", "patient",
                                 "userid", "id_patient", "MRN"}) {
    const std::string text = with_column(name, cycling(1, 25));
    for (const ColumnChoice& choice : {ColumnChoice{}, ColumnChoice{.ignore = {name}}}) {
      const RawTable table = read_bytes(text, choice);
      EXPECT_EQ(table.training_draws(), 25U) << name;
      EXPECT_THAT(names_of(table), ElementsAre("noise")) << name;
    }
  }
  EXPECT_EQ(read_bytes(with_column("x", spelt("P{:03}", 25))).training_draws(), 25U);
}

TEST(Ids, AreKnownByTheirValuesAndAreNoInputs) {
  for (const CellMaker& cell : {cycling(13, 9999, 1000), cycling(37, 100, 1), spelt("user{}", 100),
                                spelt("a{}@example.org", 100)}) {
    const RawTable table = read_bytes(with_column("x", cell));
    EXPECT_THAT(names_of(table), ElementsAre("noise")) << cell(1);
    EXPECT_THAT(table.groups, IsEmpty());
    EXPECT_THAT(texts_of(table.findings), ElementsAre(HasSubstr("leave out column \"x\"")));
    EXPECT_THAT(names_of(read_bytes(with_column("x", cell), {.use = {"x"}})), Contains("x"));
  }
}

TEST(Ids, AreNotSeenInMeasurementsOrCodes) {
  for (const auto& [name, cell] :
       std::vector<std::pair<std::string, CellMaker>>{{"price", cycling(61'803, 100'003, 50'000)},
                                                      {"age", cycling(7, 60, 18)},
                                                      {"acid", cycling(1, 25)},
                                                      {"paid", cycling(1, 2)},
                                                      {"admission_type_id", cycling(1, 8)},
                                                      {"telephone", cycling(1, 2)},
                                                      {"time", cycling(7, 60)},
                                                      {"ward", spelt("w{}", 6)}}) {
    const RawTable table = read_bytes(with_column(name, cell));
    EXPECT_THAT(names_of(table), Contains(name));
    EXPECT_THAT(texts_of(table.findings), IsEmpty()) << name;
  }
}

TEST(Ids, AloneAreRefused) {
  EXPECT_THAT(refusal_of("user_id,y\n1,a\n2,b\n"), HasSubstr("no input is left"));
}

TEST(Ids, GiveWayToTheGroupOption) {
  const std::string text = with_column("patient_id", cycling(1, 25));
  EXPECT_THAT(read_bytes(text, {.group = "none"}).groups, IsEmpty());
  EXPECT_EQ(read_bytes(with_column("ward", spelt("w{}", 6)), {.group = "ward"}).training_draws(),
            6U);
  EXPECT_THAT(refusal_of(text, {.group = "y"}), HasSubstr("--group names the target"));
  EXPECT_THAT(refusal_of(text, {.group = "nobody"}), HasSubstr("\"nobody\""));
}

TEST(Dates, OrderTheRowsInEverySpellingAndAreNoInputs) {
  for (const char* format : {"2024-01-{:02}", "{}.01.2024", "1/{}/2024", "{} Jan 2024",
                             "202401{:02}", "2024-01-{:02}T10:30:00Z", "01/{:02}/24 9:05 PM"}) {
    const RawTable table = read_bytes(with_column("x", spelt(format, 28, 1)));
    EXPECT_THAT(names_of(table), ElementsAre("noise")) << format;
    ASSERT_EQ(table.times.size(), 100U) << format;
    for (int row = 1; row < 28; ++row) EXPECT_GT(table.times[row], table.times[row - 1]) << format;
  }
  EXPECT_THAT(read_bytes(with_column("birth_date", spelt("1970-01-{:02}", 28, 1))).times,
              IsEmpty());
  EXPECT_THAT(refusal_of(with_column("ward", spelt("w{}", 6)), {.order_by = "ward"}),
              HasSubstr("neither numbers nor dates"));
}

// Rows are resampled from `originals`, and `changed` of their cells are drawn anew.
std::string resampled(int rows, int originals, int columns, unsigned values, int changed = 0) {
  std::mt19937 fresh(1);
  std::string text;
  for (int row = 0; row < rows; ++row) {
    std::mt19937 original(2 + row % originals);
    for (int i = 0; i < columns; ++i) {
      const auto kept = original();
      text += fmt::format("{}.5,", (i < changed ? fresh() : kept) % values);
    }
    text += original() % 2 == 0 ? "a\n" : "b\n";
  }
  return text;
}

TEST(Copies, CountOnceWhetherExactOrNear) {
  EXPECT_EQ(read_bytes(resampled(600, 50, 8, 1000)).training_draws(), 50U);
  EXPECT_EQ(read_bytes(resampled(600, 590, 8, 1000)).training_draws(), 590U);
  EXPECT_EQ(read_bytes(resampled(600, 50, 20, 1000, 3)).training_draws(), 50U);
  EXPECT_EQ(read_bytes(resampled(600, 50, 30, 2)).training_draws(), 50U);
  EXPECT_THAT(read_bytes(resampled(600, 50, 8, 1000), {.group = "none"}).groups, IsEmpty());
}

// So wide that only a small share of the rows is read to judge by.
TEST(Copies, AreFoundInALargeTableOfImagesThatEachStandTwice) {
  constexpr std::size_t kImages = 10'000;
  constexpr std::size_t kPixels = 6000;
  std::minstd_rand random(1);
  std::string pixels(kImages * kPixels, '\0');
  for (char& pixel : pixels) pixel = static_cast<char>(random() >> 8U);
  const RawTable table = read_bytes(idx(8, {2 * kImages, kPixels}, pixels + pixels), {},
                                    idx(8, {2 * kImages}, std::string(2 * kImages, '\1')));
  EXPECT_EQ(table.training_draws(), kImages);
}

TEST(Copies, AreNotSeenWhereChanceRepeatsRows) {
  for (const auto& [columns, values] :
       {std::pair{1, 50U}, {3, 3U}, {4, 6U}, {10, 2U}, {16, 2U}, {8, 1000U}}) {
    const RawTable table = read_bytes(resampled(2000, 2000, columns, values));
    EXPECT_THAT(texts_of(table.findings), IsEmpty()) << columns << " columns of " << values;
  }
}

}  // namespace
}  // namespace shoal::testing
