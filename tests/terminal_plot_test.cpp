// The plot in the summary, read back as a person would read it.
#include <gmock/gmock.h>

#include <cmath>
#include <sstream>
#include <string>
#include <vector>

#include "program.hpp"

namespace shoal::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

struct Picture {
  std::vector<std::string> rows;  // from the top, without their labels
  std::string axis;
  double top = 0;

  explicit Picture(const std::string& output) {
    constexpr std::size_t kFrame = 11;
    std::istringstream lines(output);
    for (std::string line; std::getline(lines, line);) {
      const char edge = line.size() > kFrame ? line[kFrame] : ' ';
      if (edge == '+') axis = line.substr(kFrame + 1);
      if (edge != '|') continue;
      if (rows.empty()) top = std::stod(line);
      rows.push_back(line.substr(kFrame + 1));
    }
  }

  [[nodiscard]] double row_height() const { return top / static_cast<double>(rows.size() - 1); }

  // NaN if the column has none of the marks.
  [[nodiscard]] double level(std::size_t column, std::string_view marks) const {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (column < rows[row].size() && marks.find(rows[row][column]) != std::string_view::npos) {
        return top - static_cast<double>(row) * row_height();
      }
    }
    return NAN;
  }
};

using TerminalPlot = ProgramTest;

TEST_F(TerminalPlot, PutsEachCurveWhereItsValuesAre) {
  const Picture picture(shoal("run --chains 2000 --times 0,3,12,40,60 --out out").out);
  ASSERT_EQ(picture.axis.size(), 61U);  // so a column is a unit of time
  const CurvesFile file = curves();
  const double rounding = 0.501 * picture.row_height();
  for (std::size_t time = 0; time < file.at("t").size(); ++time) {
    const auto column = static_cast<std::size_t>(file.at("t")[time]);
    EXPECT_NEAR(picture.level(column, "#"), file.at("certificate")[time], rounding);
    EXPECT_NEAR(picture.level(column, "o*"), file.at("test_risk")[time], rounding);
    EXPECT_NEAR(picture.level(column, ".*"), file.at("train_risk")[time], rounding);
  }
  EXPECT_EQ(picture.axis.find('^'), result()["best"]["t"].get<std::size_t>());
}

TEST_F(TerminalPlot, ShowsOnlyWhatTheRunHas) {
  const std::string out = shoal("run --chains 50 --algorithm sgd --init-std 0.1").out;
  EXPECT_THAT(out, HasSubstr(". training risk"));
  EXPECT_THAT(out, Not(HasSubstr("#")));
  EXPECT_EQ(Picture(out).axis.find('^'), std::string::npos);
  EXPECT_TRUE(Picture(shoal("run --chains 50 --times 5").out).rows.empty());
}

TEST_F(TerminalPlot, EndsTheRisksWhereChainsDiverge) {
  const Finished run =
      shoal("run --synthetic linear --eta 2.5 --beta 4 --lambda 0.001 --chains 50 --time 400");
  ASSERT_EQ(run.status, 3);
  const Picture picture(run.out);
  EXPECT_EQ(picture.level(60, "#"), 1);
  EXPECT_TRUE(std::isnan(picture.level(60, ".o*")));
}

}  // namespace
}  // namespace shoal::testing
