#include "program.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

namespace shoal::testing {
namespace {

std::vector<std::string> cells_of(const std::string& line) {
  std::istringstream stream(line + ",");
  std::vector<std::string> cells;
  for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell);
  return cells;
}

}  // namespace

std::string environment(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

void ProgramTest::SetUp() {
  std::string pattern = std::filesystem::temp_directory_path() / "shoal-test-XXXXXX";
  ASSERT_NE(mkdtemp(pattern.data()), nullptr);
  folder_ = pattern;
}

void ProgramTest::TearDown() { std::filesystem::remove_all(folder_); }

std::string ProgramTest::program() const { return environment("SHOAL_PROGRAM", SHOAL_PROGRAM); }

pid_t ProgramTest::start(const std::string& arguments, const std::string& before) const {
  const std::string command = "cd '" + folder_.string() + "' || exit; " + before + " exec '" +
                              program() + "' " + arguments + " >.stdout 2>.stderr";
  const pid_t process = fork();
  if (process == 0) {
    // A test run in the background, or under nohup, inherits them ignored.
    for (const int signal : {SIGINT, SIGHUP}) std::signal(signal, SIG_DFL);
    execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    _exit(127);
  }
  return process;
}

Finished ProgramTest::finish(pid_t process) const {
  int status = 0;
  rusage usage{};
  wait4(process, &status, 0, &usage);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read(".stdout"),
          read(".stderr"), usage.ru_maxrss};
}

void ProgramTest::run_ok(const std::string& options) const {
  const Finished run = shoal("run --quiet --out out " + options);
  ASSERT_EQ(run.status, 0) << options << "\n" << run.err;
}

void ProgramTest::write(const std::string& name, const std::string& content) const {
  std::filesystem::create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name, std::ios::binary) << content;
}

std::string ProgramTest::read(const std::string& name) const {
  std::ostringstream content;
  content << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
  return content.str();
}

bool ProgramTest::exists(const std::string& name) const {
  return std::filesystem::exists(folder_ / name);
}

CurvesFile ProgramTest::curves(const std::string& file) const {
  std::istringstream text(read(file));
  std::string line;
  std::getline(text, line);
  const auto names = cells_of(line);
  CurvesFile columns;
  while (std::getline(text, line)) {
    const auto cells = cells_of(line);
    EXPECT_EQ(cells.size(), names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
      columns[names[i]].push_back(cells.at(i).empty() ? NAN : std::stod(cells[i]));
      EXPECT_TRUE(cells[i].empty() || std::isfinite(columns[names[i]].back()));
    }
  }
  return columns;
}

nlohmann::json ProgramTest::result() const {
  return nlohmann::json::parse(read("out/result.json"));
}

std::vector<float> ProgramTest::samples(const std::string& shape) const {
  const std::string file = read("out/samples.npy");
  EXPECT_EQ(file.substr(0, 8), std::string("\x93NUMPY\x01\x00", 8));
  const std::size_t data = 10 + static_cast<unsigned char>(file.at(8)) + 256 * file.at(9);
  EXPECT_EQ(data % 64, 0U);
  EXPECT_EQ(file.at(data - 1), '\n');
  EXPECT_EQ(file.find("{'descr': '<f4', 'fortran_order': False, 'shape': " + shape + "}"), 10U);
  std::vector<float> values((file.size() - data) / sizeof(float));
  if (!values.empty()) std::memcpy(values.data(), &file[data], values.size() * sizeof(float));
  return values;
}

}  // namespace shoal::testing
