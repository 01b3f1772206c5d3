// What a user asks of the split and the inputs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace shoal {

inline constexpr double kDefaultTestFraction = 0.2;

struct Preparation {
  double prior_fraction = 0.1;
  std::optional<double> test_fraction;  // a fifth, or none beside a file of test data
  bool standardize = true;      // features, and a regression target, by the prior rows alone
  bool compress_tails = false;  // of features that are standardized: --scale robust
  double divisor = 1;           // for features that are not standardized
  bool center = false;          // those too, by the prior rows
  bool bias = true;
  std::optional<std::uint64_t> rows;  // a random subset of those that are no test file's
  std::optional<double> label_noise;
  std::optional<std::uint64_t> bins;  // of each number; 0 for none
  std::vector<std::string> filters;
  std::optional<std::uint64_t> components;
  double whiten = 0;
  bool plain_inputs = false;     // as the choice of columns has it
  bool only_prior_rows = false;  // for a search that must not see the others
};

}  // namespace shoal
