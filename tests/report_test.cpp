// report.html and `shoal report`, as far as no browser is needed. tests/browser has the rest.
#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <string>

#include "io/npz.hpp"
#include "program.hpp"

namespace shoal::testing {
namespace {

using Json = nlohmann::json;
using ::testing::HasSubstr;
using ::testing::Not;

std::string between(const std::string& text, const std::string& from, const std::string& to) {
  const std::size_t found = text.find(from);
  EXPECT_NE(found, std::string::npos) << from;
  const std::size_t begin = found == std::string::npos ? text.size() : found + from.size();
  return text.substr(begin, text.find(to, begin) - begin);
}

std::string on_one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

class Report : public ProgramTest {
 protected:
  [[nodiscard]] Json page_data(const std::string& file = "out/report.html") const {
    return Json::parse(between(read(file), R"(id="data">)", "</script>"));
  }

  void expect_refusal(const std::string& arguments, const std::string& cause) const {
    const std::string earlier = read("out/report.html");
    const Finished run = shoal("report " + arguments);
    EXPECT_EQ(run.status, 2) << cause;
    EXPECT_THAT(run.err, HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
    EXPECT_TRUE(read("out/report.html") == earlier) << cause;
    EXPECT_FALSE(exists("comparison.html"));
  }

  void expect_refusal_of(const std::string& file, const std::string& content,
                         const std::string& cause) const {
    const std::string whole = read(file);
    write(file, content);
    expect_refusal("out", cause);
    write(file, whole);
  }
};

TEST_F(Report, IsDrawnAgainFromTheFolderAloneToTheByte) {
  run_ok("--chains 300");
  const std::string first = read("out/report.html");
  write("out/report.html", first.substr(0, 2000));
  write("out/samples.npy", "not needed");
  EXPECT_EQ(shoal("report out").out, "Wrote out/report.html\n");
  EXPECT_TRUE(read("out/report.html") == first);
  ASSERT_EQ(shoal("report ./out/ --out elsewhere/page.html").status, 0);
  EXPECT_TRUE(read("elsewhere/page.html") == first);
}

TEST_F(Report, GivesTheGuaranteeInTheTerminalsWords) {
  for (const char* options :
       {"", "--delta 1e-7 --chains 1", "--synthetic linear --loss-cap 2.5", "--hidden 3",
        "--synthetic linear --scale none", "--synthetic double-well --model double-well",
        "--algorithm sgd --init-std 0.1", "--rows 20 --beta 1e6 --prior-std 1 --times 100"}) {
    const std::string chains =
        std::string(options).find("--chains") == std::string::npos ? " --chains 200" : "";
    const Finished run = shoal("run --out out " + (options + chains));
    ASSERT_EQ(run.status, 0) << options << run.err;
    const Json verdict = page_data()["runs"][0]["verdict"];
    const std::string sentence = verdict["sentence"];
    EXPECT_GT(sentence.size(), 50U);
    EXPECT_THAT(on_one_line(run.out), HasSubstr(sentence)) << options;
    EXPECT_EQ(verdict["certificate"].is_null(), sentence.starts_with("Nothing")) << options;
    EXPECT_THAT(between(read("out/report.html"), R"(id="fallback">)", "</div>"),
                HasSubstr(sentence));
  }
}

TEST_F(Report, StaysSmallForTenThousandTimesAndKeepsTheBest) {
  run_ok("--synthetic linear --features 1 --rows 50 --chains 16 --time 1e4 --points 1e4 --keep 1");
  EXPECT_LT(read("out/report.html").size(), 600'000U);
  const Json run = page_data()["runs"][0];
  const std::size_t best = run["best"];
  EXPECT_EQ(run["times"][best], result()["best"]["t"]);
  EXPECT_EQ(run["times"].front(), 0);
  EXPECT_EQ(run["times"].back(), 1e4);
  const auto is_certificate = [](const Json& column) { return column["name"] == "certificate"; };
  const auto column = std::find_if(run["columns"].begin(), run["columns"].end(), is_certificate);
  ASSERT_NE(column, run["columns"].end());
  EXPECT_EQ((*column)["values"][best], std::ranges::min(curves().at("certificate")));
}

TEST_F(Report, OverlaysRunsInTheOrderGiven) {
  ASSERT_EQ(shoal("run --chains 50 --beta 40 --out b40").status, 0);
  ASSERT_EQ(shoal("run --chains 50 --beta 80 --out b80").status, 0);
  EXPECT_EQ(shoal("report b80 b40").out, "Wrote comparison.html\n");
  const Json runs = page_data("comparison.html")["runs"];
  ASSERT_EQ(runs.size(), 2U);
  EXPECT_EQ(runs[1]["name"], "b40");
  EXPECT_EQ(runs[1]["verdict"], page_data("b40/report.html")["runs"][0]["verdict"]);
  EXPECT_NE(runs[1]["verdict"], runs[0]["verdict"]);
}

TEST_F(Report, RefusesWhatIsNoRunAndOverwritesNone) {
  run_ok("--chains 50");
  write("empty/notes", "");
  expect_refusal("", "needs a run's folder");
  expect_refusal("nowhere", "nowhere is not a folder");
  expect_refusal("out/curves.csv", "is not a folder");
  expect_refusal("out empty", "empty has no result.json");
  expect_refusal("out ./out", "given twice");
  expect_refusal("out --out empty", "names a folder");
  expect_refusal("out --out out/../out/result.json", "would overwrite out/../out/result.json");
  expect_refusal("out --chains 5", "does not take");
}

TEST_F(Report, RefusesADamagedOrNewerResult) {
  run_ok("--chains 50");
  const auto refuse = [&](const char* key, const Json& value, const char* cause) {
    Json changed = result();
    changed[Json::json_pointer(key)] = value;
    expect_refusal_of("out/result.json", changed.dump(), cause);
  };
  refuse("/format_version", 2, "has format version 2");
  refuse("/best/certificate", 0.01, "certificate is not the one in curves.csv");
  refuse("/best/t", 0.123, "best.t is not a reported time");
  refuse("/settings/chains", -5, "settings.chains is of the wrong type");
  refuse("/settings/delta", 0, "settings.delta is not between");
  refuse("/kinds", 7, "kinds is of the wrong type");
  refuse("/data", "", "it has no data.");
  expect_refusal_of("out/result.json", read("out/result.json").substr(0, 99), "stops being JSON");
  expect_refusal_of("out/result.json", "[]", "it has no format_version");
  expect_refusal_of("out/result.json", std::string(100'000, '['), "stops being JSON");
  expect_refusal_of("out/result.json", std::string(100'000, '[') + std::string(100'000, ']'),
                    "nested too deeply");
}

TEST_F(Report, RefusesDamagedCurves) {
  run_ok("--chains 50 --times 0,1,2");
  const std::string csv = read("out/curves.csv");
  const std::size_t last_row = csv.rfind("\n2,") + 1;
  const auto refuse = [&](const std::string& content, const char* cause) {
    expect_refusal_of("out/curves.csv", content, cause);
  };
  refuse("", "curves.csv is not as a run leaves it");
  refuse(csv.substr(0, csv.size() - 1), "cut short");
  refuse(csv.substr(0, last_row), "times are not those in result.json");
  refuse(csv + "3,4\n", "line 5 has 2 cells");
  refuse(csv + csv.substr(last_row), "line 5 has t = \"2\"");
  refuse(std::string(csv).insert(last_row + 2, "x"), "line 4, column 2");
}

TEST_F(Report, RefusesDamagedDensitiesAndDoesWithoutMissingOnes) {
  run_ok("--chains 300");
  ASSERT_TRUE(page_data()["densities"].is_object());
  const std::string bytes = read("out/densities.npz");
  const auto refuse = [&](const std::string& name, const std::function<void(NamedArray&)>& change,
                          const char* cause) {
    std::vector<NamedArray> arrays = from_npz(bytes, "");
    change(*std::ranges::find(arrays, name, &NamedArray::name));
    expect_refusal_of("out/densities.npz", to_npz(arrays), cause);
  };
  refuse("counts", [](NamedArray& array) { array.name = "other"; }, "has no array counts");
  refuse("edges", [](NamedArray& array) { std::ranges::reverse(array.shape); }, "shape of edges");
  refuse("pairs", [](NamedArray& array) { array.values.at(0) = 99; }, "a pair names no axis");
  refuse("t", [](NamedArray& array) { array.values.at(1) += 1; }, "times are not those");
  expect_refusal_of("out/densities.npz", bytes.substr(0, 999), "out/densities.npz is not as");

  for (const std::string name : {"/curves.csv", "/result.json"}) {
    write("bare" + name, read("out" + name));
  }
  ASSERT_EQ(shoal("report bare").status, 0);
  EXPECT_TRUE(page_data("bare/report.html")["densities"].is_null());
}

TEST_F(Report, LetsNoMarkupInThroughAReason) {
  run_ok("--chains 50 --algorithm sgd --init-std 0.1");
  Json changed = result();
  changed["not_given"]["certificate"] = "<!--<b>&{{data}}";
  write("out/result.json", changed.dump());
  ASSERT_EQ(shoal("report out").status, 0);
  EXPECT_THAT(read("out/report.html"), HasSubstr("&lt;!--&lt;b>&amp;{{data}}"));
  EXPECT_THAT(read("out/report.html"), Not(HasSubstr("<!--")));
  EXPECT_EQ(page_data()["runs"][0]["verdict"]["sentence"],
            "Nothing is guaranteed: <!--<b>&{{data}}.");
}

}  // namespace
}  // namespace shoal::testing
