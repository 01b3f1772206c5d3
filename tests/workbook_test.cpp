// Workbooks.
#include <random>

#include "data/sheet.hpp"
#include "files.hpp"
#include "workbooks.hpp"

namespace shoal::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The text of each cell, before it is read as a table.
Strings sheet_texts(const TestWorkbook& book, bool from_1904 = false) {
  ZipParts parts = book.parts();
  InputFile strings = InputFile::in_memory("s", parts["xl/sharedStrings.xml"]);
  InputFile styles = InputFile::in_memory("t", parts["xl/styles.xml"]);
  InputFile part = InputFile::in_memory("p", parts["xl/worksheets/0.xml"]);
  const SheetContext context{read_shared_strings(strings), read_number_styles(styles), from_1904};
  const Worksheet sheet = read_sheet(part, context);
  Strings texts;
  for (const Worksheet::Cell& cell : sheet.cells) texts.emplace_back(sheet.text_of(cell, context));
  return texts;
}

std::string sheet_or_refusal(const std::string& bytes, const SheetChoice& sheet) {
  InputFile file = InputFile::in_memory("f", bytes);
  try {
    return cells_of(read_table(file, nullptr, {}, sheet));
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(Workbook, ReadsEveryKindOfCell) {
  const TestWorkbook book{
      {{"<row><c t='s'><v>1</v></c><c t='s'><v>0</v></c><c t='b'><v>1</v></c><c t='b'><v>0</v></c>"
        "<c t='inlineStr'><is><r><t>a &amp;</t></r>\n<r><t> b</t></r></is></c><c s='1'/>"
        "<c><f>1-0.2</f><v>0.80000000000000004</v></c><c t='str'><f>A1</f><v>w</v></c>"
        "<c t='str'><f>A1</f><v/></c><c t='n'><v>12345678901234567</v></c><c><v>1.0</v></c>"
        "<c t='d'><v>2024-01-31T10:00:00</v></c></row>"}},
      "<si><t>a_x00E4__x005F_x0041_</t></si>"
      "<si><r><rPr><b/></rPr><t>ri</t></r><r><t>ch</t></r><rPh><t>reading</t></rPh></si>"};
  EXPECT_THAT(sheet_texts(book),
              ElementsAre("rich", "a\u00E4_x0041_", "TRUE", "FALSE", "a & b", "0.8", "w",
                          "12345678901234567", "1", "2024-01-31T10:00:00"));
}

TEST(Workbook, OnlyItsFormatMakesANumberADate) {
  const auto shown = [](const char* days, const std::string& code, bool from_1904 = false) {
    return sheet_texts(
               {.tabs = {{fmt::format("<row><c s='1'><v>{}</v></c></row>", days)}},
                .styles = fmt::format(
                    "<numFmts><numFmt numFmtId='164' formatCode='{}'/></numFmts><cellStyleXfs><xf/>"
                    "</cellStyleXfs><cellXfs><xf/><xf numFmtId='{}'/></cellXfs>",
                    code, code == "built in" ? 14 : 164)},
               from_1904)
        .front();
  };
  for (const char* code : {"built in", "DD.MM.YYYY", "[$-409]mmm\\ d;@", "yyyy\"0\"m"}) {
    EXPECT_EQ(shown("45322", code), "2024-01-31") << code;
    EXPECT_EQ(shown("43860.75", code, true), "2024-01-31 18:00:00") << code;
  }
  for (const char* code : {"General", "0.00E+00", "[Red]0", "\"days\" 0", "\\d0", "0.0 m", "@",
                           "[$USD] #,##0", "_-* #,##0_-"}) {
    EXPECT_EQ(shown("45322", code), "45322") << code;
  }
  EXPECT_EQ(shown("59", "d"), "1900-02-28");
  EXPECT_EQ(shown("61", "d"), "1900-03-01");
  EXPECT_EQ(shown("45321.99999999999", "d"), "2024-01-31");
  EXPECT_EQ(shown("0.5", "h:mm"), "12:00:00");
  EXPECT_EQ(shown("1.5", "[h]:mm"), "36:00:00");
  EXPECT_EQ(shown("1e300", "d"), "1e+300");
}

TEST(Workbook, FindsTheTableAmongTitlesAndMargins) {
  const RawTable table = read_bytes(
      workbook_of(sheet_rows("\n,Survey\n\n,a,,b,y\n,1.234,,NA,no\n\n,,,5,yes\n,3,,6,no\n")));
  EXPECT_EQ(cells_of(table), cells_of(read_bytes("a,b,y\n1.234,,no\n,5,yes\n3,6,no\n")));
  EXPECT_THAT(table.lines, ElementsAre(5, 7, 8));
  EXPECT_THAT(table.format, HasSubstr("workbook, sheet \"Data\""));
}

TEST(Workbook, WithoutAHeaderAnEmptyColumnKeepsItsPlace) {
  const RawTable training = read_bytes("1,2,3,0\n4,5,6,1\n");
  EXPECT_EQ(cells_of(read_bytes(workbook_of(sheet_rows("1,,3,0\n4,,6,1\n")),
                                {.like = &training.columns, .may_lack_target = true})),
            "1,?,3,0/4,?,6,1");
}

TEST(Workbook, NoTextBecomesACommentOrALineOfItsOwn) {
  const std::string rows = sheet_rows("k,y\n# one,p\n") + "<row>" + text_cell("a,\"b\"\nc") +
                           text_cell("q") + "</row>" + sheet_rows("d,p\n");
  const RawTable table = read_bytes(workbook_of(rows), {.target = "y"});
  EXPECT_EQ(cells_of(table), "# one,p/a,\"b\" c,q/d,p");
  EXPECT_THAT(table.lines, ElementsAre(2, 3, 4));
}

TEST(Workbook, TheDecimalMarkIsOnlyForNumbersTypedAsText) {
  const std::string rows =
      sheet_rows("a,y\n1.125,p\n") + "<row>" + text_cell("2,5") + text_cell("q") + "</row>";
  EXPECT_EQ(cells_of(read_bytes(workbook_of(rows), {.dialect = {.decimal = DecimalMark::kComma}})),
            "1.125,p/2.5,q");
}

TEST(Workbook, ErrorsAreMissingAndCounted) {
  const RawTable table = read_bytes(workbook_of(
      sheet_rows("a,y\n1,p\n") + "<row><c t='e'><v>#DIV/0!</v></c>" + text_cell("q") + "</row>"));
  EXPECT_EQ(cells_of(table), "1,p/?,q");
  EXPECT_THAT(texts_of(table.findings),
              Contains(HasSubstr("1 cell with an error, first \"#DIV/0!\" in A3")));
}

TEST(Workbook, TakesTheOnlyVisibleTableOrTheSheetThatIsNamed) {
  TestWorkbook book{{{sheet_rows("Read me\nfirst\n"), "name='Notes'"},
                     {sheet_rows("a,y\n1,p\n"), "name='Old' state='hidden'"},
                     {sheet_rows("a,y\n2,q\n"), "name='1'"},
                     {"", "name='Empty'"}}};
  EXPECT_EQ(sheet_or_refusal(book.bytes(), {}), "2,q");
  EXPECT_EQ(sheet_or_refusal(book.bytes(), {"old"}), "1,p");
  EXPECT_EQ(sheet_or_refusal(book.bytes(), {"2"}), "1,p");
  EXPECT_EQ(sheet_or_refusal(book.bytes(), {"1"}), "2,q");
  EXPECT_THAT(sheet_or_refusal(book.bytes(), {"5"}), HasSubstr("one of \"Notes\", \"Old\""));
  EXPECT_THAT(sheet_or_refusal(book.bytes(), {"4"}), HasSubstr("no cells in the sheet \"Empty\""));
  book.tabs[1].attributes = "name='Old'";
  EXPECT_THAT(sheet_or_refusal(book.bytes(), {}),
              AllOf(HasSubstr("sheet \"Old\" or in \"1\""), HasSubstr("--sheet")));
  EXPECT_THAT(sheet_or_refusal("a,y\n1,p\n", {"1"}), HasSubstr("--sheet does not apply"));
  for (const std::string& other : Strings{"a,y\n1,p\n", workbook_of(sheet_rows("a,y\n1,p\n"))}) {
    EXPECT_EQ(sheet_or_refusal(other, {.name = "Old", .shared = true}), "1,p");
  }
}

TEST(Workbook, AFaultIsNamedWithItsPlace) {
  const std::string start = sheet_rows("a,y\n1,p\n");
  for (const auto& [rows, fault] : std::vector<std::pair<std::string, const char*>>{
           {"<row r='9'><c r='AB9'><f>A1</f><v/></c></row>",
            "cell AB9: the formula was saved without"},
           {"<row r='9'><c><v>1e39</v></c>" + text_cell("q") + "</row>",
            "f, sheet \"Data\", line 9"},
           {"<row><c t='s'><v>7</v></c></row>", "at cell A3: its text is not among"},
           {"<row r='2'/>", "out of order"},
           {"<row><c r='B3'/><c r='A3'/></row>", "out of order"},
           {"<row><c r='XFE3'/></row>", "out of order"},
           {"<row>", "has damaged XML"}}) {
    EXPECT_THAT(refusal_of(workbook_of(start + rows)), HasSubstr(fault));
  }
  EXPECT_THAT(refusal_of(workbook_of("")), HasSubstr("an empty workbook"));
  ZipParts parts = TestWorkbook{{{start}}}.parts();
  parts["xl/styles.xml"] = "<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>";
  EXPECT_THAT(refusal_of(zipped(parts)), HasSubstr("declares a document type"));
  parts.erase("xl/workbook.xml");
  EXPECT_THAT(refusal_of(zipped(parts)), HasSubstr("lacks the part \"xl/workbook.xml\""));
}

TEST(Workbook, WhatWouldUnpackTooFarIsRefusedBeforehand) {
  TestWorkbook book{{{sheet_rows("a,y\n1,p\n")}}};
  EXPECT_THAT(refusal_of(zipped(book.parts(), 40'000'000)), HasSubstr("more than 250 times"));
  EXPECT_THAT(refusal_of(zipped(book.parts(), 10)), HasSubstr("damaged"));
  book.strings = "<si><t>" + std::string(30'000, 'w') + "</t></si>";
  for (int i = 0; i < 2000; ++i) book.tabs[0].rows += "<row><c t='s'><v>0</v></c></row>";
  EXPECT_THAT(refusal_of(book.bytes()), HasSubstr("as text is more than 250 times"));
  EXPECT_THAT(refusal_of(workbook_of(sheet_rows("1,2\n3,4\n") +
                                     "<row r='1048576'><c r='XFD1048576'><v>1</v></c></row>"),
                         {.dialect = {.header = kNoHeader}}),
              HasSubstr("reaches to cell XFD1048576"));
}

struct SavedTwice {
  TestWorkbook book;
  std::string csv;
  std::uint32_t last_row = 0;
};

SavedTwice random_table_saved_twice(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](std::size_t count) {
    return static_cast<std::uint32_t>(random() % count);
  };
  const Strings words{"red", "light, blue", "say \"hi\"", "gr\u00FCn"};
  const bool from_1904 = below(2) == 0;
  TestWorkbook book{.tabs = {{}}, .properties = from_1904 ? "<x:workbookPr date1904='1'/>" : ""};
  for (const auto& word : words) book.strings += fmt::format("<si><t>{}</t></si>", word);
  std::uint32_t row = 1 + below(3);
  const std::uint32_t margin = below(30);
  std::string csv = "x,kind,when,y\n";
  std::string& rows = book.tabs[0].rows;
  rows = fmt::format("<row r='{}'>", row);
  for (std::uint32_t i = 0; i < margin; ++i) rows += "<c/>";
  for (const char* name : {"x", "kind", "when", "y"}) rows += text_cell(name);
  rows += "</row>";
  for (std::uint32_t left = 12 + below(30); left > 0; --left) {
    row += below(8) == 0 ? 2 : 1;
    rows += fmt::format("<row r='{}'>", row);
    if (below(6) > 0) {
      const double x = (below(20'000) - 1e4) / 1000;
      csv += fmt::format("{}", x);
      rows += fmt::format("<c r='{}'><v>{:.17g}</v></c>", cell_name(row, margin), x);
    }
    const std::uint32_t word = below(words.size());
    const std::uint32_t day = 1 + below(28);
    const char* label = below(2) == 0 ? "no" : "yes";
    csv += fmt::format(",\"{}\",2024-02-{:02},{}\n", word == 2 ? "say \"\"hi\"\"" : words[word],
                       day, label);
    rows += fmt::format("<c r='{}' t='s'><v>{}</v></c><c s='1'><v>{}</v></c>{}</row>",
                        cell_name(row, margin + 1), word, day + (from_1904 ? 43'860 : 45'322),
                        text_cell(label));
  }
  return {book, csv, row};
}

TEST(Workbook, ARandomTableReadsAsItsCsvDoesHoweverItWasSaved) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const auto [book, csv, row] = random_table_saved_twice(seed);
    const RawTable expected = read_bytes(csv);
    const RawTable table = read_bytes(seed % 2 == 0 ? book.bytes() : gzipped(book.bytes()));
    ASSERT_EQ(cells_of(table), cells_of(expected)) << seed;
    ASSERT_EQ(names_of(table), names_of(expected)) << seed;
    ASSERT_FALSE(table.times.empty()) << seed;
    ASSERT_EQ(table.times, expected.times) << seed;
    ASSERT_EQ(table.lines.back(), row) << seed;
  }
}

}  // namespace
}  // namespace shoal::testing
