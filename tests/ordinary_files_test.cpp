// Text tables as people really have them, through `run` and `predict`.
#include <functional>

#include "files.hpp"
#include "program.hpp"

namespace shoal::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class OrdinaryFiles : public ProgramTest {
 protected:
  using Line = std::function<std::string(int)>;
  static constexpr int kRows = 200;

  static std::string table(const std::string& header, const Line& line, int rows = kRows) {
    std::string text = header.empty() ? "" : header + '\n';
    for (int i = 0; i < rows; ++i) text += line(i) + '\n';
    return text;
  }
  static double x(int i) { return i * 37 % 211 / 4.0 + 0.125; }
  static const char* y(int i) { return x(i) > 26 ? "yes" : "no"; }
  static std::string plain(int i) { return fmt::format("{:.4f},{}", x(i), y(i)); }
  static std::string with_first(const std::string& name, const Line& cell) {
    return table(name + ",x,y", [&](int i) { return cell(i) + ',' + plain(i); });
  }
  static std::string with_labels(const Strings& labels) {
    return table("x,y",
                 [&](int i) { return fmt::format("{},{}", x(i), labels[i % labels.size()]); });
  }

  Finished train(const std::string& text, const std::string& options = "") const {
    write("t.csv", text);
    return shoal("run --data t.csv --out out --chains 8 --points 2 --no-densities " + options);
  }
  std::string curves_of(const std::string& text, const std::string& options = "") const {
    const Finished run = train(text, options);
    EXPECT_EQ(run.status, 0) << run.err;
    return run.status == 0 ? read("out/curves.csv") : run.err;
  }
  std::string refusal(const std::string& text, const std::string& options = "") const {
    const Finished run = train(text, options);
    EXPECT_EQ(run.status, 2);
    return run.err;
  }
  Finished predict(const std::string& text, const std::string& options = "") const {
    write("new.csv", text);
    return shoal("predict out --data new.csv --seed 1 " + options);
  }
  std::string answers(const std::string& text, const std::string& options = "") const {
    const Finished done = predict(text, options);
    EXPECT_EQ(done.status, 0) << done.err;
    return done.status == 0 ? done.out : done.err;
  }

  [[nodiscard]] Strings classes() const { return result()["data"]["classes"]; }
  [[nodiscard]] Strings categories() const {
    Strings found;
    const auto inputs = result()["data"]["features"];
    for (const auto& input : inputs) {
      if (input.contains("category")) found.push_back(input["category"]);
    }
    return found;
  }
  [[nodiscard]] std::string finding(const std::string& kind) const {
    const auto findings = result()["findings"];
    for (const auto& one : findings) {
      if (one["kind"] == kind) return one["text"];
    }
    return "none";
  }
};

TEST_F(OrdinaryFiles, LabelsThatMayDifferAreNotMergedUnasked) {
  for (const Strings& labels :
       {Strings{"AA", "Aa", "aa"}, Strings{"A", "B", "a"},
        Strings{"\"3.1\"", "\"3.10\"", "\"3.100\""}, Strings{"0117", "117", "5"}}) {
    EXPECT_THAT(refusal(with_labels(labels)),
                AllOf(HasSubstr("may be two values"), HasSubstr("--spellings keep")));
    curves_of(with_labels(labels), "--spellings keep");
    EXPECT_EQ(classes().size(), 3U) << labels[0];
    EXPECT_THAT(predict(with_labels(labels)).err, HasSubstr("On the 200 labelled rows"));
  }
  curves_of(with_labels({"A", "B", "a"}), "--spellings merge");
  EXPECT_THAT(classes(), ElementsAre("A", "B"));
}

TEST_F(OrdinaryFiles, SpellingsOfAWordMergeWithAFinding) {
  const std::string clean = curves_of(with_labels({"yes", "no"}));
  EXPECT_EQ(curves_of(with_labels({"Yes", "No", "\"yes \"", "no", "YES", "NO"})), clean);
  EXPECT_THAT(finding("spelling"), HasSubstr("--spellings keep"));
  EXPECT_EQ(curves_of(with_labels({"'1'", "'-1'"}), "--positive 1"), clean);
  curves_of(with_labels({"a", "\" a\""}), "--spellings keep");
  EXPECT_THAT(classes(), ElementsAre(" a", "a"));
}

TEST_F(OrdinaryFiles, CodesStayDistinct) {
  const Strings codes{"0117", "117", "0420", "420"};
  const std::string text = with_first("code", [&](int i) { return '"' + codes[i % 4] + '"'; });
  EXPECT_THAT(refusal(text), HasSubstr("Say --categorical 1 for codes"));
  curves_of(text, "--categorical code");
  EXPECT_THAT(categories(), ElementsAre("0117", "0420", "117", "420"));
  EXPECT_THAT(predict(text).err, Not(HasSubstr("none of the prior rows' categories")));
  const std::string genes = with_first("gene", [](int i) { return i % 2 == 0 ? "Aa" : "aa"; });
  EXPECT_THAT(refusal(genes), HasSubstr("--spellings keep"));
  curves_of(genes, "--spellings keep");
  EXPECT_THAT(categories(), ElementsAre("Aa", "aa"));
}

TEST_F(OrdinaryFiles, AResultWithoutItsReadingMergesAsTheReleaseDid) {
  const auto coded = [](const char* code) {
    return with_first("code", [=](int i) { return i % 2 == 0 ? code : "5"; });
  };
  curves_of(coded("117"), "--categorical code");
  const std::string wanted = answers(coded("117"));
  auto old = result();
  old["data"].erase("reading");
  write("out/result.json", old.dump());
  EXPECT_EQ(answers(coded("0117")), wanted);
}

TEST_F(OrdinaryFiles, OtherEncodingsAreNamedAndRemembered) {
  const auto swiss = [](const char* mark, const char* euro) {
    return table("amount;y", [=](int i) {
      return fmt::format("{}{}{:03};{}{}", 1 + i % 50, mark, i, euro, i % 50 > 24 ? "high" : "low");
    });
  };
  const std::string utf8 = swiss("\u2019", "\u20AC ");
  const std::string windows = swiss("\x92", "\x80 ");
  const std::string clean = curves_of(utf8);
  const std::string wanted = answers(utf8);
  EXPECT_THAT(refusal(windows),
              AllOf(HasSubstr("line 2: the text is not UTF-8"), HasSubstr("--encoding")));
  EXPECT_THAT(refusal(windows, "--encoding morse"), HasSubstr("\"morse\" is unknown"));
  EXPECT_EQ(curves_of(windows, "--encoding windows-1252"), clean);
  EXPECT_EQ(answers(windows), wanted);
  EXPECT_EQ(answers("\uFEFF" + utf8), wanted);
  EXPECT_THAT(predict(utf8).err, HasSubstr("--encoding utf-8"));
  EXPECT_EQ(answers(utf8, "--encoding utf-8"), wanted);
}

TEST_F(OrdinaryFiles, PredictRemembersTheDecimalMark) {
  const auto incomes = [](const char* mark) {
    return table("income,y", [=](int i) {
      return fmt::format("{}{}{:03},{}", 1 + i % 9, mark, i, i % 9 > 4 ? "high" : "low");
    });
  };
  curves_of(incomes("."), "--decimal comma");
  EXPECT_EQ(answers(incomes(".")), answers(incomes("")));
}

TEST_F(OrdinaryFiles, PredictRefusesColumnsThatAreShifted) {
  const auto shifted =
      table("", [](int i) { return fmt::format("{},{},{}", i + 1, x(i), x(i + 7)); });
  const auto training =
      table("a,b,y", [](int i) { return fmt::format("{},{},{}", x(i), x(i * i), i % 2); });
  for (const char* options : {"", "--positive 1"}) {
    curves_of(training, options);
    const Finished done = predict(shifted);
    EXPECT_EQ(done.status, 2);
    EXPECT_THAT(done.err, HasSubstr("column 3 would be the target, but it holds no labels"));
    answers(training.substr(training.find('\n') + 1));
  }
  curves_of(training, "--model linear");
  EXPECT_THAT(predict(shifted).err,
              HasSubstr("column 1 would be an input, but it counts the rows"));
}

TEST_F(OrdinaryFiles, PredictAnswersEveryRowOrNamesIt) {
  curves_of(with_first("colour", [](int i) { return i % 2 == 0 ? "#ff0000" : "#00ff00"; }));
  EXPECT_THAT(predict("colour,x,z\n#ff0000,3,4\n#00ff00,5\n#ff0000,7,1\n").err,
              HasSubstr("line 3: the row has 2 cells"));
  EXPECT_THAT(predict("#00ff00\n#ff0000,7\n#ff0000,8\n").err,
              HasSubstr("line 1: the row has 1 cells"));
  EXPECT_EQ(
      std::ranges::count(answers("colour,x,y\n#ff0000,3,\n# a note\n#00ff00,,no\nteal,,\n"), '\n'),
      4);
}

TEST_F(OrdinaryFiles, TotalsAndFootersAreNoRows) {
  double sum = 0;
  const std::string rows = table("region,area,price", [&](int i) {
    sum += x(i);
    return fmt::format("{},{},{}", i % 3 == 0 ? "North" : "South", x(i), 2 * x(i));
  });
  const std::string clean = curves_of(rows);
  const std::string wanted = answers(rows);
  for (const std::string& footer : Strings{
           "Total,1,2\n", fmt::format("Insgesamt,{},{}\n", sum, 2 * sum),
           ",,\nSource: CRM export,,\n", "TOTAL:,1,2\n\nExported on 9 May, 2024\n(200 rows)\n"}) {
    EXPECT_EQ(answers(rows + footer), wanted) << footer;
    EXPECT_EQ(curves_of(rows + footer), clean) << footer;
    EXPECT_THAT(finding("footer"), HasSubstr("totals or notes")) << footer;
  }
  curves_of(with_first("grade", [](int i) { return i < 190 ? "good" : "Average"; }));
  EXPECT_EQ(finding("footer"), "none");
}

TEST_F(OrdinaryFiles, AmountsInOneUnitAreNumbers) {
  const auto spelt = [](const char* format) {
    return with_first("a",
                      [=](int i) { return fmt::format(fmt::runtime(format), 10 + i * 7 % 83); });
  };
  for (const auto& [bare, written] : {std::pair{"{}510.55", "\"${},510.55\""},
                                      {"{}", "CHF {}"},
                                      {"{}.5", "{}.5 \u20AC"},
                                      {"-{}", "(${})"},
                                      {"{}", "{} kg"},
                                      {"0.{}", "{}%"}}) {
    const std::string clean = curves_of(spelt(bare));
    const std::string wanted = answers(spelt(bare));
    EXPECT_EQ(curves_of(spelt(written)), clean) << written;
    EXPECT_EQ(answers(spelt(written)), wanted) << written;
  }
  EXPECT_THAT(predict(spelt("{}")).err, HasSubstr("\"10\" stands among numbers in \"%\""));
  EXPECT_THAT(refusal(with_first(
                  "a", [](int i) { return fmt::format("{}{}", i % 2 == 0 ? "$" : "\u00A3", i); })),
              HasSubstr("not in one unit"));
}

TEST_F(OrdinaryFiles, RowNamesIdsDatesAndFreeTextAreLeftOut) {
  struct Case {
    const char* name;
    const char* format;
    const char* kind;
  };
  const std::string clean = curves_of(table("x,y", plain));
  const std::string wanted = answers(table("x,y", plain));
  for (const Case& one : {Case{"", "{0}", "row_names"},
                          {"Unnamed: 0", "{0}", "row_names"},
                          {"customerID", "9{0:03}-BGEAE", "id"},
                          {"ref", "9{0:03}-BGEAE", "id"},
                          {"remark", "\"called on day {0}, no answer\"", "free_text"},
                          {"when", "2020{1:02}{2:02}T000000", "date"},
                          {"when", "2020{1:02}{2:02}093000", "date"},
                          {"when", "{2:02}.{1:02}.2020 09:30", "date"},
                          {"when", "{2}th March 20{1:02}", "date"},
                          {"when", "{2:02}JAN20{1:02}", "date"}}) {
    const std::string text = with_first(one.name, [&](int i) {
      return fmt::format(fmt::runtime(one.format), i, 1 + i / 28, 1 + i % 28);
    });
    EXPECT_EQ(curves_of(text), clean) << one.format;
    EXPECT_NE(finding(one.kind), "none") << one.format;
    EXPECT_EQ(answers(text), wanted) << one.format;
  }
  const auto from_r = [](int i) { return fmt::format("\"{}\" {} \"{}\"", i + 1, x(i), y(i)); };
  EXPECT_EQ(curves_of(table("\"x\" \"y\"", from_r)), clean);
}

TEST_F(OrdinaryFiles, IdsOfAnyShapeThatRepeatMakeGroups) {
  curves_of(
      with_first("ref", [](int i) { return fmt::format("9{:03}-BGEA{:c}", i % 40, 'A' + i % 5); }));
  EXPECT_THAT(finding("groups"), HasSubstr("40 values in column \"ref\""));
}

TEST_F(OrdinaryFiles, WordsAmongNumbersAreCategoriesOnlyIfThePriorRowsShowIt) {
  const std::string doors =
      with_first("doors", [](int i) { return i % 2 == 0 ? "more" : std::to_string(i % 4); });
  curves_of(doors);
  EXPECT_THAT(categories(), ElementsAre("1", "3", "more"));
  EXPECT_THAT(finding("mixed"), HasSubstr("\"doors\""));
  answers(doors);
  curves_of(with_first(
      "ticket", [](int i) { return fmt::format("{}{}", i % 3 == 0 ? "K " : "", 1000 + 7 * i); }));
  const std::string rare =
      with_first("doors", [](int i) { return i % 67 == 5 ? "more" : std::to_string(i % 4); });
  EXPECT_THAT(refusal(rare, "--prior-fraction 0.02"),
              AllOf(HasSubstr("only numbers in the prior rows"), HasSubstr("--categorical 1")));
  const auto gaps = [](const char* mark) {
    return with_first("a", [=](int i) { return i % 9 == 0 ? mark : std::to_string(i % 5); });
  };
  EXPECT_EQ(curves_of(gaps("-")), curves_of(gaps("")));
}

TEST_F(OrdinaryFiles, RowsWithoutATargetAreCountedInTheClaim) {
  const std::string clean = curves_of(table("x,y", plain));
  const Finished run = train(table("x,y\n1,", plain) + "2,NA\n");
  EXPECT_EQ(read("out/curves.csv"), clean);
  EXPECT_THAT(run.out, HasSubstr("Only rows that have a target are covered: the table has 2 rows"));
  EXPECT_THAT(finding("no_target"), HasSubstr("first on line 2"));
}

TEST_F(OrdinaryFiles, AQuotedNaIsAClassAmongWords) {
  curves_of(with_labels({"\"AS\"", "\"NA\"", "\"EU\""}));
  EXPECT_THAT(classes(), ElementsAre("AS", "EU", "NA"));
  curves_of(with_labels({"\"0\"", "\"NA\"", "\"1\""}));
  EXPECT_THAT(classes(), ElementsAre("0", "1"));
}

TEST_F(OrdinaryFiles, PossibleClassCodesAreNamedInTheHeadline) {
  const std::string codes = table(
      "x,code", [](int i) { return fmt::format("{},{}", i % 26 + x(i) / 99, 1 + i % 26); }, 400);
  const auto says_so = HasSubstr("one source.\nThe target is taken for a quantity");
  EXPECT_THAT(train(codes).out, says_so);
  EXPECT_THAT(shoal("certify --data t.csv --out out --budget 0.05 --no-densities").out, says_so);
  EXPECT_THAT(train(codes, "--model linear").out, Not(says_so));
}

}  // namespace
}  // namespace shoal::testing
