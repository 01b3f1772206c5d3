// Filters, components and one certified model, through the program.
#include <gmock/gmock.h>

#include "files.hpp"
#include "program.hpp"

namespace shoal::testing {
namespace {

using ::testing::HasSubstr;

class MappedInputs : public ProgramTest {
 protected:
  const std::string digits_ = "--data " SHOAL_EXAMPLES "/data/digits.csv ";

  void expect_refusal(const std::string& command, const char* cause) {
    const Finished done = shoal(command);
    EXPECT_EQ(done.status, 2) << command;
    EXPECT_THAT(done.err, HasSubstr(cause));
  }
};

TEST_F(MappedInputs, PredictAppliesTheStoredMapsAndTheOneCertifiedModel) {
  for (const std::string options :
       {"--filters upright,scattering --components 30 --whiten 0.2 --chains 1",
        "--filters gabor --prior-std 0.3 --chains 1", "--components 20 --chains 3 --one-model"}) {
    const Finished run = shoal(
        "run --out out --model softmax --algorithm underdamped --anneal 40 "
        "--test-data " SHOAL_EXAMPLES "/data/digits.csv " +
        digits_ + options);
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(run.out, HasSubstr("one fixed model"));
    const double test_risk = result()["best"]["test_risk"];
    EXPECT_LT(test_risk, 0.3);
    const Finished first = shoal("predict out " + digits_);
    EXPECT_THAT(first.err,
                HasSubstr(fmt::format("`prediction` errs on {:.2f} %", 100 * test_risk)));
    EXPECT_THAT(first.err, HasSubstr("the one fixed model"));
    EXPECT_EQ(shoal("predict out " + digits_).out, first.out);
    EXPECT_THAT(read("out/report.html"), HasSubstr("one fixed model"));
  }
}

TEST_F(MappedInputs, ThreadsChangeNoByte) {
  const std::string options =
      digits_ + "--model softmax --filters gabor --components 9 --chains 4 --time 5";
  run_ok(options + " --device cpu --threads 1");
  const std::string alone = read("out/curves.csv");
  run_ok(options + " --device cpu --threads 3");
  EXPECT_EQ(read("out/curves.csv"), alone);
}

TEST_F(MappedInputs, WhatDoesNotFitIsRefusedWithItsCause) {
  std::string pixels;
  std::string labels;
  for (unsigned i = 0; i < 40 * 12; ++i) pixels += static_cast<char>(i * i * 7 % 251);
  for (unsigned i = 0; i < 40; ++i) labels += static_cast<char>(i % 2);
  write("images", idx(8, {40, 3, 4}, pixels));
  write("turned", idx(8, {40, 4, 3}, pixels));
  write("colour", idx(8, {40, 2, 2, 3}, pixels));
  write("labels", idx(8, {40}, labels));
  const std::string gabor = " --labels labels --filters gabor --chains 2 --time 1";
  run_ok("--data images" + gabor);
  expect_refusal("predict out --data turned",
                 "images of 4 x 3, and the filters were set for 3 x 4");
  expect_refusal("run --data images --test-data turned --test-labels labels" + gabor,
                 "images of 4 x 3");
  expect_refusal("run --data colour" + gabor, "has 2 x 2 x 3 values");
  expect_refusal("run --filters gabor", "has 30 values");
  expect_refusal("run --filters sobel", "upright, gabor, scattering");
  expect_refusal("run --filters gabor,scattering", "two sets");
  expect_refusal("run --filters gabor --scale robust", "conflict");
  expect_refusal("run --components 31", "only 30 inputs");
  expect_refusal("run --components 20 --prior-fraction 0.02", "more than 20 prior rows");
  expect_refusal("run --whiten 1", "without --components");

  auto damaged = result();
  damaged["data"]["map"]["centre"].erase(0);
  write("out/result.json", damaged.dump());
  expect_refusal("predict out --data images", "the centre does not fit");
}

TEST_F(MappedInputs, OptionsOfOtherAlgorithmsAreRefused) {
  expect_refusal("run --friction 0.1", "no velocity");
  expect_refusal("run --endpoint-noise 0.1", "noise already");
  expect_refusal("run --momentum 0.5", "keeps no average");
  expect_refusal("run --algorithm mala --optimizer adam", "its own use of the gradient");
  expect_refusal("run --optimizer adam --noise laplace --init-std 1", "Gaussian noise");
  expect_refusal("run --algorithm sgd --endpoint-noise 1 --sgd-constants 1,1", "plain step's own");
  expect_refusal("run --algorithm underdamped --eta 3", "an angle");
  expect_refusal("run --algorithm underdamped --box 1", "no bound covers");
  expect_refusal("run --algorithm sgd --one-model", "has none");
  expect_refusal("run --one-model --keep 5", "only the chosen model");
}

}  // namespace
}  // namespace shoal::testing
