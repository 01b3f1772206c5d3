// Workbooks and ARFF, through the program.
#include <gmock/gmock.h>

#include "program.hpp"
#include "workbooks.hpp"

namespace shoal::testing {
namespace {

using SavedTables = ProgramTest;

TEST_F(SavedTables, AWorkbookAndArffGiveTheResultAndThePredictionsOfTheCsv) {
  std::string rows;
  for (int i = 0; i < 120; ++i) {
    const int x = i * 37 % 101;
    rows += fmt::format("{},{},{}\n", i % 17 == 0 ? "?" : fmt::format("{}", x / 8.0),
                        i % 3 == 0 ? "red" : "blue", x > 50 ? "yes" : "no");
  }
  write("t.csv", "x,colour,y\n" + rows);
  write("t.xlsx", TestWorkbook{{{sheet_rows("a,b\n1,2\n"), "name='Codes'"},
                                {sheet_rows("Trial\n\nx,colour,y\n" + rows)}}}
                      .bytes());
  write("t.arff",
        "@relation t\n@attribute x numeric\n@attribute colour {red,blue}\n"
        "@attribute y {no,yes}\n@data\n" +
            rows);
  const std::string options = " --chains 16 --time 5 --device cpu";
  run_ok("--data t.csv" + options);
  const std::string curves = read("out/curves.csv");
  const std::string predictions = shoal("predict out --seed 1 --data t.csv").out;
  ASSERT_NE(predictions, "");
  for (const std::string data : {"--data t.xlsx --sheet Data", "--data t.arff"}) {
    EXPECT_EQ(shoal("predict out --seed 1 " + data).out, predictions) << data;
    run_ok(data + options);
    EXPECT_EQ(read("out/curves.csv"), curves) << data;
    EXPECT_EQ(shoal("predict out --seed 1 --data t.csv").out, predictions) << data;
  }
  const Finished unclear = shoal("run --data t.xlsx");
  EXPECT_EQ(unclear.status, 2);
  EXPECT_THAT(unclear.err, ::testing::HasSubstr("--sheet"));
}

}  // namespace
}  // namespace shoal::testing
