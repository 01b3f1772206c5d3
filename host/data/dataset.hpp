// Shuffles a table, splits it into prior, certified and test rows, and scales it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "data/raw_table.hpp"
#include "data/targets.hpp"
#include "shoal/backend/problem.hpp"

namespace shoal {

struct Preparation {
  double prior_fraction = 0.1;
  double test_fraction = 0.2;
  bool standardize = true;  // features, and a regression target, by the prior rows alone
  double divisor = 1;       // for features that are not standardized
  bool bias = true;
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
  bool has_header = false;
  std::vector<std::string> feature_names;
  std::string target_name;
  std::vector<std::string> classes;
  std::vector<Scaling> feature_scaling;
  Scaling target_scaling;

  // Over the training rows, bias included.
  [[nodiscard]] double largest_row_norm() const;
};

// A uniformly random order of `rows` rows, the same on every platform.
std::vector<std::uint32_t> shuffled_order(std::uint32_t rows, std::uint64_t seed);

Dataset prepare_dataset(const RawTable& table, const Targets& targets,
                        const Preparation& preparation, std::uint64_t seed);

}  // namespace shoal
