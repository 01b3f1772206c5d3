// Bad input gets one message with its cause and remedy, and costs no earlier result.
#include <gmock/gmock.h>

#include <algorithm>
#include <ostream>

#include "program.hpp"

namespace shoal::testing {
namespace {

using ::testing::HasSubstr;

struct Refusal {
  const char* name;
  const char* options;
  const char* cause;
  const char* remedy;
  const char* file = "";  // the content of the file "f"
};

std::ostream& operator<<(std::ostream& stream, const Refusal& refusal) {
  return stream << refusal.options;
}

class Refused : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    run_ok("--device cpu --chains 2 --times 1 --no-densities");
    for (const char* name : kFiles) earlier_[name] = read(name);
  }

  void expect_refusal(const Finished& run, int status, const char* cause, const char* remedy) {
    EXPECT_EQ(run.status, status);
    EXPECT_THAT(run.err, HasSubstr(cause));
    EXPECT_THAT(run.err, HasSubstr(remedy));
    EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
    for (const char* name : kFiles) EXPECT_TRUE(read(name) == earlier_.at(name)) << name;
  }

 private:
  static constexpr std::array kFiles{"out/curves.csv", "out/result.json", "out/samples.npy"};
  std::map<std::string, std::string> earlier_;
};

class BadInput : public Refused, public ::testing::WithParamInterface<Refusal> {};

TEST_P(BadInput, IsRefused) {
  write("f", GetParam().file);
  const Finished run = shoal(std::string("run --out out ") + GetParam().options);
  expect_refusal(run, 2, GetParam().cause, GetParam().remedy);
  EXPECT_EQ(run.out, "");
}

std::string name_of(const ::testing::TestParamInfo<Refusal>& info) { return info.param.name; }

INSTANTIATE_TEST_SUITE_P(
    Options, BadInput,
    ::testing::ValuesIn(std::vector<Refusal>{
        {"Overshoot", "--lambda 10 --eta 0.1", "lambda times eta is 1", "Lower --lambda"},

        {"TinyDecay", "--lambda 1e-11", "float32", "Raise --lambda"},
        {"NarrowPrior", "--sigma 1 --prior-std 0.5", "prior's width", "Raise --prior-std"},
        {"ZeroSigma", "--sigma 0", "--sigma is 0", "positive"},
        {"NegativeSigma", "--sigma -1", "--sigma is -1", "positive"},

        {"DeltaZero", "--delta 0", "--delta is 0", "between 0 and 1"},
        {"DeltaOne", "--delta 1", "--delta is 1", "between 0 and 1"},
        {"NotANumber", "--eta nan", "--eta is \"nan\"", "finite number"},
        {"Infinite", "--time inf", "--time is \"inf\"", "finite number"},
        {"NoChains", "--chains 0", "--chains is 0", "from 1"},
        {"TooManyChains", "--chains 1000000000000001", "--chains is", "to 1000000000000000"},
        {"TooManySteps", "--chains 1e15 --time 1001", "--chains is", "chain-steps"},
        {"NoPeriod", "--checkpoint-every 0", "--checkpoint-every is 0", "positive"},
        {"GpuTwice", "--gpus 0,1,0", "--gpus is 0,1,0", "each GPU once"},
        {"GpusOnTheCpu", "--gpus 0 --device cpu", "conflict", "only one"},
        {"NegativeChains", "--chains -5", "--chains is \"-5\"", "whole number"},
        {"NoBatch", "--batch 0", "--batch is \"0\"", "or full"},
        {"TooLong", "--time 1e10", "--time is", "from 0 to"},
        {"TimesOutOfOrder", "--times 3,1", "out of order at 3,1", "rising"},
        {"HalfAStep", "--times 0.5 --clock discrete", "--times is 0.5", "whole number"},
        {"TwoNoises", "--sigma 0.1 --beta 4", "--sigma and --beta", "only one"},
        {"TwoDecays", "--lambda 1 --prior-std 1", "--lambda and --prior-std", "only one"},
        {"TwoTimes", "--time 5 --times 1,2", "--times and --time", "only one"},
        {"ThreadsOnAGpu", "--device cuda --threads 2", "--threads conflict", "only one"},
        {"CapOnAClassifier", "--loss-cap 2", "does not apply", "--model linear"},
        {"ScalingWithoutPriorRows", "--prior-fraction 0", "void the bound", "--scale none"},
        {"NothingToCertify", "--test-fraction 0.9", "none to certify", "Lower"},
        {"HiddenOnALinearModel", "--model logistic --hidden 4", "does not apply", "--model mlp"},
        {"EmptyLayer", "--hidden 4,0", "--hidden is 0", "1 or more"},
        {"HugeNetwork", "--hidden 1e6,1e6", "needs 112003.7 GB of memory, and",
         "is free. Make the model smaller"},
        {"CentringTwice", "--center", "--center does not apply", "--scale none"},
        {"CentringWithoutPriorRows", "--center --scale 2 --prior-fraction 0", "void the bound",
         "Raise"},
        {"WarmOptionAlone", "--warm-steps 5", "without --warm-start", "both"},
        {"WarmAndNot", "--warm-start --no-warm-start", "conflict", "only one"},
        {"WarmWithoutPriorRows", "--warm-start --scale none --prior-fraction 0", "no prior rows",
         "Raise"},
        {"NoBatchNoise", "--ledger-batches 4 --batch full", "no batch noise", "only one"},
        {"TwoTestSets", "--test-data f --test-fraction 0.1", "--test-data and --test-fraction",
         "only one"},
        {"QuantityAsClasses", "--model mlp --target 1 --ignore 31", "hardly classes",
         "--model linear"},
        {"Twice", "--eta 1 --eta 2", "--eta is given twice", "once"},
        {"Unknown", "--chans 5", "\"--chans\"", "nearest is chains"},
        {"NoValue", "--eta", "--eta", "--help"},
        {"UnknownModel", "--model forest", "\"forest\"", "linear or logistic"},
        {"UnknownSimd", "--simd mmx", "\"mmx\"", "portable"},
        {"UnknownColumn", "--target diagnose", "no column \"diagnose\"", "from 1 to 31"},
        {"UnknownLabel", "--positive ill", "no label \"ill\"", "\"benign\""}}),
    name_of);

INSTANTIATE_TEST_SUITE_P(
    Combinations, BadInput,
    ::testing::ValuesIn(std::vector<Refusal>{
        {"MovingPriorWithoutAStart", "--lambda 0", "needs --init-std", "or 0"},
        {"LaplaceWithoutAStart", "--noise laplace", "needs --init-std", "or 0"},
        {"InvariantWithoutDecay", "--lambda 0 --prior invariant", "no Gaussian law",
         "--prior moving"},
        {"InvariantFromAPoint", "--init-std 0 --prior invariant", "infinitely far",
         "--prior moving"},
        {"MetropolisOnABatch", "--algorithm mala --batch 32", "Gibbs law invariant",
         "--batch full"},
        {"MetropolisFromAPoint", "--algorithm rwm --init-std 0", "infinitely far", "Leave it out"},
        {"MetropolisWithoutAPrior", "--algorithm mala --lambda 0", "needs a prior", "--box"},
        {"MetropolisWithSigma", "--algorithm mala --sigma 1", "sets its noise", "--beta"},
        {"MetropolisStepTooSmall", "--algorithm mala --prior-std 9 --eta 1e-12", "float32",
         "Raise"},
        {"ClippedRandomWalk", "--algorithm rwm --clip 1", "no gradient", "Leave it out"},
        {"AnnealedSgld", "--anneal 100", "follows no ramp", "--algorithm underdamped"},
        {"NoisySgd", "--algorithm sgd --noise laplace", "adds none", "--algorithm sgld"},
        {"SgdInABox", "--algorithm sgd --box 1", "no bound covers", "sgld"},
        {"SgdPriorWithoutDecay", "--algorithm sgd --lambda 0 --beta 9", "no prior", "--init-std"},
        {"DecayInABox", "--box 1 --lambda 1", "uniform on the box", "Leave it out"},
        {"TinyBox", "--box 1e-6", "dwarfs", "widen"},
        {"LaplaceMixture", "--noise laplace --init-std 0 --ledger-batches 2", "Gaussian SGLD",
         "Leave"},
        {"SgdConstantsForSgld", "--sgd-constants 1,1", "plain SGD", "Leave it out"},
        {"OneConstant", "--algorithm sgd --sgd-constants 1", "--sgd-constants is 1", "H,C"},
        {"NegativeConstant", "--wasserstein-constants 1,-1", "is 1,-1", "from 0"},
        {"ConstantsFromAPoint", "--algorithm sgd --sgd-constants 1,1 --init-std 0", "finite KL",
         "Leave"},
        {"ConstantsOnTheDiscreteClock", "--algorithm sgd --sgd-constants 1,1 --clock discrete",
         "Poissonized", "--clock poisson"},
        {"WassersteinTooLong", "--wasserstein-constants 1,1 --time 1e4", "every step",
         "at most 9000"},
        {"MixingOnOneClock", "--tv-mixing 1,0.5", "between the clocks", "--clock both"},
        {"MixingThatNeverEnds", "--clock both --w1-mixing 1,1,1", "is 1,1,1", "below 1"},
        {"HalfAStepOnBothClocks", "--clock both --times 0.5", "--times is 0.5", "whole number"},
        {"TwoTables", "--synthetic linear --data f", "--synthetic and --data", "only one"},
        {"FeaturesOfATable", "--features 3", "without --synthetic", "both"},
        {"HugeLaw", "--synthetic linear --rows 2e9 --features 1e6", "is free", "Lower --rows"},
        {"TooManyRows", "--rows 570", "has 569", "at most"},
        {"NoisyNumbers", "--synthetic linear --label-noise 0.1", "target of numbers", "classes"},
        {"NoiseAboveOne", "--label-noise 1.5", "--label-noise is 1.5", "from 0 to 1"}}),
    name_of);

INSTANTIATE_TEST_SUITE_P(
    Configuration, BadInput,
    ::testing::ValuesIn(std::vector<Refusal>{
        {"Missing", "none.toml", "none.toml: No such file", "Check"},
        {"UnknownKey", "f", "line 2: \"etaa\" is not", "nearest is eta", "seed = 1\netaa = 1"},
        {"Malformed", "f", "f, line 1, column", "option = value", "eta 1"},
        {"NotANumber", "f", "line 1: \"eta\" is \"nan\"", "finite", "eta = nan"},
        {"WrongType", "f", "\"eta\" is a list", "finite", "eta = [1]"},
        {"EmptyList", "f", "\"times\" is", "one", "times = []"},
        {"Section", "f", "is a section", "no [sections]", "[run]\nseed = 1"},
        {"Conflict", "f", "--sigma and --beta", "only one", "sigma = 1\nbeta = 1"},
        {"Newer", "f", "reads version 1", "later one", "a = 1\nformat_version = 2"}}),
    name_of);

INSTANTIATE_TEST_SUITE_P(
    Data, BadInput,
    ::testing::ValuesIn(std::vector<Refusal>{
        {"Missing", "--data none.csv", "none.csv: No such file", "Check"},
        {"Folder", "--data out", "Is a directory", "Check"},
        {"Binary", "--data /dev/zero", "not plain text", "UTF-8"},
        {"Empty", "--data f", "is empty", "CSV"},
        {"HeaderOnly", "--data f", "no rows", "Add", "x,y\n"},
        {"OneColumn", "--data f", "single cell", "commas", "x\n1\n"},
        {"TooFewRows", "--data f", "the 3 rows of f give 0", "Add rows", "1,a\n2,b\n3,a\n"},
        {"InfiniteLabel", "--data f", "line 3, column \"y\": \"inf\"", "Correct",
         "x,y\n1,0\n2,inf\n"},
        {"StandardInputTwice", "--data - --test-data -", "two files", "a path"},
        {"Ragged", "--data f", "line 3: the row has 1 cells", "same columns", "x,y\n1,2\n3\n"},
        {"Word", "--data f", "line 3, column \"x\": \"abc\"", "--ignore 1", "x,y\n1,2\nabc,3\n"},
        {"Infinity", "--data f", "line 3, column \"x\": \"inf\"", "12.5", "x,y\n1,2\ninf,3\n"},
        {"NoTarget", "--data f", "column \"y\", is missing in every row", "Fill",
         "x,y\n1,\n2,NA\n"},
        {"OpenQuote", "--data f", "line 2: a quote is never closed", "Close", "x,y\n1,\"2\n3,4\n"},
        {"NoName", "--data f", "column 2 has no name", "--ignore 2", "x,,y\n0,1,2\n"},
        {"OneClass", "--data f", "in one class", "two classes", "x,y\n1,a\n2,a\n"},
        {"ThreeClasses", "--data f --model logistic", "\"c\" on line 4", "--positive",
         "x,y\n1,a\n2,a\n3,c\n4,b\n5,b\n"},
        {"WordInTarget", "--data f", "line 5, column \"y\"", "Correct",
         "x,y\n1,1\n2,2\n3,3\n4,x\n"},
        {"TooLarge", "--data f --scale none", "line 2, column \"x\"", "rescale",
         "x,y\n1e30,a\n2,b\n"}}),
    name_of);

TEST_F(Refused, CudaWithoutAGpu) {
  const Finished run = finish(start("run --out out --device cuda", "CUDA_VISIBLE_DEVICES="));
  expect_refusal(run, 4, "--device cuda found no GPU", "--device cpu");
}

TEST_F(Refused, ANetworkPastTheProcesssOwnMemoryLimit) {
  const Finished run =
      finish(start("run --out out --device cpu --hidden 4000,4000", "ulimit -v 900000;"));
  expect_refusal(run, 2, "needs 1.8 GB of memory, and", "MB is free");
}

TEST_F(Refused, AWarmStartThatDiverges) {
  expect_refusal(shoal("run --out out --quiet --target 2 --ignore 31 --warm-start --warm-eta 9"), 2,
                 "warm start diverged", "Lower --warm-eta");
}

TEST_F(Refused, AFileWhereTheFolderShouldBe) {
  expect_refusal(shoal("run --out out/curves.csv"), 2, "is a file", "a folder");
}

TEST_F(Refused, ADiskThatFillsAfterTheFirstFile) {
  const Finished run =
      finish(start("run --out out --chains 4096 --time 1 --quiet", "trap '' XFSZ; ulimit -f 200;"));
  expect_refusal(run, 4, "cannot write out/samples.npy", "free space");
  EXPECT_THAT(run.out, HasSubstr("confidence"));
}

}  // namespace
}  // namespace shoal::testing
