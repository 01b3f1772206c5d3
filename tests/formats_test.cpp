// LIBSVM text and NumPy's files.
#include "files.hpp"
#include "io/npz.hpp"

namespace shoal::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Libsvm, ReadsWhatItsWritersWrite) {
  const RawTable table =
      read_bytes("# made by me\n+1 qid:4 3:0.5 1:-2 # first\n\n-1\r\n2\t2:nan 3:1000000.25 \n");
  EXPECT_EQ(cells_of(table), "-2,0,0.5,+1/0,0,0,-1/0,?,1000000.25,2");
  EXPECT_THAT(table.lines, ElementsAre(2, 4, 5));
  EXPECT_EQ(cells_of(read_bytes("C# 1:5#a 2:1\nC 2:6# b\n")), "5,0,C#/0,6,C");
  EXPECT_EQ(names_of(read_bytes("1 0:5 1:6\n")), (Strings{"0", "1"}));
}

TEST(Libsvm, AFaultIsNamedWithItsPlace) {
  for (const auto& [row, fault] : std::vector<std::pair<const char*, const char*>>{
           {"1 1:1 2:x", "f, line 2, pair 2: \"2:x\""},
           {"1 1:inf", "f, line 2, pair 1: \"1:inf\""},
           {"1 -1:1", "f, line 2, pair 1"},
           {"1 1:", "f, line 2, pair 1"},
           {"1 2:1 1:1 2:3", "f, line 2, column 2: the index stands twice"},
           {"1,2 1:1", "f, line 2: \"1,2\" is a list of labels"},
           {"1:1", "f, line 2, column label: the value is missing"},
           {"1 2000000000:1", "f, line 2, pair 1: the index of \"2000000000:1\" is past the limit"},
           {"1 18446744073709551617:1", "is past the limit"}}) {
    EXPECT_THAT(refusal_of(fmt::format("1 1:1 2:2 3:3\n{}\n", row)), HasSubstr(fault));
  }
  EXPECT_THAT(refusal_of("1 1:1 2:1\n0 1:1 3:1\n", {.most_values = 3}),
              HasSubstr("f, line 2: the file has more than"));
  EXPECT_THAT(refusal_of("1 1:1\n", {.target = "1"}), HasSubstr("do not apply"));
  EXPECT_THAT(refusal_of("1 1:1\n", {.dialect = {.header = 1}}), HasSubstr("do not apply"));
}

TEST(Libsvm, AnotherFileTakesTheTrainingTablesWidth) {
  const RawTable sparse = read_bytes("1 1:1 3:1\n");
  const RawTable dense = read_bytes("a,b,c,y\n1,2,3,0\n");
  for (const RawTable* training : {&sparse, &dense}) {
    const ColumnChoice like{.like = &training->columns, .may_lack_target = true};
    EXPECT_EQ(cells_of(read_bytes("2:5\n1 1:4\n", like)), "0,5,0,/4,0,0,1");
  }
  const RawTable wider = read_bytes("1 2:5 9:1\n", {.like = &sparse.columns});
  EXPECT_EQ(cells_of(wider), "0,5,0,1");
  EXPECT_THAT(texts_of(wider.findings), ElementsAre(HasSubstr("The others are left out")));
  EXPECT_THAT(refusal_of("1 0:5\n", {.like = &dense.columns}), HasSubstr("indices from 0"));
}

const std::vector<double> kSix{1, 2, 3, 4, 5, 6};

TEST(Numpy, HalfFloatsBooleansAndStrings) {
  const std::string halves = bytes_of<std::uint16_t>({0x3E00, 0xC000, 0x0200, 0x7E00});
  EXPECT_EQ(cells_of(read_bytes(npy("<f2", "2, 2", halves), {}, npy("|b1", "2,", {1, 0}))),
            "1.5,-2,1/3.0517578125e-05,?,0");
  const std::string rows = npy("<f4", "2, 1", bytes_of<float>({1, 2}));
  const std::string words = bytes_of<std::uint32_t>({'n', 0xF6, 'y', 0});
  EXPECT_EQ(cells_of(read_bytes(rows, {}, npy("<U2", "2,", words))), "1,n\u00F6/2,y");
  EXPECT_EQ(cells_of(read_bytes(rows, {}, npy("|S2", "2L, 1L", {'n', 'o', 'y', 0}))), "1,no/2,y");
  const std::string windows = npy("|S1", "2,", "\x80y");
  EXPECT_THAT(refusal_of(rows, {}, windows), HasSubstr("l, label 1: the text is not UTF-8"));
  EXPECT_EQ(cells_of(read_bytes(rows, {.dialect = {.encoding = "windows-1252"}}, windows)),
            "1,\u20AC/2,y");
  EXPECT_EQ(cells_of(read_bytes(rows, {}, npy("<f4", "2,", bytes_of<float>({0.1, 2})))),
            "1,0.1/2,2");
}

TEST(Numpy, ImagesInFortranOrderAreFlattenedAsInCOrder) {
  EXPECT_EQ(cells_of(read_bytes(npy("|u1", "1, 2, 3", {1, 4, 2, 5, 3, 6}, true))), "1,2,3,4,5,6,");
}

TEST(Numpy, ColumnsAreChosenByNumber) {
  const std::string file = npy("<i8", "2, 3", bytes_of<std::int64_t>(kSix));
  EXPECT_EQ(cells_of(read_bytes(file, {.target = "1", .ignore = {"3"}})), "2,1/5,4");
  EXPECT_TRUE(read_bytes(file, {.categorical = {"2"}}).columns.features[1].is_text());
  const std::string labels = npy("|u1", "2,", {7, 8});
  const RawTable training = read_bytes(file, {.ignore = {"1"}}, labels);
  EXPECT_EQ(cells_of(read_bytes(file, {.like = &training.columns}, labels)), "2,3,7/5,6,8");
}

TEST(Numpy, AnArchiveGivesItsFeaturesAndLabels) {
  const auto named = [](const char* x, const char* y) {
    return to_npz({{y, {2}, {7, 8}}, {x, {2, 3}, kSix}});
  };
  EXPECT_EQ(cells_of(read_bytes(named("X", "y"))), "1,2,3,7/4,5,6,8");
  EXPECT_EQ(cells_of(read_bytes(named("arr_0", "arr_1"))), "1,2,3,7/4,5,6,8");
  EXPECT_EQ(cells_of(read_bytes(to_npz({{"all", {2, 3}, kSix}}))), "1,2,3/4,5,6");
  const std::string both = to_npz({{"x_test", {1, 3}, {9, 9, 9}},
                                   {"x_train", {2, 3}, kSix},
                                   {"y_train", {2}, {7, 8}},
                                   {"y_test", {1}, {7}}});
  const RawTable training = read_bytes(both);
  EXPECT_EQ(cells_of(training), "1,2,3,7/4,5,6,8");
  EXPECT_EQ(cells_of(read_bytes(both, {.like = &training.columns})), "9,9,9,7");
}

TEST(Numpy, AFaultIsNamedWithItsPlace) {
  const std::string six = bytes_of<double>(kSix);
  const std::string archive = to_npz({{"X", {2, 3}, kSix}, {"y", {2}, {7, 8}}});
  std::string flipped = archive;
  flipped[flipped.find(six) + 7] ^= 1;
  for (const auto& [file, fault] : std::vector<std::pair<std::string, const char*>>{
           {npy("<f8", "3, 3", six),
            "f: the NumPy header promises 72 bytes of values, and the file holds 48"},
           {npy("<f8", "100000, 9000", six, true), "and the file holds 48"},
           {npy("<f8", "2, 2", six), "holds more"},
           {npy("<f8", "4294967296, 4294967296", six), "too many"},
           {npy("<f8", "0, 3", ""), "promises 0 values"},
           {npy("<f8", "6,", six), "single column"},
           {npy("<f8", "2, x", six), "damaged NumPy header"},
           {npy("<f8", "2, 3", six).substr(0, 30), "ends inside its NumPy header"},
           {npy("|O", "2, 3", six), "values of the type \"|O\""},
           {npy("<c8", "2, 3", six), "values of the type \"<c8\""},
           {npy("<f8", "2, 2", bytes_of<double>({1, 0, HUGE_VAL, 1})), "f, row 2, column 1: inf"},
           {npy("<f8", "2, 2", bytes_of<double>({1, 0, 1, NAN})),
            "f, row 2, column 2: the value is"},
           {archive.substr(0, archive.size() - 30), "f is a zip archive that is cut short"},
           {flipped, "damaged"},
           {to_npz({{"X", {2, 3}, kSix}, {"y", {3}, {7, 8, 9}}}), "f, array \"y\" has 3 entries"},
           {to_npz({{"a", {2, 3}, kSix}, {"b", {2, 3}, kSix}}), "not clear which"}}) {
    EXPECT_THAT(refusal_of(file), HasSubstr(fault));
  }
}

}  // namespace
}  // namespace shoal::testing
