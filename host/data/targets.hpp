// Turns the target column's text into what a model trains on.
#pragma once

#include <string>
#include <vector>

#include "data/raw_table.hpp"

namespace shoal {

struct Targets {
  std::vector<double> values;
  // For a classifier, the names of -1 and +1. Empty for regression.
  std::vector<std::string> classes;
};

// Sorted, numbers by value and before words. "1", "+1" and "1.0" are one label.
std::vector<std::string> distinct_labels(const RawTable& table);

Targets numeric_targets(const RawTable& table);

// The `positive` labels against the rest or, with none given, the later of exactly two labels.
Targets binary_targets(const RawTable& table, const std::vector<std::string>& positive);

}  // namespace shoal
