// What the tests of `shoal flow` share.
#pragma once

#include <map>
#include <string>

#include "io/npz.hpp"
#include "program.hpp"

namespace shoal::testing {

class FlowTest : public ProgramTest {
 protected:
  static constexpr const char* kAsItStands =
      " --model linear --no-bias --scale none --prior-fraction 0 --test-fraction 0 --eta 0.1 ";

  // One weight, with g = (x - 1) / 2.
  static std::string line() { return std::string("--data line.csv") + kAsItStands; }
  // The reference table, or its first feature.
  static std::string plane() { return std::string("--data linear.csv") + kAsItStands; }
  static std::string rows() { return plane() + "--ignore x2 "; }

  static std::string reference_folder() { return environment("SHOAL_REFERENCE", SHOAL_REFERENCE); }

  void SetUp() override {
    ProgramTest::SetUp();
    write("line.csv", "0.7071067811865476,0.7071067811865476\n");
    write("linear.csv", read(reference_folder() + "/linear.csv"));
  }

  [[nodiscard]] Finished try_flow(const std::string& options) const {
    return shoal("flow --quiet --out out " + options);
  }

  // The columns of the last flow. They have the form of curves.csv.
  [[nodiscard]] CurvesFile flow_curves() const { return curves("out/flow.csv"); }

  // A flow that must succeed without a warning of its own.
  [[nodiscard]] CurvesFile flow(const std::string& options) const {
    const Finished done = try_flow(options);
    EXPECT_EQ(done.status, 0) << options;
    const bool of_the_table = done.err.find("repeat an earlier row") != std::string::npos;
    EXPECT_EQ(std::ranges::count(done.err, '\n'), of_the_table ? 1 : 0) << options << done.err;
    return flow_curves();
  }

  [[nodiscard]] nlohmann::json flow_json() const {
    return nlohmann::json::parse(read("out/flow.json"));
  }

  [[nodiscard]] std::map<std::string, NamedArray> densities() const {
    std::map<std::string, NamedArray> by_name;
    for (const NamedArray& array : from_npz(read("out/flow.npz"), "flow.npz")) {
      by_name[array.name] = array;
    }
    return by_name;
  }
};

}  // namespace shoal::testing
