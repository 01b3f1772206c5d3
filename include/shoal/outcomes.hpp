// What a sweep, a flow and a prediction give, as plain values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shoal/finding.hpp"

namespace shoal {
inline namespace v1 {

struct NamedArray {
  enum class Type : std::uint8_t { kFloat64, kFloat32, kInt64 };  // in the file

  std::string name;
  std::vector<std::size_t> shape;
  std::vector<double> values;  // in C order
  Type type = Type::kFloat64;
};

struct SweepOutcome {
  struct Run {
    std::filesystem::path folder;
    std::map<std::string, std::string> options;  // those of the grid
    std::optional<double> certificate;           // only one that is below 1 and stands
    bool refuted = false;
    std::uint64_t diverged = 0;
  };

  std::filesystem::path folder;
  std::vector<Run> runs;
  std::optional<std::size_t> best;  // the run with the least certificate
};

struct FlowOutcome {
  std::vector<double> times;
  std::map<std::string, std::vector<double>> curves;  // those of flow.csv, with NaN for none
  std::vector<NamedArray> densities;                  // those of flow.npz
  std::vector<std::string> warnings;
  std::filesystem::path folder;  // empty if the call wrote none
};

// A class is given by its place in Predictions::classes, and a quantity in the target's own units.
struct Prediction {
  double drawn = 0;      // by one model, drawn for this row: what certificate_kept covers
  double combined = 0;   // the class with most votes, or the mean
  double agreement = 0;  // that class's share of the votes, or the standard deviation
};

struct Predictions {
  std::vector<Prediction> rows;
  std::vector<std::string> classes;  // none for a quantity
  std::uint64_t seed = 0;            // that repeats the draws
  std::vector<Finding> findings;     // on these rows
  bool refuted = false;              // whether their labels refute the certificate
  std::string csv;                   // as `out` gets it
  std::string summary;               // for people
  // By row and class, as the kept models' mean. No certificate covers them.
  std::vector<double> probabilities;
};

}  // namespace v1
}  // namespace shoal
