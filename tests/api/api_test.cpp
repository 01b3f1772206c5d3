// shoal/shoal.hpp, against the command.
#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <map>
#include <shoal/shoal.hpp>
#include <sstream>
#include <thread>
#include <utility>

namespace {

namespace fs = std::filesystem;
using shoal::CurveKind;
using shoal::Options;
using shoal::Outcome;
using shoal::Stage;
using ::testing::HasSubstr;
using ::testing::NanSensitiveDoubleEq;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

Options small_run() { return Options().set("chains", 500).set("device", "cpu"); }
Options small_search() { return Options().set("budget", 0.5).set("device", "cpu"); }

std::string text_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  EXPECT_FALSE(text.str().empty()) << file;
  return text.str();
}

std::string untimed(const fs::path& result_json) {
  std::istringstream lines(text_of(result_json));
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("  \"seconds\"")) text += line + '\n';
  }
  return text;
}

std::map<std::string, std::vector<double>> columns_of(const fs::path& csv) {
  std::istringstream lines(text_of(csv));
  std::vector<std::string> names;
  std::map<std::string, std::vector<double>> columns;
  bool is_header = true;
  for (std::string line; std::getline(lines, line); is_header = false) {
    std::istringstream cells(line + ',');
    std::size_t place = 0;
    for (std::string cell; std::getline(cells, cell, ','); ++place) {
      if (is_header) {
        names.push_back(cell);
      } else {
        columns[names.at(place)].push_back(cell.empty() ? NAN : std::strtod(cell.c_str(), nullptr));
      }
    }
  }
  return columns;
}

auto refused_with(const char* words) { return ThrowsMessage<shoal::InputError>(HasSubstr(words)); }

auto running(const Options& options) {
  return [options] { return shoal::run(options).best(); };
}

class Api : public ::testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(scratch_);
    fs::current_path(scratch_);
  }
  void TearDown() override {
    fs::current_path(home_);
    fs::remove_all(scratch_);
  }

  // Into the folder "command".
  static void run_program(const std::string& arguments) {
    const std::string line = "'" SHOAL_PROGRAM "' " + arguments + " --out command >log 2>&1";
    ASSERT_EQ(std::system(line.c_str()), 0) << text_of("log");
  }

  static void expect_the_commands_files(const Outcome& outcome) {
    outcome.save("library");
    for (const std::string name : {"/curves.csv", "/samples.npy", "/densities.npz"}) {
      EXPECT_TRUE(text_of("library" + name) == text_of("command" + name)) << name;
    }
    EXPECT_EQ(untimed("library/result.json"), untimed("command/result.json"));
    EXPECT_TRUE(fs::exists("library/report.html"));
  }

 private:
  fs::path home_ = fs::current_path();
  fs::path scratch_ = fs::temp_directory_path() / ("shoal-api-" + std::to_string(getpid()));
};

TEST_F(Api, RunSavesTheCommandsBytes) {
  run_program("run '" SHOAL_EXAMPLES
              "/wdbc.toml' --device cpu --chains 500 --sigma 0.03333333333333333 --no-bias "
              "--times 0,10,40 --prior-std 0.2");
  Options options = small_run().set_file(SHOAL_EXAMPLES "/wdbc.toml");
  options.set("sigma", 1.0 / 30).set("no-bias", true).set("times", "0,10,40");
  expect_the_commands_files(shoal::run(options.set("prior-std", 9).set("prior_std", 0.2)));
}

TEST_F(Api, CertifySavesTheCommandsBytes) {
  run_program("certify --device cpu --budget 0.5 --no-warm-start --threads 2");
  std::vector<Stage> stages;
  const auto note_stage = [&](Stage stage, double /*share*/) {
    if (stages.empty() || stages.back() != stage) stages.push_back(stage);
    return true;
  };
  expect_the_commands_files(
      shoal::certify(small_search().set("no-warm-start", true).set("threads", 2), note_stage));
  EXPECT_EQ(text_of("library/run.toml"), text_of("command/run.toml"));
  EXPECT_EQ(stages, (std::vector{Stage::kSearch, Stage::kRun}));
}

TEST_F(Api, TheOutcomeHoldsWhatTheFilesHold) {
  const Outcome outcome = shoal::run(small_run().set("keep", 3));
  outcome.save("out");
  auto columns = columns_of("out/curves.csv");
  EXPECT_EQ(outcome.times(), columns["t"]);
  EXPECT_EQ(outcome.certificate(), std::ranges::min(columns["certificate"]));
  EXPECT_EQ(outcome.certificate(), columns["certificate"].at(outcome.best()));
  const std::vector<double> none(outcome.times().size(), NAN);
  for (const std::string& name : outcome.curves()) {
    const auto errors = columns.contains(name + "_se") ? columns[name + "_se"] : none;
    EXPECT_THAT(outcome.values(name), Pointwise(NanSensitiveDoubleEq(), columns[name])) << name;
    EXPECT_THAT(outcome.standard_errors(name), Pointwise(NanSensitiveDoubleEq(), errors)) << name;
    columns.erase(name);
    columns.erase(name + "_se");
  }
  EXPECT_THAT(columns, ::testing::ElementsAre(::testing::Key("t")));

  EXPECT_EQ(outcome.densities().at(1).values, outcome.times());
  EXPECT_EQ(outcome.parameters(), 31);
  const std::vector<float> last = outcome.samples(outcome.times().size() - 1);
  ASSERT_EQ(last.size(), 3 * 31);
  EXPECT_TRUE(text_of("out/samples.npy")
                  .ends_with({reinterpret_cast<const char*>(last.data()), 4 * last.size()}));
  EXPECT_THAT([&] { return outcome.samples(21); }, refused_with("past the run's 21 times"));
  EXPECT_THAT([&] { return outcome.values("risk"); }, refused_with("no curve is named"));
}

TEST_F(Api, CurvesHaveTheirKinds) {
  const Outcome noisy = shoal::run(small_run());
  EXPECT_EQ(noisy.kind("certificate"), CurveKind::kCertified);
  EXPECT_EQ(noisy.kind("train_risk"), CurveKind::kMeasured);
  EXPECT_EQ(noisy.kind("kl_sharp"), CurveKind::kEstimated);
  EXPECT_EQ(noisy.kind("kl_gaussian"), CurveKind::kEstimated);

  const Outcome plain = shoal::run(small_run().set("algorithm", "sgd").set("sgd-constants", "1,1"));
  EXPECT_EQ(plain.certificate(), std::nullopt);
  EXPECT_EQ(plain.kind("certificate"), CurveKind::kNotGiven);
  EXPECT_NE(plain.note("certificate"), "");
  EXPECT_EQ(plain.kind("kl_sgd"), CurveKind::kConditional);
  EXPECT_NE(plain.note("kl_sgd"), "");
}

TEST_F(Api, ATableInMemoryIsAsGoodAsItsFile) {
  std::vector<double> cells;
  std::ofstream file("t.csv");
  file << std::setprecision(17);
  for (int row = 0; row < 300; ++row) {
    const double x = std::sin(row);
    const double y = row == 7 ? NAN : std::cos(3.0 * row);
    const double label = x > 0.2 ? 1 : 0;
    cells.insert(cells.end(), {x, label, y});
    file << x << ',' << label << ',' << y << '\n';
  }
  file.close();
  run_program("run --data t.csv --target 2 --chains 500 --device cpu");
  Options options = small_run().set("target", 2).set_table(cells, 3);
  cells.assign(cells.size(), 0);
  shoal::run(options).save("library");
  EXPECT_EQ(text_of("library/curves.csv"), text_of("command/curves.csv"));
  EXPECT_THAT(text_of("library/result.json"), HasSubstr("shoal run --data=- "));

  EXPECT_THAT([&] { options.set_table(cells, 7); }, refused_with("900 cells in rows of 7"));
  EXPECT_THAT([&] { options.set_table(cells, 0); }, refused_with("whole rows"));
  EXPECT_THAT(running(Options(options).set("data", "t.csv")), refused_with("conflict"));
  EXPECT_THAT(running(options.set("test-data", "t.csv")), refused_with("a table in memory"));
}

// Each row's label follows from its dose and its ward. Patients have three rows.
shoal::DataTable visits(std::ostream& csv) {
  shoal::DataColumn::Words patients;
  shoal::DataColumn::Numbers doses;
  shoal::DataColumn::Words wards;
  shoal::DataColumn::Words labels;
  csv << "patient_id,dose,ward,state\n";
  for (int row = 0; row < 600; ++row) {
    csv << patients.emplace_back("P" + std::to_string(row / 3)) << ','
        << doses.emplace_back(row == 7 ? std::nan("") : row * 37 % 601 / 8.0) << ','
        << wards.emplace_back(row % 9 == 0 ? "NA" : (row % 5 < 2 ? "north" : "south")) << ',';
    csv << labels.emplace_back(doses.back() > (row % 5 < 2 ? 25 : 50) ? "ill" : "well") << '\n';
  }
  csv.flush();
  return {{"patient_id", patients}, {"dose", doses}, {"ward", wards}, {"state", labels}};
}

TEST_F(Api, NamedColumnsTrainAndPredictAsTheirFileDoes) {
  std::ofstream file("t.csv");
  shoal::DataTable table = visits(file);
  run_program("run --data t.csv --target state --chains 500 --device cpu");
  const Outcome outcome =
      shoal::run(small_run().set_table(table).set("target", "state").set("out", "library"));
  EXPECT_EQ(text_of("library/curves.csv"), text_of("command/curves.csv"));
  EXPECT_THAT(text_of("library/result.json"), HasSubstr("\"independent_draws\": 140"));

  std::swap(table[1], table[2]);
  const auto from_memory = shoal::predict("library", Options().set_table(table).set("seed", 1));
  const auto from_file = shoal::predict("command", Options().set("data", "t.csv").set("seed", 1));
  EXPECT_EQ(from_memory.csv, from_file.csv);
  ASSERT_EQ(from_memory.rows.size(), 600);
  // Their doses are 74 and 3.5.
  EXPECT_EQ(from_memory.classes.at(static_cast<std::size_t>(from_memory.rows[16].combined)), "ill");
  EXPECT_EQ(from_memory.classes.at(static_cast<std::size_t>(from_memory.rows[17].combined)),
            "well");

  std::get<shoal::DataColumn::Words>(table[1].cells).pop_back();
  EXPECT_THAT(running(small_run().set_table(table)), refused_with("column 2 has 599 cells"));
  EXPECT_THAT(running(small_run().set_table({})), refused_with("0 rows of 0 columns"));
}

TEST_F(Api, WordsThatLookLikeNumbersStayCategories) {
  shoal::DataColumn::Words codes;
  shoal::DataColumn::Numbers labels;
  for (int row = 0; row < 300; ++row) {
    codes.emplace_back(row % 3 == 0 ? "0117" : (row % 3 == 1 ? "117" : "5"));
    labels.push_back(row % 3 == 0 ? 1 : 0);
  }
  const Options options =
      small_run().set_table({{"code", codes}, {"y", labels}}).set("group", "none");
  EXPECT_EQ(shoal::run(options).parameters(), 4);  // three categories and the bias
}

TEST_F(Api, IdsAreFoundAmongWordsThatLookLikeNumbersAndASweepMayIgnoreThem) {
  std::ofstream file("t.csv");
  shoal::DataTable table = visits(file);
  table[0].name = "ref";
  auto& ids = std::get<shoal::DataColumn::Words>(table[0].cells);
  for (std::size_t row = 0; row < ids.size(); ++row)
    ids[row] = "7f" + std::to_string(1000 + row * 2 / 3);
  ids[5] = "4021";
  shoal::run(small_run().set_table(table)).save("out");
  EXPECT_THAT(text_of("out/result.json"), HasSubstr("\"by\": {"));
  std::ofstream("s.toml") << "[grid]\nignore = [['ward'], ['dose']]\n";
  EXPECT_EQ(shoal::sweep(small_run().set_table(table).set_file("s.toml")).runs.size(), 2);
}

TEST_F(Api, ACancelledRunResumesFromAnotherFolderWithoutChangingIt) {
  std::ofstream file("t.csv");
  visits(file);
  const Options options = small_run().set("data", "t.csv").set("chains", 20000);
  EXPECT_THROW(static_cast<void>(shoal::run(Options(options).set("out", "out"),
                                            [](Stage, double share) { return share == 0; })),
               shoal::Interrupted);
  const Outcome whole = shoal::run(options);
  fs::create_directory("elsewhere");
  fs::current_path("elsewhere");
  const shoal::Resumed resumed = shoal::resume("../out", {});
  EXPECT_EQ(fs::current_path().filename(), "elsewhere");
  EXPECT_EQ(std::get<Outcome>(resumed).values("certificate"), whole.values("certificate"));
  EXPECT_EQ(shoal::resume("../out", {}).index(), 0);
}

TEST_F(Api, SweepsAndReportsAsTheCommandsDo) {
  std::ofstream("s.toml") << "[grid]\nbeta = [0.5, 20]\n";
  run_program("sweep s.toml --prior-std 1 --chains 500 --device cpu");
  std::string said;
  Options options = small_run().set_file("s.toml").set("out", "library");
  options.set_on_message([&](shoal::Topic, const std::string& text) { said += text; });
  const shoal::SweepOutcome swept = shoal::sweep(options.set("prior-std", 1));
  ASSERT_EQ(swept.runs.size(), 2);
  EXPECT_EQ(swept.best, 1);
  EXPECT_EQ(swept.runs[1].options.at("beta"), "20");
  EXPECT_EQ(swept.runs[1].certificate,
            std::ranges::min(columns_of("library/run-002/curves.csv")["certificate"]));
  EXPECT_EQ(text_of("library/sweep.csv"), text_of("command/sweep.csv"));
  EXPECT_THAT(said, HasSubstr("The least certificate is that of run-002"));
  EXPECT_THAT(text_of(shoal::report({swept.runs[0].folder, swept.runs[1].folder}, {})),
              HasSubstr("library/run-002"));
}

TEST_F(Api, AFlowGivesTheCommandsCurvesAndWritesNothing) {
  run_program("flow --synthetic linear --features 1 --no-bias --batch full --time 2");
  Options options = Options().set("synthetic", "linear").set("features", 1).set("no-bias", true);
  const shoal::FlowOutcome flow = shoal::solve_flow(options.set("batch", "full").set("time", 2));
  EXPECT_EQ(flow.curves.at("kl"), columns_of("command/flow.csv")["kl"]);
  EXPECT_EQ(flow.densities.front().values, flow.times);
  EXPECT_FALSE(fs::exists("shoal-runs"));
}

TEST_F(Api, DivergenceAndWarningsAreInTheOutcomeAndNothingIsPrinted) {
  ::testing::internal::CaptureStdout();
  ::testing::internal::CaptureStderr();
  std::vector<double> same_rows;
  for (int row = 0; row < 200; ++row)
    same_rows.insert(same_rows.end(), {1.0 * row, 1.0 + row % 2, 0.5});
  Options options = small_run().set_table(same_rows, 3).set("model", "linear").set("scale", "none");
  const Outcome outcome = shoal::run(options.set("eta", 2.5).set("lambda", 0.001).set("time", 400));
  shoal::certify(small_search()).save("out");
  EXPECT_EQ(::testing::internal::GetCapturedStderr() + ::testing::internal::GetCapturedStdout(),
            "");
  EXPECT_EQ(outcome.diverged(), 500);
  EXPECT_EQ(outcome.values("certificate").back(), 1);
  EXPECT_EQ(outcome.findings().front().kind, "diverged");
  EXPECT_THAT(outcome.warnings(), ::testing::ElementsAre(::testing::HasSubstr("leave out")));
}

TEST_F(Api, ARefutedOutcomeHasFindingsAndNoCertificate) {
  std::vector<double> cells;
  for (int row = 0; row < 1000; ++row) {
    const double x = row * 37 % 1001 - 500.5;
    cells.insert(cells.end(), {x, (x > 0) == (row < 800) ? 1.0 : 0.0});
  }
  Options options = small_run().set_table(cells, 2);
  const Outcome shuffled = shoal::run(options);
  EXPECT_FALSE(shuffled.refuted());
  EXPECT_TRUE(shuffled.certificate());
  EXPECT_EQ(shuffled.findings().front().kind, "drift");
  const Outcome ordered = shoal::run(options.set("order-by", "row"));
  EXPECT_TRUE(ordered.refuted());
  EXPECT_FALSE(ordered.certificate());
  EXPECT_EQ(ordered.findings().front().kind, "refuted");
}

TEST_F(Api, LeavesTheSignalsAlone) {
  const auto handlers = [] {
    std::vector<void (*)(int)> all;
    for (const int number : {SIGINT, SIGTERM, SIGPIPE, SIGXFSZ}) {
      struct sigaction action{};
      sigaction(number, nullptr, &action);
      all.push_back(action.sa_handler);
    }
    return all;
  };
  const auto before = handlers();
  shoal::run(small_run(), [&](Stage, double) { return handlers() == before; }).save("out");
  EXPECT_EQ(handlers(), before);
}

TEST_F(Api, ProgressRisesFromZeroToOne) {
  std::vector<double> shares;
  static_cast<void>(shoal::run(small_run(), [&](Stage stage, double share) {
    shares.push_back(share);
    return stage == Stage::kRun;
  }));
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.at(0), 0);
  EXPECT_EQ(shares.back(), 1);
}

TEST_F(Api, TheCallbackCancelsOrThrowsAndIsThenLeftInPeace) {
  int calls = 0;
  const auto cancel = [&](Stage, double) { return ++calls < 3; };
  const auto fail = [&](Stage, double) { return ++calls < 3 ? true : throw std::domain_error(""); };
  const Options endless_run = small_run().set("chains", 1e12);
  const Options endless_search = small_search().set("budget", 1000);
  EXPECT_THROW(static_cast<void>(shoal::run(endless_run, cancel)), shoal::Interrupted);
  EXPECT_EQ(std::exchange(calls, 0), 3);
  EXPECT_THROW(static_cast<void>(shoal::certify(endless_search, cancel)), shoal::Interrupted);
  EXPECT_EQ(std::exchange(calls, 0), 3);
  EXPECT_THROW(static_cast<void>(shoal::certify(endless_search, fail)), std::domain_error);
  EXPECT_EQ(calls, 3);
}

TEST_F(Api, CallsOnSeveralThreadsDoNotMeet) {
  const Options options = small_run();
  const auto alone = shoal::run(options).values("train_loss");
  std::vector<std::jthread> threads(3);
  for (auto& thread : threads) {
    thread = std::jthread([&] { EXPECT_EQ(shoal::run(options).values("train_loss"), alone); });
  }
}

TEST_F(Api, RefusesWhatDoesNotApply) {
  std::ofstream("c.toml") << "\nbudget = 1\n";
  EXPECT_THAT(running(small_run().set_file("c.toml")), refused_with("c.toml, line 2"));
  EXPECT_THAT(running(small_run().set("chanis", 5)), refused_with("The nearest is chains"));
  EXPECT_THAT(running(small_run().set("--eta", 1)), refused_with("without the dashes"));
  EXPECT_THAT(running(small_run().set("budget", 1)), refused_with("shoal::run does not take"));
  EXPECT_THAT(running(small_run().set("eta", NAN)), refused_with("--eta is"));
  EXPECT_THAT(running(small_run().set("data", "absent.csv")), refused_with("absent.csv"));
  EXPECT_THAT([] { return shoal::certify(small_search().set("eta", 0.1)).best(); },
              refused_with("shoal::certify does not take"));
}

TEST_F(Api, SaveReplacesOnlyWhatShoalWroteAndNoInput) {
  const Outcome outcome = shoal::run(small_run().set("points", 40));
  const auto saving = [](const Outcome& saved, const char* folder) {
    return [&saved, folder] { saved.save(folder); };
  };
  std::ofstream("samples.npy") << "mine";
  EXPECT_THAT(saving(outcome, "."), refused_with("samples.npy, which is not shoal's"));
  EXPECT_EQ(text_of("samples.npy"), "mine");

  shoal::certify(small_search()).save("out");
  outcome.save("out");
  EXPECT_FALSE(fs::exists("out/run.toml"));

  const std::string curves = text_of("out/curves.csv");
  const Outcome of_curves =
      shoal::run(small_run().set("data", "out/curves.csv").set("target", "weight_sq"));
  fs::current_path("out");
  EXPECT_THAT(saving(of_curves, "."), refused_with("which is an input"));
  EXPECT_EQ(text_of("curves.csv"), curves);

  std::ofstream("empty.toml").close();
  EXPECT_THAT([] { return shoal::run(small_run().set_file("empty.toml")).best(); },
              refused_with("sets no option"));
}

TEST_F(Api, AFailedSaveLosesNothing) {
  const Outcome outcome = shoal::run(small_run());
  std::ofstream("file") << "x";
  fs::create_directories("taken/curves.csv/folder");
  EXPECT_THAT([&] { outcome.save("file"); }, refused_with("is a file"));
  EXPECT_THAT([&] { outcome.save(""); }, refused_with("has no name"));
  EXPECT_THAT([&] { outcome.save("taken"); }, refused_with("would overwrite taken/curves.csv"));
  EXPECT_THROW(outcome.save("/proc/shoal"), shoal::SystemError);
  outcome.save("out");
  EXPECT_EQ(columns_of("out/curves.csv")["t"], outcome.times());
}

}  // namespace
