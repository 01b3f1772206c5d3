// What `shoal flow` writes, warns of and refuses.
#include <gmock/gmock.h>

#include <chrono>
#include <cmath>
#include <csignal>
#include <thread>

#include "flow_test.hpp"

namespace shoal::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class FlowCommand : public FlowTest {
 protected:
  static std::string noisy() { return line() + "--lambda 0.5 --sigma 0.2 --batch full "; }

  // A warning does not cost the files, and they keep it.
  [[nodiscard]] std::string warnings_of(const std::string& options) const {
    const Finished done = try_flow(options);
    EXPECT_EQ(done.status, 0) << done.err;
    EXPECT_THAT(done.err,
                HasSubstr("shoal: warning: " + flow_json()["warnings"].at(0).get<std::string>()));
    return done.err;
  }
};

TEST_F(FlowCommand, WritesItsThreeFilesWithResolvedSettings) {
  write("flow.toml", "format_version = 1\npotential = [0, 1]\ngrid_points = 300\nseed = 4\n");
  const Finished done = shoal("flow flow.toml " + noisy() + "--times 0,2 --grid-points 200");
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(done.out,
              AllOf(HasSubstr("V = 1 x^2"), HasSubstr("200 nodes"), HasSubstr("Bregman")));
  EXPECT_THAT(read("shoal-runs/1/flow.csv"), StartsWith("t,kl,kl_rate,expansion,bregman,"));
  const auto json = nlohmann::json::parse(read("shoal-runs/1/flow.json"));
  EXPECT_EQ(json["format_version"], 1);
  EXPECT_EQ(json["prior"], "diffusive");
  EXPECT_EQ(json["settings"]["seed"], 4);
  EXPECT_NEAR(json["settings"]["beta"], 5, 1e-12);
  EXPECT_NEAR(json["settings"]["diffusion_time"], 0.02, 1e-12);
  EXPECT_FALSE(json["settings"].contains("chains"));
  write("out/flow.npz", read("shoal-runs/1/flow.npz"));
  const auto arrays = densities();
  EXPECT_EQ(arrays.at("posterior").shape, (std::vector<std::size_t>{2, 200}));
  const double w = arrays.at("w0").values.at(90);
  EXPECT_NEAR(arrays.at("prior").values.at(290), std::exp(-w * w) / std::sqrt(M_PI), 1e-9);
}

TEST_F(FlowCommand, WarnsWhenMassLeavesTheGrid) {
  EXPECT_THAT(warnings_of(noisy() + "--times 0,100 --grid-radius 1.7"),
              AllOf(HasSubstr("mass leaves the grid"), Not(HasSubstr("coarse"))));
  const auto got = flow_curves();
  const double outside = std::erfc(1.7 / std::sqrt(2 * 0.04 / (1 - 0.95 * 0.95)));
  EXPECT_NEAR(got.at("lost_mass").at(0), outside, 0.01 * outside);
  EXPECT_FALSE(std::isnan(got.at("kl")[0]));
  EXPECT_GT(got.at("lost_mass")[1], 0.01);
  EXPECT_TRUE(std::isnan(got.at("kl")[1]));
  EXPECT_EQ(flow_json()["proposition13"]["verdict"], "unknown");
}

TEST_F(FlowCommand, WarnsWhenTheGridIsTooCoarseForTheNoise) {
  EXPECT_THAT(warnings_of(noisy() + "--times 5 --grid-points 40"),
              AllOf(HasSubstr("too coarse"), Not(HasSubstr("leaves"))));
  // The first grid that passes is already a good one.
  EXPECT_NEAR(flow(noisy() + "--times 5 --grid-points 60").at("kl").at(0),
              flow(noisy() + "--times 5").at("kl").at(0), 1e-4);
}

TEST_F(FlowCommand, WarnsWhenPlainSgdOutrunsTheGridAndGivesNoValuesAfter) {
  EXPECT_THAT(warnings_of(line() + "--algorithm sgd --lambda 0.5 --prior-std 0.7 --batch full " +
                          "--times 5,100 --grid-points 500"),
              AllOf(HasSubstr("too coarse from t = "), Not(HasSubstr("leaves"))));
  const auto got = flow_curves();
  EXPECT_GT(got.at("kl_theorem7").at(0), got.at("kl").at(0));
  for (const char* name : {"kl", "bregman", "kl_theorem7", "hessian_max"}) {
    EXPECT_TRUE(std::isnan(got.at(name).at(1))) << name;
  }
}

TEST_F(FlowCommand, WarnsWhenADensityUnderflows) {
  EXPECT_THAT(warnings_of(noisy() + "--times 0 --init-std 0.01"), HasSubstr("too small to know"));
}

TEST_F(FlowCommand, RefusesWhatTheGridCannotDoAndSaysWhy) {
  write("run.toml", "eta = 0.1\nchains = 5\n");
  write("wide.csv", "30,30,500\n30,-30,500\n30,30,-500\n");
  const std::string sgd = line() + "--algorithm sgd ";
  for (const auto& [options, reason] : std::vector<std::pair<std::string, std::string>>{
           {"", "31 parameters"},
           {line() + "--chains 5", "--chains"},
           {line() + "--clock discrete", "--clock"},
           {"run.toml", "run.toml, line 2"},
           {line() + "--algorithm mala", "Gibbs law"},
           {"--synthetic halfspace --features 1 --no-bias --model softmax", "softmax"},
           {line() + "--clip 1", "--batch 32, the default, with --clip"},
           {line() + "--noise laplace --init-std 1 --batch 2", "--batch 2 with --noise laplace"},
           {sgd, "--batch full or --batch 1"},
           {sgd + "--batch 1 --clip 1", "density jumps"},
           {sgd + "--batch 1 --init-std 0", "no density"},
           {sgd + "--batch 1 --lambda 0", "no prior"},
           {sgd + "--batch 1 --lambda 0 --potential 0,1", "needs --diffusion-time"},
           {"--model double-well --no-bias --algorithm sgd --batch full --lambda 0.1 --prior-std 1",
            "overshoots"},
           {"--synthetic linear --features 1 --eta 5 --lambda 0.01", "diverge"},
           {std::string("--data wide.csv") + kAsItStands + "--batch 2 --grid-radius 1 --times 0",
            "dwarfs"},
           {line() + "--potential 0,1,1", "even power"},
           {line() + "--potential 0,-1", "positive"},
           {line() + "--potential 0,1 --box 1", "each sets the prior"},
           {line() + "--potential 0,1 --diffusion-time 1e4", "too long"},
           {line() + "--diffusion-time 1", "without --potential"},
           {line() + "--grid-points 3", "from 8 to"},
           {line() + "--grid-points 10", "far too coarse"},
           {line() + "--grid-radius -1", "positive number"},
           {line() + "--grid-radius 1 --box 1", "fills the box"}}) {
    const Finished done = try_flow(options);
    EXPECT_EQ(done.status, 2) << options;
    EXPECT_THAT(done.err, HasSubstr(reason)) << options;
    EXPECT_FALSE(exists("out")) << options;
  }
}

TEST_F(FlowCommand, ShowsTimeLeftAndStopsOnInterrupt) {
  const pid_t process = start("flow --out out --grid-radius 6 --time 1e8 " + noisy());
  for (int tries = 0; tries < 1200 && read(".stderr").find(" left") == std::string::npos; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  kill(process, SIGINT);
  const Finished done = finish(process);
  EXPECT_EQ(done.status, 130);
  EXPECT_THAT(done.err, AllOf(HasSubstr(" left"), HasSubstr("interrupted")));
  EXPECT_FALSE(exists("out"));
}

}  // namespace
}  // namespace shoal::testing
