// What is said of one model, and its predictions, as a user meets them.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <boost/math/distributions/binomial.hpp>
#include <cmath>
#include <random>
#include <sstream>

#include "data/shuffle.hpp"
#include "program.hpp"

namespace shoal::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

class ModelCardTest : public ProgramTest {
 protected:
  // One row in twenty is sick, and `size` is a curve in x with noise of deviation 2.
  void SetUp() override {
    ProgramTest::SetUp();
    std::mt19937_64 random(3);
    std::normal_distribution<double> normal;
    std::string csv = "id,x,z,size,state\n";
    for (int row = 0; row < 2000; ++row) {
      const bool sick = random() % 20 == 0;
      const double x = normal(random);
      sizes_.push_back(10 * std::abs(x) + 2 * normal(random));
      csv += fmt::format("{:05},{},{},{},{}\n", row, x, normal(random) + (sick ? 2 : 0),
                         sizes_.back(), sick ? "sick" : "<well>");
    }
    write("table.csv", csv);
  }

  Finished certify(const std::string& options) const {  // NOLINT(*-nodiscard)
    Finished done = shoal(
        "certify --data table.csv --device cpu --budget 2 --test-fraction 0 --out out " + options);
    EXPECT_EQ(done.status, 0) << done.err;
    return done;
  }

  // Without the header.
  static std::vector<std::vector<std::string>> cells_of(const std::string& csv) {
    std::vector<std::vector<std::string>> rows;
    std::istringstream lines(csv.substr(csv.find('\n') + 1));
    for (std::string line; std::getline(lines, line);) {
      std::istringstream cells(line);
      rows.emplace_back();
      for (std::string cell; std::getline(cells, cell, ',');) rows.back().push_back(cell);
    }
    return rows;
  }

  std::vector<double> sizes_;
};

TEST_F(ModelCardTest, EachBoundIsExactAndAllShareOneDelta) {
  const Finished done = certify("--delta 0.1");
  const auto saved = result();
  double spent = 0.1 * (1 - saved["settings"]["delta_share"].get<double>());  // by the ledger
  const auto expect_exact = [&](const nlohmann::json& test, double bound) {
    const double draws = test["draws"];
    const double errors = std::round(test["risk"].get<double>() * draws);
    EXPECT_NEAR(cdf(boost::math::binomial(draws, bound), errors), test["delta"], 1e-9);
    spent += test["delta"].get<double>();
  };
  expect_exact(saved["hold_out"], saved["best"]["certificate"]);
  for (const char* label : {"sick", "<well>"}) {
    expect_exact(saved["hold_out"]["classes"][label], saved["best"]["class_certificates"][label]);
  }
  EXPECT_NEAR(spent, 0.1, 1e-12);
  ASSERT_EQ(saved["model_card"].size(), 4U);
  for (const std::string sentence : saved["model_card"]) EXPECT_THAT(done.out, HasSubstr(sentence));
  EXPECT_THAT(read("out/report.html"),
              HasSubstr("Where \"state\" is \"&lt;well>\", the error rate"));
}

TEST_F(ModelCardTest, BalancedRescuesTheRareClassThatTheDefaultNames) {
  EXPECT_THAT(certify("").out, HasSubstr("of the rare class \"sick\". If that class matters"));
  EXPECT_GT(result()["best"]["class_certificates"]["sick"], 0.6);
  for (const auto& [options, most] : {std::pair{"", 0.42}, {"--no-warm-start", 0.6}}) {
    certify(std::string("--balanced ") + options);
    for (const auto& bound :
         result().at("best").at("class_certificates").get<std::map<std::string, double>>()) {
      EXPECT_LT(bound.second, most) << options;
    }
  }
}

TEST_F(ModelCardTest, PredictRepeatsItselfWithProbabilitiesAndCarriedCells) {
  certify("");
  write("new.csv", "z,note,id,x,size\n9,\"a,b\",007,0,1\n-2,=1+1,NA,0,1\n");
  const Finished first = shoal("predict out --data new.csv --carry id,note");
  EXPECT_THAT(first.out,
              StartsWith("id,note,prediction,vote,vote_share,p_<well>,p_sick\n007,\"a,b\",sick,"));
  EXPECT_THAT(first.out, HasSubstr("\nNA,'=1+1,<well>,"));
  EXPECT_THAT(first.err, HasSubstr("An apostrophe now stands before 1 carried cell"));
  EXPECT_THAT(first.err, HasSubstr("Where \"state\" is \"sick\""));
  for (int call = 0; call < 2; ++call) {
    ASSERT_EQ(shoal("predict out --data new.csv --carry id,note --out p.csv").status, 0);
    EXPECT_EQ(read("p.csv"), first.out);
  }
  // With a column of the user's own, it is no longer shoal's to replace.
  write("p.csv", "id,note,prediction,vote,vote_share,p_<well>,p_sick,checked\n");
  EXPECT_EQ(shoal("predict out --data new.csv --carry id,note --out p.csv").status, 2);
  EXPECT_THAT(shoal("predict out --data new.csv --carry name").err,
              HasSubstr("no column \"name\""));
  EXPECT_THAT(shoal("predict out --data new.csv --carry id,id").err,
              HasSubstr("two columns named"));

  double sick = 0;
  for (const auto& row : cells_of(shoal("predict out --data table.csv").out)) {
    EXPECT_NEAR(std::stod(row[3]) + std::stod(row[4]), 1, 1e-5);
    EXPECT_EQ(row[0] == "sick", std::stod(row[4]) > 0.5);
    sick += std::stod(row[4]) / 2000;
  }
  EXPECT_NEAR(sick, 0.05, 0.02);
}

TEST_F(ModelCardTest, ARegressionIsBoundedInTheTargetsUnits) {
  // No model is within 3 on more than this share, the chance of a normal within 1.5 deviations.
  constexpr double kBestShare = 0.8664;
  EXPECT_THAT(certify("--target size --tolerance 3").out,
              HasSubstr("Its prediction of \"size\" is within ±3 on at least"));
  const double certificate = result()["best"]["certificate"];
  EXPECT_GT(certificate, 1 - kBestShare);
  EXPECT_LT(certificate, 1 - kBestShare + 0.06);

  const Finished predicted = shoal("predict out --data table.csv");
  double within = 0;
  double absolute = 0;
  for (std::size_t i = 0; const auto& row : cells_of(predicted.out)) {
    const double miss = std::abs(std::stod(row[0]) - sizes_[i++]);
    within += miss <= 3 ? 1 : 0;
    absolute += miss / 2000;
  }
  EXPECT_THAT(predicted.err,
              HasSubstr(fmt::format("within ±3 on {:.2f} % of the rows", within / 20)));
  EXPECT_THAT(predicted.err, HasSubstr(fmt::format("the risk is {:.2f} %", 100 - within / 20)));
  EXPECT_THAT(predicted.err, HasSubstr(fmt::format("off by {:.4g} on average", absolute)));

  certify("--target size");
  const auto misses = result()["best"]["misses"];
  EXPECT_NEAR(misses["tolerance"], 2.5, 0.5);
  EXPECT_GT(misses["certificate"],
            std::erfc(misses["tolerance"].get<double>() / 2 / std::sqrt(2.0)));
}

TEST_F(ModelCardTest, ALargeTargetKeepsTheDigitsThatItsToleranceNeeds) {
  std::string csv = "x,when\n";
  for (int row = 0; row < 400; ++row)
    csv += fmt::format("{}.5,{}\n", row % 97, 1700000003 + row % 97);
  write("table.csv", csv);
  certify("--tolerance 1 --model linear --group none --use x");
  ASSERT_LT(result()["best"]["certificate"], 0.2);
  write("new.csv", "x\n51.5\n");
  EXPECT_NEAR(std::stod(cells_of(shoal("predict out --data new.csv").out).at(0).at(0)), 1700000054,
              1);
}

TEST_F(ModelCardTest, ACarriedColumnMakesNoGroups) {
  certify("");
  std::string csv = "ref,x,z,size,state\n";
  for (int row = 0; row < 400; ++row) {
    csv += fmt::format("P{:03},0.{},-2.{},1,{}\n", row % 10, row, row * 7,
                       row % 5 == 0 ? "sick" : "<well>");
  }
  write("new.csv", csv);
  EXPECT_EQ(shoal("predict out --data new.csv --carry ref").status, 5);
}

TEST_F(ModelCardTest, AHeldOutRowsIndicesDoNotDecideOnBins) {
  std::vector<std::string> models;
  for (const int extra : {0, 300}) {
    std::string text;
    for (int row = 0; row < 200; ++row) {
      text += fmt::format("{} 1:{} 2:0.{}", row % 50 > 12 && row % 50 < 38 ? 1 : -1, row % 50 + 0.5,
                          row);
      // The last of the shuffled rows is always held out.
      for (int i = 3; static_cast<std::uint32_t>(row) == shuffled_order(200, 0).back() && i < extra;
           ++i) {
        text += fmt::format(" {}:1", i);
      }
      text += '\n';
    }
    write("table.csv", text);
    certify("--group none");
    models.push_back(read("out/samples.npy"));
  }
  EXPECT_TRUE(models[0] == models[1]);
}

TEST_F(ModelCardTest, ChainsCountTheSameMissesAsTheHost) {
  for (const std::string model : {"linear", "mlp-regression --hidden 8"}) {
    run_ok("--data table.csv --target size --tolerance 5 --hold-out --prior-fraction 0.5 --model " +
           model);
    EXPECT_NEAR(result()["best"]["train_risk"], result()["hold_out"]["risk"], 1.5e-3) << model;
    EXPECT_LT(result()["hold_out"]["risk"], model == "linear" ? 0.6 : 0.05);
  }
}

TEST_F(ModelCardTest, ARefutedCertificateLeavesNoCard) {
  std::string flipped = "id,x,z,size,state\n";
  for (int row = 0; row < 200; ++row) flipped += fmt::format("t{0},0.{0},-2.{0},1,sick\n", row);
  write("flipped.csv", flipped);
  const Finished done =
      shoal("certify --data table.csv --test-data flipped.csv --budget 0.5 --out out");
  EXPECT_EQ(done.status, 5);
  EXPECT_TRUE(result()["model_card"].empty());
  EXPECT_THAT(done.out, ::testing::Not(HasSubstr("is at most")));
}

TEST_F(ModelCardTest, AHoldOutRefusesOptionsOfChains) {
  EXPECT_THAT(shoal("run --hold-out --beta 3").err,
              HasSubstr("--beta does not go with --hold-out"));
  EXPECT_THAT(shoal("run --hold-out --warm-chains 2").err,
              HasSubstr("--warm-chains does not apply"));
}

}  // namespace
}  // namespace shoal::testing
