// Shuffles a table, splits it into prior, certified and test rows, and scales it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/raw_table.hpp"
#include "data/targets.hpp"
#include "shoal/backend/problem.hpp"

namespace shoal {

inline constexpr double kDefaultTestFraction = 0.2;

struct Preparation {
  double prior_fraction = 0.1;
  std::optional<double> test_fraction;  // a fifth, or none beside a file of test data
  bool standardize = true;  // features, and a regression target, by the prior rows alone
  double divisor = 1;       // for features that are not standardized
  bool center = false;      // those too, by the prior rows
  bool bias = true;
  std::optional<std::uint64_t> rows;  // a random subset of those that are no test file's
  std::optional<double> label_noise;
};

// A value v enters the model as (v - offset) / divisor.
struct Scaling {
  double offset = 0;
  double divisor = 1;
};

struct Dataset {
  std::shared_ptr<const Matrix> matrix;
  Split split;
  std::string source;
  Columns columns;
  std::vector<std::string> classes;
  std::vector<Scaling> feature_scaling;
  Scaling target_scaling;

  // Over the training rows, bias included.
  [[nodiscard]] double largest_row_norm() const;
};

// A uniformly random order of `rows` rows, the same on every platform.
std::vector<std::uint32_t> shuffled_order(std::uint32_t rows, std::uint64_t seed);

// The table's rows in this order, scaled as `data` says, with these targets.
Matrix scaled_matrix(const RawTable& table, const std::vector<double>& targets,
                     const std::vector<std::uint32_t>& order, const Dataset& data, bool bias);

Dataset prepare_dataset(const RawTable& table, Targets targets, const Preparation& preparation,
                        std::uint64_t seed);

}  // namespace shoal
