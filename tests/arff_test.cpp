// Weka's ARFF.
#include <random>

#include "files.hpp"

namespace shoal::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Arff, ReadsQuotesCommentsAndMissingValues) {
  const RawTable table = read_bytes(
      "% it's a comment\r\n@RELATION John's\n\n@Attribute 'my x' REAL [0,9] % more\n"
      "@attribute\tk{ 'a, b', \"it's\",c}\n@attribute s string\n@attribute y {no,'5% \\'off\\''}\n"
      "@DATA\n1.125, 'a, b', w, no % first\n% between\n?\t'it\\'s'\t?\t'5% \\'off\\''\n"
      "2,?,\"v w\",no,{1}\n");
  EXPECT_EQ(cells_of(table), "1.125,a, b,w,no/?,it's,?,5% 'off'/2,?,v w,no");
  EXPECT_THAT(names_of(table), ElementsAre("my x", "k", "s"));
  EXPECT_THAT(table.lines, ElementsAre(9, 11, 12));
  EXPECT_EQ(table.format, "ARFF");
}

TEST(Arff, NominalValuesThatLookLikeNumbersStayNominal) {
  const RawTable table = read_bytes(
      "@relation r\n@attribute 2 {1,2,x}\n@attribute 1 integer\n@attribute y {1,2,3}\n@data\n"
      "1,1,1\nx,2,3\n2,3,2\n");
  EXPECT_EQ(table.columns.features[0].content, Content::kCategorical);
  EXPECT_EQ(table.columns.features[1].content, Content::kNumbers);
  EXPECT_TRUE(table.columns.target && table.columns.target->is_text());
}

TEST(Arff, ADeclaredFormatSettlesWhatADateMeans) {
  const auto times = [](const char* format, const char* first, const char* second) {
    return read_bytes(fmt::format("@relation r\n@attribute x real\n@attribute d date {}\n"
                                  "@attribute y {{p,q}}\n@data\n1,{},p\n2,{},q\n",
                                  format, first, second),
                      {.order_by = "d"})
        .times;
  };
  const auto expected = times("", "2024-02-01T00:00:00", "2024-01-02T00:00:00");
  ASSERT_EQ(expected.size(), 2U);
  EXPECT_GT(expected[0], expected[1]);
  EXPECT_EQ(times("dd/MM/yyyy", "01/02/2024", "02/01/2024"), expected);
  EXPECT_EQ(times("MM/dd/yy", "02/01/24", "01/02/24"), expected);
  EXPECT_EQ(
      times("'d MMM yyyy HH:mm:ss.SSS'", "'1 Feb 2024 00:00:00.000'", "'2 Jan 2024 00:00:00.000'"),
      expected);
}

TEST(Arff, AFaultIsNamedWithItsPlace) {
  const std::string header = "@relation r\n@attribute x real\n@attribute y {p,q}\n";
  for (const auto& [rest, fault] : std::vector<std::pair<const char*, const char*>>{
           {"", "ends before @data"},
           {"@data\n", "no rows"},
           {"1,p\n", "f, line 4: \"1,p\" declares no attribute"},
           {"@attribute x real\n", "f, line 4: a second attribute"},
           {"@attribute b relational\n", "f, line 4: the attribute \"b\" has the type"},
           {"@attribute b {u,v\n", "f, line 4: the list of values has no end"},
           {"@attribute d date\n@data\n1,p,soon\n", "f, line 6: \"soon\" is not a date"},
           {"@data\n1,5,p\n", "f, line 5: the row has 3 values"},
           {"@data\n1,,p\n", "f, line 5: a value is empty"},
           {"@data\n1,'p\n", "f, line 5: a quote is never closed"},
           {"@data\n1,r\n", "f, line 5: \"r\" is not a declared value"},
           {"@data\none,p\n", "f, line 5: \"one\" is not a finite number"},
           {"@data\n1,p\n\n1e39,p\n", "f, line 7, column \"x\""},
           {"@data\n1,p,{5}\n", "f, line 5: the row has the weight"},
           {"@data\n{0 1\n", "f, line 5: the sparse row is broken"},
           {"@data\n{1 p,0 1}\n", "f, line 5: the index \"0\""},
           {"@data\n{2 p}\n", "f, line 5: the index \"2\""}}) {
    EXPECT_THAT(refusal_of(header + rest), HasSubstr(fault));
  }
}

// Even columns are numeric, and odd ones nominal.
void add_random_arff_row(std::mt19937& random, std::size_t width, std::string& csv,
                         std::string& arff) {
  const Strings numbers{"0", "0.125", "-3", "1e3"};
  const Strings words{"none", "\"a b\"", "\"c,d\"", "\"{e}\""};
  Strings dense;
  Strings sparse;
  for (std::size_t i = 0; i < width; ++i) {
    const std::size_t pick = random() % words.size();
    std::string cell = (i % 2 == 0 ? numbers : words)[pick];
    if (i + 1 < width && random() % 9 == 0) cell = "?";
    if (pick > 0 || cell == "?") sparse.push_back(fmt::format("{} {}", i, cell));
    dense.push_back(cell);
  }
  csv += fmt::format("{}\n", fmt::join(dense, ","));
  arff += random() % 2 == 0 ? fmt::format("{}\n", fmt::join(dense, " , "))
                            : fmt::format("{{{}}} % sparse\n", fmt::join(sparse, ","));
}

TEST(Arff, ARandomTableReadsAsItsCsvDoesInDenseAndSparseRows) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const std::size_t width = 2 + random() % 6;
    std::string arff = "@relation r\n";
    std::string csv;
    for (std::size_t i = 0; i < width; ++i) {
      arff += fmt::format("@attribute v{} {}\n", i,
                          i % 2 == 0 ? "numeric" : "{none,'a b','c,d','{e}'}");
      csv += fmt::format("v{}{}", i, i + 1 < width ? ',' : '\n');
    }
    arff += "@data\n";
    for (std::size_t left = 12 + random() % 30; left > 0; --left)
      add_random_arff_row(random, width, csv, arff);
    ASSERT_EQ(cells_of(read_bytes(arff)), cells_of(read_bytes(csv, {.dialect = {.header = 1}})))
        << seed;
  }
}

}  // namespace
}  // namespace shoal::testing
