// IDX images and test files, through the program.
#include <gmock/gmock.h>

#include "files.hpp"
#include "program.hpp"

namespace shoal::testing {
namespace {

using ::testing::HasSubstr;

// Forty images of 2 x 3 pixels in three classes, as IDX files and as CSV.
class Images : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    std::string pixels;
    std::string floats;
    std::string labels;
    std::string csv;
    std::string label_first = "label,a,b,c,d,e,f";
    for (unsigned row = 0; row < 40; ++row) {
      label_first += "\n" + std::to_string(row % 3);
      for (unsigned i = 0; i < 6; ++i) {
        const unsigned value = (i == row % 3 ? 200 : 0) + (7 * row + 13 * i) % 56;
        pixels += static_cast<char>(value);
        floats += bytes_of<float>({1.0 * value}, true);
        csv += std::to_string(value) + ",";
        label_first += "," + std::to_string(value);
      }
      labels += static_cast<char>(row % 3);
      csv += std::to_string(row % 3) + "\n";
    }
    write("images", idx(8, {40, 2, 3}, pixels));
    write("floats", idx(13, {40, 6}, floats));
    write("labels", idx(8, {40}, labels));
    write("table.csv", csv);
    write("first.csv", label_first);
    for (const std::string name : {"images", "labels", "table.csv"})
      write(name + ".gz", gzipped(read(name)));
  }

  void expect_refusal(const std::string& options, const char* cause) {
    const Finished run = shoal("run --out out " + options);
    EXPECT_EQ(run.status, 2) << options;
    EXPECT_THAT(run.err, HasSubstr(cause));
    EXPECT_FALSE(exists("out"));
  }
};

TEST_F(Images, EveryFormGivesTheCurvesOfTheSameTableAsCsv) {
  const std::string options = " --scale 255 --center --chains 50 --points 3";
  run_ok("--data table.csv --test-data table.csv --model softmax" + options);
  const std::string wanted = read("out/curves.csv");
  EXPECT_EQ(result()["data"]["test_rows"], 40);
  EXPECT_EQ(result()["data"]["independent_draws"], 22);  // of 24 distinct rows
  for (const char* files :
       {"--data images --labels labels --test-data images --test-labels labels",
        "--data images.gz --labels labels.gz --test-data table.csv.gz",
        "--data images --labels labels --test-data first.csv",
        "--data floats --labels labels --test-data images.gz --test-labels labels"}) {
    run_ok(files + options);
    EXPECT_EQ(read("out/curves.csv"), wanted) << files;
  }
}

TEST_F(Images, PositiveLabelsMakeOneLogisticOutput) {
  run_ok("--data images --labels labels --scale 255 --positive 0,2 --hidden 4 --chains 9");
  EXPECT_EQ(result()["dimension"], 7 * 4 + 5);
  EXPECT_EQ(result()["data"]["classes"], nlohmann::json({"1", "0|2"}));
  EXPECT_EQ(result()["data"]["features"][0]["offset"], 0);
}

TEST_F(Images, ATestFileIsMatchedByColumnName) {
  write("train.csv", "a,b,y\n1,5,no\n2,3,yes\n3,1,yes\n");
  const std::string options = "--data train.csv --test-data test.csv --scale none --chains 50";
  write("test.csv", "a,b,y\n9,1,no\n0,2,yes\n");
  run_ok(options);
  const std::string wanted = read("out/curves.csv");
  write("test.csv", "y,note,b,a\nno,x,1,9\nyes,z,2,0\n");
  run_ok(options);
  EXPECT_EQ(read("out/curves.csv"), wanted);
}

TEST_F(Images, BrokenOrMismatchedFilesAreRefusedWithTheCause) {
  const std::string images = read("images");
  const std::string packed = read("images.gz");
  std::string damaged = packed;
  damaged[damaged.size() - 6] ^= 1;  // in the checksum
  for (const auto& [content, cause] : std::vector<std::pair<std::string, const char*>>{
           {images.substr(0, 100), "promises 240 bytes of values, and the file holds 84"},
           {images + "x", "holds more"},
           {images.substr(0, 9), "ends inside its IDX header"},
           {idx(8, {4e9, 4e9, 9}, "x"), "too many"},
           {idx(8, {0, 6}, ""), "promises 0 values"},
           {idx(14, {40'000, 20'000}, "x"), "the file holds 1"},
           {idx(13, {1, 1}, bytes_of<float>({HUGE_VAL}, true)), "entry 1, column 1: inf"},
           {packed.substr(0, packed.size() / 2), "cut short"},
           {damaged, "damaged"}}) {
    write("bad", content);
    expect_refusal("--data bad --labels labels", cause);
  }
  write("few", idx(8, {2}, {0, 7}));
  write("two", idx(8, {2, 6}, std::string(12, 1)));
  write("narrow", idx(8, {2, 5}, std::string(10, 1)));
  const std::string training = "--data images --labels labels ";
  expect_refusal("--data images", "Name their file with --labels");
  expect_refusal("--data labels --labels images", "Give the images as the data");
  expect_refusal("--data images --labels few", "needs 40 single labels");
  expect_refusal("--data images --labels table.csv", "not an IDX file");
  expect_refusal("--data table.csv --labels labels", "belong beside IDX images");
  expect_refusal(training + "--target 2", "does not apply");
  expect_refusal(training + "--test-data images", "with --test-labels");
  expect_refusal(training + "--test-data narrow --test-labels few", "5 values in each image");
  expect_refusal(training + "--test-data two --test-labels few",
                 "two, entry 2, column label: no row");
}

}  // namespace
}  // namespace shoal::testing
