// Text tables as people save them, and those that must be refused.
#include "files.hpp"

namespace shoal::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string repeated(std::string_view text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(TextTable, OrdinarySavingsReadAsTheCleanFile) {
  for (const char* text :
       {"a,b,y\n1,2.5,no\n-3,4,yes\n5,6e3,no\n", "\uFEFFa,b,y\n1,2.5,no\n-3,4,yes\n5,6000,no",
        "a,b,y\r\r\n1,2.5,no\r\r\n-3,4,yes\r5,6000,no\n\n",
        "\n a , b , y \n+1, 2.50 ,no \n,,\n\u22123,4, yes\n5,6000.,no\n",
        "a,b,y\n1,2.5,no\n-3,4,yes\n5,\"6,000\",no\n", "a;b;y\n1;2,5;no\n-3;4;yes\n5;6.000;no\n",
        "a,b,y\n1,\"2,5\",no\n-3,4,yes\n5,\"6\u00A0000,0\",no\n",
        "sep=;\na;b;y;\n1;2.5;no;\n-3;4;yes;\n5;6000;no;\n;;;\n",
        "a|b|y\n1|2.5|no\n-3|4|yes\n5|6000|no\n",
        "   a     b  y\n   1   2.5  no\n  -3\t4  yes\n   5  6000  no  \n",
        "My data,,\nSaved by:,me\n\"Best\" of all\n\na,b,y\n1,2.5,no\n-3,4,yes\n5,6000,no\n",
        "# a, b and \"y\na,b,y\n1,2.5,no\n#1 was odd\n-3,4,yes\n# 7,7,no\n5,6000,no\n",
        "# a b y\n1 2.5 no\n-3 4 yes\n5 6000 no\n",
        "```csv\na,b,y\n1,2.5,no\n-3,4,yes\n5,6000,no\n```\n"}) {
    SCOPED_TRACE(text);
    const RawTable table = read_bytes(text);
    EXPECT_EQ(names_of(table), (Strings{"a", "b"}));
    EXPECT_EQ(cells_of(table), "1,2.5,no/-3,4,yes/5,6000,no");
  }
}

TEST(TextTable, QuotesHoldSeparatorsQuotesAndLineEnds) {
  const RawTable table = read_bytes("\"size, \"\"cm\"\"\",\"two\nlines\",y\n1,2,\"no, never\"\n");
  EXPECT_EQ(names_of(table), (Strings{"size, \"cm\"", "two\nlines"}));
  EXPECT_EQ(table.targets, Strings{"no, never"});
  EXPECT_EQ(table.lines[0], 3U);
}

TEST(TextTable, EachKindOfCellIsReadAsMeant) {
  for (const auto& [text, cells] : std::vector<std::pair<const char*, const char*>>{
           {"1,5;2,5;0,5\n3,5;4;1\n", "1.5,2.5,0.5/3.5,4,1"},
           {"1,5 2,5 0\n3,5 4,5 1\n", "1.5,2.5,0/3.5,4.5,1"},
           {"1\t\t0\n3\t4\t1\n5\t6\t1\n", "1,?,0/3,4,1/5,6,1"},
           {"New York,1,a\nSan Jose,2,b\n", "new york,1,a/san jose,2,b"},
           {"Li, A;1;a\nWu, B;2;b\n", "li, a,1,a/wu, b,2,b"},
           {"?,NA,0\nnan,,1\n1,2,1\n", "?,?,0/?,?,1/1,2,1"},
           {"c,y\n#f00,1\n#0f0,0\n#N/A,1\n", "#f00,1/#0f0,0/?,1"},
           {"c,y\nCAF\u00C9,1\ncafe\u0301 ,0\ncaf\u00E9,1\n",
            "caf\u00E9,1/caf\u00E9,0/caf\u00E9,1"},
           {"t,y\n1700000001.25,0\n1700000002,1\n", "1700000001.25,0/1700000002,1"},
           {"1 12:30 5\n2 13:30 6\n", "1,12:30,5/2,13:30,6"}}) {
    EXPECT_EQ(cells_of(read_bytes(text)), cells) << text;
  }
}

TEST(TextTable, AHeaderIsNeverARowAndARowIsNeverAHeader) {
  const std::string words = repeated("red,big,no\nblue,small,yes\n", 3);
  for (const auto& [text, rows] :
       std::vector<std::pair<std::string, std::size_t>>{{"1,2,no\n3,4,yes\n", 2},
                                                        {"a,2020,y\n3,4,1\n", 1},
                                                        {"0,1,2,3\n3,4,1,7\n", 1},
                                                        {"A title\n1,2,0\n3,4,1\n", 2},
                                                        {"1,,,,0\n1,2,3,4,1\n", 2},
                                                        {words, 6},
                                                        {"A title,,\n" + words, 6},
                                                        {"colour,size,sold\n" + words, 6}}) {
    EXPECT_EQ(read_bytes(text).rows(), rows) << text;
  }
  EXPECT_EQ(read_bytes("2019,2020,y\n3,4,no\n", {.target = "y"}).rows(), 1U);
}

TEST(TextTable, WhatIsInDoubtIsRefusedAndAnOptionSettlesIt) {
  struct Case {
    std::string text;
    const char* doubt;
    const char* option;
    ColumnChoice choice;
    const char* cells;
  };
  for (const Case& one :
       std::vector<Case>{{"x;y\n1.500;a\n",
                          "f, line 2, column \"x\": \"1.500\" may mean 1.5 or 1500",
                          "--decimal point",
                          {.dialect = {.decimal = DecimalMark::kPoint}},
                          "1.5,a"},
                         {"x\ty\n1,500\ta\n",
                          "f, line 2, column \"x\": \"1,500\" may mean 1500 or 1.5",
                          "--decimal comma",
                          {.dialect = {.decimal = DecimalMark::kComma}},
                          "1.5,a"},
                         {"a,b\nc,d\n",
                          "f, line 1: \"a\", \"b\" may be a header",
                          "--header none",
                          {.dialect = {.header = kNoHeader}},
                          "a,b/c,d"},
                         {"2019,2020,2021\n5,1,2\n",
                          "line 1: \"2019\"",
                          "--header 1",
                          {.dialect = {.header = 1}},
                          "5,1,2"},
                         {"by,me\nx,y\n1,0\n2,1\n",
                          "line 2, column \"by\": \"x\" is not",
                          "--header 2",
                          {.dialect = {.header = 2}},
                          "1,0/2,1"},
                         {"a;b,c\na;b,d\n",
                          "line 1: the cells may be separated by",
                          "--separator semicolon",
                          {.dialect = {.header = kNoHeader, .separator = Separator::kSemicolon}},
                          "a,b,c/a,b,d"},
                         {"doors,y\n2,a\n5more,b\n2.0,a\n",
                          "line 3, column \"doors\": \"5more\"",
                          "--categorical 1",
                          {.categorical = {"Doors"}},
                          "2,a/5more,b/2,a"}}) {
    EXPECT_THAT(refusal_of(one.text), AllOf(HasSubstr(one.doubt), HasSubstr(one.option)));
    EXPECT_EQ(cells_of(read_bytes(one.text, one.choice)), one.cells);
  }
}

TEST(TextTable, AFaultIsNamedWithItsPlace) {
  std::string prices = "price,y\n";
  for (int i = 0; i < 20; ++i) prices += fmt::format("{}{}.50,a\n", i == 9 ? "\u00A3" : "$", i);
  const std::string long_start = repeated("1,2,a\r\n", 100'000);
  for (const auto& [text, fault] : std::vector<std::pair<std::string, const char*>>{
           {"1,2,x3,4,0\n1,2,3,4,1\n", "f, line 1, column 3: \"x3\" is not a finite number"},
           {"x3,0\n1,1\n", "f, line 1, column 1: \"x3\""},
           {"1,2\n1,2,0\n1,2,1\n", "f, line 1: the row has 2 cells"},
           {"1;2;0\n1,2,0\n1,2,1\n", "f, line 1: the row has 1 cells"},
           {"x,y\n1,2\n3,4,5\n6,7\n", "f, line 3: the row has 3 cells"},
           {"x,y\n1,2,3,4\n5,6,7,8\n", "f, line 1: the row has 2 cells"},
           {"x,y\n1,2\n-inf,3\n", "f, line 3, column \"x\": \"-inf\" is not a finite"},
           {"x,y\n1,2\n1e39,3\n", "f, line 3, column \"x\": 1e+39 is not a finite"},
           {"x;y\n1,5;a\n2,5;a\n3.5;b\n", "f, line 4, column \"x\": \"3.5\" has a decimal point"},
           {"x,y\n1,\"a\"b\n2,c\n", "f, line 2: in column 2, \"b\" follows a closing quote"},
           {"x,y\nm,kg\n1,2\n3,4\n", "if it gives their units"},
           {prices, "f: column \"price\" has amounts such as \"$0.50\""},
           {long_start + "1,two,a\n", "f, line 100001, column 2: \"two\""},
           {long_start + "1,\"2,500\",a\n", "f, line 100001, column 2: \"2,500\" may mean"},
           {long_start + '\0', "f, line 100001: a zero byte"},
           {std::string("\xFF\xFEx\0\n\0y", 7), "f, line 2: the text is not UTF-16LE"},
           {gzipped(long_start).substr(0, 500), "f is a gzip archive that is cut short"},
           {repeated("1,", 1'000'000), "f, line 1: the row has more than 1000000 cells"}}) {
    EXPECT_THAT(refusal_of(text), HasSubstr(fault)) << text.substr(0, 50);
  }
  EXPECT_THAT(refusal_of("c,y\nr,a\nc,y\n", {.target = "y"}),
              HasSubstr("line 3: the header stands"));
  EXPECT_THAT(refusal_of("x,y\n1,2,3\n", {.target = "y"}),
              HasSubstr("line 1: the header has 2 cells"));
  EXPECT_THAT(refusal_of(long_start, {.most_values = 100}), HasSubstr("f, line 51: 51 rows of 2"));
}

TEST(TextTable, ColumnsAreChosenByNameOrNumber) {
  const RawTable table =
      read_bytes("id,y,a,note\nx7,1,2,hello\n", {.target = "2", .ignore = {"1", "Note"}});
  EXPECT_EQ(table.target_name(), "y");
  EXPECT_EQ(cells_of(table), "2,1");
}

TEST(TextTable, AnotherFileIsMatchedByNameOrPosition) {
  const RawTable training = read_bytes("y,mean_size,c\nno,1,red\nyes,2,blue\n", {.target = "y"});
  const ColumnChoice like{.like = &training.columns, .may_lack_target = true};
  EXPECT_EQ(cells_of(read_bytes("C;x;Mean Size\nBlue;0;1,5\ngreen;0;\n", like)),
            "1.5,blue,/?,green,");
  EXPECT_EQ(cells_of(read_bytes("7,red\n", like)), "7,red,");
  EXPECT_THAT(refusal_of("red,7\n", like), HasSubstr("line 1, column 1: \"red\" is not a finite"));
  EXPECT_THAT(refusal_of("7,8\n", like), HasSubstr("line 1, column 2: 8 is a number"));
  EXPECT_THAT(refusal_of("1,7,\n", like), HasSubstr("missing values or mere separators"));
}

TEST(TextTable, SaysWhatItPassedOver) {
  EXPECT_EQ(read_bytes("Title\n\nx;y\n1,5;a\n# note\n2;b\n").format,
            "semicolon-separated, decimal commas, header on line 3, 2 lines of titles or comments "
            "passed over");
}

TEST(Findings, NameTwoSpellingsThatAreReadAsOneCategory) {
  EXPECT_THAT(texts_of(read_bytes("c,y\nRED,1\nRed,0\nred,0\n").findings),
              ElementsAre(HasSubstr("line 3, column \"c\": \"Red\" is read as \"RED\"")));
}

TEST(Findings, NameAColumnThatFloat32Blurs) {
  EXPECT_THAT(texts_of(read_bytes("x,y\n52.5200001,a\n52.5200009,b\n").findings),
              ElementsAre(HasSubstr("column \"x\" runs only from 52.5200001")));
  EXPECT_THAT(texts_of(read_bytes("x,z,y\n52.51,0.1,a\n52.59,0.1,b\n").findings), IsEmpty());
}

}  // namespace
}  // namespace shoal::testing
