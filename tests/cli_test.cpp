// What a user gets from a command that works.
#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <thread>

#include "bounds/certificate.hpp"
#include "program.hpp"

namespace shoal::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;

using Cli = ProgramTest;

constexpr const char* kAsItStands = " --scale none --prior-fraction 0 --test-fraction 0 ";

TEST_F(Cli, TheDemoCertifiesAFifthAndSaysWhatThatMeans) {
  const Finished run = shoal("run");
  ASSERT_EQ(run.status, 0) << run.err;
  const auto json = nlohmann::json::parse(read("shoal-runs/1/result.json"));
  const double bound = json["best"]["certificate"];
  EXPECT_GE(json["settings"]["chains"], 1'000'000);
  EXPECT_LE(bound, 0.20);
  EXPECT_GT(bound, json["best"]["test_risk"].get<double>());
  EXPECT_EQ(json["data"]["certified_rows"], 398);
  EXPECT_THAT(run.out, AllOf(HasSubstr("Wolberg"), HasSubstr("With 95 % confidence"),
                             HasSubstr("x' = (1 - "), HasSubstr("\"malignant\" is +1")));
  const double printed = std::stod(run.out.substr(run.out.find("at most ") + 8)) / 100;
  EXPECT_GE(printed, bound);
  EXPECT_LT(printed, bound + 1.001e-4);
}

TEST_F(Cli, TheExampleFileSpellsOutTheDemo) {
  run_ok("--chains 99");
  const std::string demo = read("out/curves.csv");
  run_ok("'" SHOAL_EXAMPLES "/wdbc.toml' --chains 99");
  EXPECT_EQ(read("out/curves.csv"), demo);
}

TEST_F(Cli, TheDigitsExampleCertifiesANetwork) {
  run_ok("'" SHOAL_EXAMPLES "/digits.toml' --chains 100");
  EXPECT_EQ(result()["dimension"], 2410);
  EXPECT_EQ(result()["data"]["classes"].size(), 10U);
  EXPECT_LT(result()["best"]["certificate"], 0.15);
  run_ok("'" SHOAL_EXAMPLES "/digits.toml' --chains 1 --no-warm-start");
  EXPECT_EQ(result()["settings"]["warm_start"], false);
}

TEST_F(Cli, TheTemperaturePapersNetworkRunsAndKeepsFewChainsByDefault) {
  std::string table;
  for (int cell = 0; cell < 20 * 785; ++cell)
    table += std::to_string(cell * 7 % 11 % 2) + (cell % 785 == 784 ? "\n" : ",");
  write("t.csv", table);
  run_ok("--data t.csv --hidden 256,256,256,128 --prior-by-fan-in --time 2 --batch 4 --chains 5");
  EXPECT_EQ(result()["dimension"], 785 * 256 + 2 * 257 * 256 + 257 * 128 + 129);
  EXPECT_EQ(result()["settings"]["keep"], 2);
  EXPECT_GT(curves().at("kl_sharp").back(), 0);
}

TEST_F(Cli, CertificatesFollowFromTheFilesOwnNumbers) {
  run_ok("--chains 700 --keep 700 --score-rows 9 --points 4 --delta 0.02 --candidates 5");
  const auto json = result();
  const auto columns = curves();
  const auto& each = json["delta"]["each_time"];
  const DeltaShares delta{json["delta"]["prior"], each["chains"], each["rows"], each["law"]};
  double spent = delta.prior;
  for (const auto& share : each) spent += 4 * share.get<double>();
  EXPECT_NEAR(spent, 0.02 / 5, 1e-15);
  EXPECT_GT(json["ledger_weight"], 1.5);
  for (std::size_t time = 0; time < 4; ++time) {
    const double bound = certificate({398, 700, 9, columns.at("train_risk")[time],
                                      columns.at("kl_path")[time], json["ledger_weight"]},
                                     delta);
    EXPECT_EQ(columns.at("certificate")[time], bound);
    EXPECT_EQ(columns.at("certificate_kept")[time], bound);
    EXPECT_EQ(columns.at("certificate_law")[time], certificate_law(bound, 700, delta));
  }
  EXPECT_EQ(json["best"]["certificate"], std::ranges::min(columns.at("certificate")));
  EXPECT_EQ(json["format_version"], 1);
  EXPECT_EQ(json["dimension"], 31);
  EXPECT_EQ(json["diverged"], 0);
  EXPECT_EQ(json["kinds"]["certificate"], "certified");
  EXPECT_EQ(json["kinds"]["gap_bound"], "estimated");
  EXPECT_EQ(samples("(4, 700, 31)").size(), 4U * 700 * 31);
}

TEST_F(Cli, TheKeptChainsCertificateIsThatOfThoseChainsAlone) {
  run_ok("--chains 50 --score-rows 5 --points 3 --device cpu");
  const auto alone = curves();
  // The pilots are of one size, so the chains' ledgers are the same.
  run_ok("--chains 3000 --keep 50 --score-rows 5 --points 3 --device cpu");
  EXPECT_EQ(curves().at("certificate_kept"), alone.at("certificate"));
  EXPECT_LT(curves().at("certificate").back(), alone.at("certificate").back());
}

TEST_F(Cli, OneSeedGivesTheSameBytesForAnyThreadCount) {
  const std::string options = "--device cpu --chains 9001 --time 30 --keep 1001 ";
  run_ok(options + "--threads 1");
  const std::string first = read("out/curves.csv") + read("out/samples.npy");
  for (const char* threads : {"2", "3", "16"}) {
    run_ok(options + "--threads " + threads);
    EXPECT_TRUE(read("out/curves.csv") + read("out/samples.npy") == first) << threads;
  }
  run_ok(options + "--seed 1");
  EXPECT_FALSE(first.starts_with(read("out/curves.csv")));
}

TEST_F(Cli, WhatDoesNotApplyIsEmpty) {
  write("t.csv", "1,0.5\n2,1.5\n3,2\n");
  run_ok(std::string("--data t.csv --chains 1 --keep 0") + kAsItStands);
  for (const char* name : {"test_risk", "gap", "kl_uniform", "certificate_kept", "kl_path_se"}) {
    EXPECT_THAT(curves().at(name), Each(IsNan())) << name;
  }
  EXPECT_TRUE(result()["best"]["test_risk"].is_null());
  EXPECT_TRUE(samples("(21, 0, 2)").empty());
}

TEST_F(Cli, PlainSgdShowsNoCertificateAndSaysWhy) {
  const Finished bare = shoal("run --algorithm sgd --chains 99 --out out");
  EXPECT_THAT(bare.out, AllOf(HasSubstr("Nothing is guaranteed"), HasSubstr("--sgd-constants"),
                              ::testing::Not(HasSubstr("confidence"))));
  for (const char* name :
       {"certificate", "certificate_law", "certificate_kept", "gap_bound", "kl_path"}) {
    EXPECT_THAT(curves().at(name), Each(IsNan())) << name;
    EXPECT_TRUE(result()["not_given"].contains(name));
  }
  EXPECT_LT(curves().at("test_risk").back(), 0.1);
  EXPECT_TRUE(result()["best"]["certificate"].is_null());
  EXPECT_EQ(result()["kinds"], (nlohmann::json{{"kl_gaussian", "estimated"}}));
  const Finished applied = shoal("predict out --data '" SHOAL_EXAMPLES "/data/wdbc.csv'");
  EXPECT_EQ(applied.status, 0);
  EXPECT_THAT(applied.err, HasSubstr("nothing is guaranteed"));

  const Finished assumed = shoal("run --algorithm sgd --chains 99 --sgd-constants 2,1 --out out");
  EXPECT_THAT(assumed.out, AllOf(HasSubstr("conditional KL bound"),
                                 ContainsRegex("gap_bound +[0-9.]+  conditional")));
  EXPECT_EQ(result()["kinds"].size(), 4U);
  for (const char* name : {"kl_sgd", "kl_wasserstein", "gap_bound"})
    EXPECT_EQ(result()["kinds"][name], "conditional");
  EXPECT_THAT(result()["conditions"]["kl_sgd"].get<std::string>(), HasSubstr("between 0 and 2"));
}

TEST_F(Cli, DeltaAddsUpWhateverTheRunPaysFor) {
  for (const char* options :
       {"--init-std 0 --clock both", "--algorithm rwm --box 1 --loss-bound 1"}) {
    run_ok(std::string("--chains 9 --points 4 ") + options);
    const auto delta = result()["delta"];
    double spent = delta["prior"];
    for (const auto& share : delta["each_time"])
      spent += delta["times"].get<double>() * share.get<double>();
    EXPECT_NEAR(spent, 0.05, 1e-15);
  }
}

TEST_F(Cli, TheDoubleWellExampleFillsBothWellsAndPredictsAMagnitude) {
  run_ok("'" SHOAL_EXAMPLES "/double-well.toml' --chains 1000 --points 2");
  const std::vector<float> weights = samples("(2, 1000, 1)");
  for (const float side : {-1.0F, 1.0F}) {
    EXPECT_GT(std::count_if(&weights[1000], &weights[1999],
                            [&](float w) { return std::abs(w - side) < 0.4; }),
              350);
  }
  EXPECT_LT(curves().at("true_risk").back(), result()["best"]["certificate"]);
  write("new.csv", "-2\n");
  const Finished run = shoal("predict out --data new.csv");
  EXPECT_NEAR(std::stod(run.out.substr(run.out.find(',', run.out.find('\n')) + 1)), 2, 0.4);
}

TEST_F(Cli, TheUniformBoundComesFromTheClipOrTheLongestRow) {
  write("t.csv", "3,4,a\n1,0,b\n");
  const std::string options =
      std::string("--data t.csv --no-bias --chains 99 --eta 0.1 --lambda 0.5 --sigma 0.2") +
      kAsItStands;
  const auto bound = [](double norm) { return 1.95 * 0.01 * norm * norm / (2 * 0.05 * 0.04); };
  for (const auto& [clip, norm] : {std::pair{"", 5.0}, {"--clip 9", 5}, {"--clip 0.01", 0.01}}) {
    run_ok(options + clip);
    EXPECT_NEAR(curves().at("kl_uniform")[0], bound(norm), 1e-6 * bound(norm));
    EXPECT_LE(curves().at("kl_sgld").back(), bound(norm));
  }
}

TEST_F(Cli, LabelConventionsGiveTheSameCurvesAndThePrintedMapping) {
  std::string first;
  for (const auto& [low, high] : std::vector<std::pair<std::string, std::string>>{
           {"0", "1"}, {"-1", "+1"}, {"2", "4"}, {"no", "yes"}}) {
    std::string table = "x,y";
    for (int x = -3; x < 5; ++x) table += "\n" + std::to_string(x) + "," + (x > 0 ? high : low);
    write("t.csv", table);
    const Finished run = shoal(std::string("run --data t.csv --chains 99 --out out") + kAsItStands);
    EXPECT_THAT(run.out, AllOf(HasSubstr(low + "\" is -1"), HasSubstr(high + "\" is +1")));
    if (first.empty()) first = read("out/curves.csv");
    EXPECT_EQ(read("out/curves.csv"), first);
  }
}

TEST_F(Cli, AFileOfOptionsEqualsTheFlagsAndTheFlagsWin) {
  write("folder/t.csv", "y,x\n1,0.5\n2,1.5\n3,2\n");
  write("folder/run.toml",
        "format_version = 1\ndata = 't.csv'\ntarget = 1\nscale = 'none'\nprior_fraction = 0\n"
        "test-fraction = 0.0\nno-bias = true\nbeta = 100\nbatch = 'full'\nchains = 1e3\n"
        "times = [0, 2.5]\n");
  const std::string flags =
      std::string("--data folder/t.csv --target y --no-bias --batch full") + kAsItStands;
  run_ok(flags + "--beta 100 --chains 1000 --times 0,2.5");
  const std::string from_flags = read("out/curves.csv");
  run_ok("folder/run.toml");
  EXPECT_EQ(read("out/curves.csv"), from_flags);

  run_ok("folder/run.toml --sigma 0.02 --chains 10 --time 5 --points 4 --clock discrete");
  EXPECT_EQ(result()["settings"]["sigma"], 0.02);
  EXPECT_EQ(result()["chain_steps"], 50);
  EXPECT_THAT(curves().at("t"), ElementsAre(0, 2, 3, 5));
}

TEST_F(Cli, DivergenceIsCountedNamedAndCertifiesNothing) {
  write("t.csv", "1,0\n");
  const Finished run =
      shoal(std::string("run --data t.csv --model linear --no-bias --eta 2.5 --beta 4 "
                        "--lambda 0.001 --batch full --chains 500 --times 0,400 --out out") +
            kAsItStands);
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, ContainsRegex("500 of 500 chains diverged, the first at step [0-9]+"));
  // |x| grows by 1.5 a step from some tens, and its square passes 3e38 near step 100.
  EXPECT_NEAR(result()["first_diverged_step"].get<double>(), 100, 5);
  EXPECT_EQ(result()["diverged"], 500);
  for (const char* name : {"certificate", "certificate_law", "certificate_kept"}) {
    EXPECT_EQ(curves().at(name)[1], 1);
  }
  EXPECT_THAT(curves().at("train_risk")[1], IsNan());
}

TEST_F(Cli, MemoryGrowsWithNeitherChainsNorSteps) {
  write("t.csv", "1,2,0.5\n-1,1,1.5\n0,1,2\n");
  const auto peak = [&](const std::string& size) {
    const Finished run = shoal(
        "run --data t.csv --no-bias --batch 1 --points 3 --device cpu "
        "--threads 2 --out out" +
        (kAsItStands + size));
    EXPECT_EQ(run.status, 0);
    return run.peak_kilobytes;
  };
  constexpr long kSlackKilobytes = 2048;
  EXPECT_LT(peak("--chains 1e7 --time 2"), peak("--chains 1e5 --time 2") + kSlackKilobytes);
  EXPECT_LT(peak("--chains 16 --time 1e7"), peak("--chains 16 --time 1e5") + kSlackKilobytes);
}

TEST_F(Cli, RunsWithoutOutNeverOverwriteEachOther) {
  for (const char* seed : {"1", "2"}) {
    EXPECT_EQ(shoal(std::string("run --chains 9 --seed ") + seed).status, 0);
  }
  EXPECT_THAT(read("shoal-runs/1/result.json"), HasSubstr("\"seed\": 1"));
  EXPECT_THAT(read("shoal-runs/2/result.json"), HasSubstr("\"seed\": 2"));
}

TEST_F(Cli, ShowsTimeLeftAndStopsOnInterrupt) {
  const pid_t process = start("run --chains 1e12 --out out");
  for (int tries = 0; tries < 1200 && read(".stderr").find(" left") == std::string::npos; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  kill(process, SIGINT);
  const Finished run = finish(process);
  EXPECT_EQ(run.status, 130);
  EXPECT_THAT(run.err, AllOf(HasSubstr(" left"), HasSubstr("`shoal resume out`")));
  EXPECT_TRUE(exists("out/checkpoint.shoal"));
  EXPECT_FALSE(exists("out/curves.csv"));
}

TEST_F(Cli, Latin1NamesReachTheResultAndControlCodesNeverTheTerminal) {
  write("t.csv", "gr\xF6sse,y\n1,\x1B[2J\n2,b\n");
  const Finished run =
      shoal(std::string("run --data t.csv --encoding latin1 --chains 9 --out out") + kAsItStands);
  EXPECT_EQ(run.out.find('\x1B'), std::string::npos);
  EXPECT_EQ(result()["data"]["features"][0]["name"], "gr\u00F6sse");
}

TEST_F(Cli, SelftestPasses) {
  const Finished run = shoal("selftest");
  EXPECT_EQ(run.status, 0) << run.out;
  EXPECT_THAT(run.out, ContainsRegex("[1-9][0-9]* passed, 0 failed"));
}

TEST_F(Cli, BenchReportsEveryCaseAsJson) {
  const Finished run = shoal("bench --json --chains 16,40 --time 10 --device cpu");
  const auto cases = nlohmann::json::parse(run.out);
  ASSERT_EQ(cases.size(), 6U);
  EXPECT_EQ(cases[3]["workload"], "logistic");
  EXPECT_EQ(cases[3]["chains"], 40);
  EXPECT_EQ(cases[3]["device"], "cpu");
  EXPECT_GT(cases[3]["chain_steps_per_second"], 0);
  EXPECT_TRUE(cases[3].contains("driver") && cases[3].contains("commit"));
}

TEST_F(Cli, BenchGivesTheMedianOfItsTurnsAndItsShareOfTheLimit) {
  const auto speed = nlohmann::json::parse(
      shoal("bench --json --workload network --batch 1024,1023 --time 2 --repeat 3 --device cpu")
          .out);
  EXPECT_EQ(speed[0]["engine"], "lock-step");
  EXPECT_EQ(speed[1]["engine"], "fused");
  const double median = speed[0]["kernel_chain_steps_per_second"];
  EXPECT_LT(speed[0]["kernel_range"][0], median);
  EXPECT_GT(speed[0]["kernel_range"][1], median);
  const double multiply_adds = 1024 * (2 * (61 * 48 + 49 * 10) + 48 * 10);
  EXPECT_DOUBLE_EQ(speed[0]["share_of_limit"],
                   median * multiply_adds / speed[0]["multiply_add_limit"].get<double>());
}

}  // namespace
}  // namespace shoal::testing
