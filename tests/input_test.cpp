// Every format, the encoding and the limits, through the program.
#include <zip.h>

#include "files.hpp"
#include "io/npz.hpp"
#include "program.hpp"

namespace shoal::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

using Input = ProgramTest;

TEST_F(Input, EveryFormatGivesTheCurvesOfTheCleanFile) {
  std::string clean = "a,b,y\n";
  std::string german = "Messung 1;;\r\n\r\nA;B;Y;\r\n";
  std::string words;
  std::string libsvm;
  std::vector<double> values;
  for (int i = 0; i < 60; ++i) {
    const int label = i % 7 > 3 ? 1 : 0;
    clean += fmt::format("{}.1,{},{}\n", i % 7, 1 + i % 11, label);
    german += fmt::format("{},1;{};{};\r\n", i % 7, 1 + i % 11, 2 + 2 * label);
    words += fmt::format("{}.1 {} {}\n", i % 7, 1 + i % 11,
                         label == 0 ? "no" : (i % 2 == 0 ? "Yes" : "\" YES\""));
    libsvm += fmt::format("{:+} 1:{}.1 2:{}\n", 2 * label - 1, i % 7, 1 + i % 11);
    values.insert(values.end(), {i % 7 + 0.1, 1.0 + i % 11, 1.0 * label});
  }
  const std::string options = " --chains 30 --points 3";
  write("f", clean);
  run_ok("--data f" + options);
  const std::string wanted = read("out/curves.csv");
  for (const std::string& file :
       {german, gzipped(words), libsvm, npy("<f8", "60, 3", bytes_of<double>(values)),
        npy(">f4", "60, 3", bytes_of<float>(values, true)), to_npz({{"all", {60, 3}, values}})}) {
    write("f", file);
    run_ok("--data f" + options);
    EXPECT_EQ(read("out/curves.csv"), wanted) << file.substr(0, 40);
    const Finished piped = finish(start("run --out out --data -" + options, "cat f |"));
    EXPECT_THAT(piped.out, HasSubstr("Data    standard input: ")) << piped.err;
    EXPECT_EQ(read("out/curves.csv"), wanted) << file.substr(0, 40);
  }
}

class MixedTable : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    std::string training = "id,amount,colour,fixed,y\n";
    std::string other = "Y;Colour;Fixed;Amount\n";
    for (int i = 0; i < 400; ++i) {
      const std::string amount = i % 9 == 0 ? "NA" : std::to_string(1 << (i % 20));
      const char* label = (i % 3 == 0) != (i % 20 > 15) ? "yes" : "no";
      training += fmt::format("{},{},{},1,{}\n", i, amount, i % 3 == 0 ? "red" : "blue", label);
      // Its words come in another order, and one is new.
      other += fmt::format("{};{};1;{}\n", label,
                           i % 7 == 0 ? "teal" : (i % 3 == 0 ? "RED" : "Blue"), amount);
    }
    write("t.csv", training);
    write("other.csv", other);
  }
};

TEST_F(MixedTable, TheRunSaysHowItReadTheFile) {
  const Finished run = shoal("run --data t.csv --scale robust --chains 9 --out out");
  EXPECT_THAT(
      run.out,
      AllOf(
          HasSubstr("t.csv: comma-separated, header on line 1"), HasSubstr("400 rows"),
          HasSubstr("rows by class: 240 of \"no\", 160 of \"yes\""),
          HasSubstr("encoded as 2 inputs of 0 or 1: column \"colour\""),
          HasSubstr("45 missing numbers filled in with the prior rows' median: column \"amount\""),
          HasSubstr("heavy tails compressed: column \"amount\""),
          HasSubstr("constant in the prior rows: column \"fixed\"")));
  EXPECT_THAT(run.err, HasSubstr("warning: The inputs leave out column \"id\""));
  EXPECT_EQ(result()["settings"]["scale"], "robust");
  EXPECT_EQ(result()["data"]["features"][1]["kind"], "missing");
  EXPECT_EQ(result()["data"]["features"][3]["category"], "red");
}

TEST_F(MixedTable, PredictEncodesAFileAsTheRunEncodedItsTestRows) {
  for (std::string model :
       {"--scale robust", "--scale robust --hidden 5", "--scale 1e5 --center"}) {
    run_ok(
        fmt::format("--data t.csv --ignore id --test-data other.csv --chains 1 --times 200 "
                    "--score-rows all --prior-std 1 --beta 1000 {}",
                    model));
    const Finished run = shoal("predict out --data other.csv");
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(run.err, HasSubstr("58 cells in none of the prior rows' categories"));
    const double percent = std::stod(run.err.substr(run.err.find("`prediction` errs on ") + 21));
    EXPECT_NEAR(percent, 100 * curves().at("test_risk")[0], 0.0051) << model;
    EXPECT_LT(percent, 35) << model;
  }
}

TEST_F(Input, PredictTakesTheOptionsThatSettleADoubt) {
  write("t.csv", "x,y\n1,a\n2000,b\n");
  run_ok("--data t.csv --scale none --chains 9");
  write("new.csv", "x;z\n1.500;0\n");
  EXPECT_THAT(shoal("predict out --data new.csv").err, HasSubstr("--decimal comma"));
  EXPECT_EQ(shoal("predict out --data new.csv --decimal comma").status, 0);
}

std::string deflated_npz(const std::string& array) {
  zip_source_t* buffer = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(buffer);
  zip_t* archive = zip_open_from_source(buffer, ZIP_TRUNCATE, nullptr);
  zip_file_add(archive, "x.npy", zip_source_buffer(archive, array.data(), array.size(), 0), 0);
  EXPECT_EQ(zip_close(archive), 0);
  std::string bytes(std::size_t{1} << 20U, ' ');
  zip_source_open(buffer);
  bytes.resize(zip_source_read(buffer, bytes.data(), bytes.size()));
  zip_source_free(buffer);
  return bytes;
}

TEST_F(Input, BombsAreRefusedInLittleMemory) {
  const auto bomb = [](std::string_view unit) {
    std::string text;
    while (text.size() < std::size_t{4} << 20U) text += unit;
    const std::string member = gzipped(text);
    std::string file;
    for (int i = 0; i < 1000; ++i) file += member;
    return file;
  };
  std::string zeros = npy("|u1", "1000000, 40", "");
  zeros.resize(zeros.size() + 40'000'000);
  for (const std::string& file : {bomb("0,0,0,0,0,0,0,0,0,1\n"), gzipped("1,2\n") + bomb("\n"),
                                  bomb("7"), bomb("1 1:1 2:1 3:1\n"), deflated_npz(zeros)}) {
    write("f", file);
    const Finished run = shoal("run --data f --out out");
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr("unpacks to more than 250 times its size"));
    EXPECT_LT(run.peak_kilobytes, 400'000);
  }
  const Finished endless = finish(start("run --data - --out out", "yes | tr -d '\\n' |"));
  EXPECT_THAT(endless.err, HasSubstr("line 1: the line is longer than 64 MiB"));
}

TEST_F(Input, AMillionRowsTakeLessThanThreeTimesTheirMatrix) {
  std::string block;
  for (int row = 0; row < 1000; ++row) {
    for (int i = 0; i < 50; ++i) block += fmt::format("{}.1,", (row * 31 + i * row / 7) % 97);
    block += row % 2 == 0 ? "no\n" : "yes\n";
  }
  write("block", block);
  write("big.sh", "yes block | head -n 1000 | xargs cat");
  const Finished run = finish(
      start("run --data - --out out --device cpu --threads 1 --chains 1 --times 0 --score-rows 1",
            "sh big.sh |"));
  EXPECT_THAT(run.out, HasSubstr("1,000,000 rows")) << run.err;
  constexpr long kMatrixKilobytes = 50'000'000L * sizeof(float) / 1024;
  EXPECT_GT(run.peak_kilobytes, kMatrixKilobytes);
  EXPECT_LT(run.peak_kilobytes, 3 * kMatrixKilobytes);
}

}  // namespace
}  // namespace shoal::testing
