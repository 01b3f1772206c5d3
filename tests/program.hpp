// Runs the real program in a scratch folder, as a user would.
#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace shoal::testing {

struct Finished {
  int status = -1;
  std::string out;
  std::string err;
  long peak_kilobytes = 0;
};

// Columns by name, with NaN for an empty cell.
using CurvesFile = std::map<std::string, std::vector<double>>;

class ProgramTest : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] virtual std::string program() const;

  // `arguments` are read by the shell, after `before`.
  [[nodiscard]] pid_t start(const std::string& arguments, const std::string& before = "") const;
  [[nodiscard]] Finished finish(pid_t process) const;
  [[nodiscard]] Finished shoal(const std::string& arguments) const {
    return finish(start(arguments));
  }
  // `shoal run` into the folder "out", which must succeed.
  void run_ok(const std::string& options) const;

  void write(const std::string& name, const std::string& content) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] bool exists(const std::string& name) const;
  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const {
    return folder_ / name;
  }
  [[nodiscard]] CurvesFile curves(const std::string& file = "out/curves.csv") const;
  [[nodiscard]] nlohmann::json result() const;
  [[nodiscard]] std::vector<float> samples(const std::string& shape) const;

 private:
  std::filesystem::path folder_;
};

// The GPU check runs these tests from another folder and on another device, and says so in
// SHOAL_PROGRAM, SHOAL_REFERENCE and SHOAL_DEVICE.
std::string environment(const char* name, const char* fallback);

}  // namespace shoal::testing
