// Shuffles a table, splits it into prior, certified and test rows, and encodes it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "data/encode.hpp"
#include "data/raw_table.hpp"
#include "data/targets.hpp"
#include "shoal/backend/problem.hpp"

namespace shoal {

struct Dataset : Encoding {
  std::shared_ptr<const Matrix> matrix;
  Split split;
  std::string source;
  std::vector<std::string> classes;
  Scaling target_scaling;

  // For the user to read. None of it shapes the model.
  std::string format;
  std::string test_source;
  std::string test_format;
  std::vector<Gaps> gaps;
  std::vector<std::size_t> class_rows;
  // Classes that no prior row has. The list of classes is taken as known beforehand.
  std::vector<std::string> classes_without_prior_rows;
  std::vector<std::string> warnings;

  // Over the training rows, bias included.
  [[nodiscard]] double largest_row_norm() const;
};

// A uniformly random order of `rows` rows, the same on every platform.
std::vector<std::uint32_t> shuffled_order(std::uint32_t rows, std::uint64_t seed);

// The table's rows in this order, encoded as `data` says, with these targets.
Matrix scaled_matrix(const RawTable& table, const std::vector<double>& targets,
                     const std::vector<std::uint32_t>& order, const Dataset& data, bool bias);

// The test rows come last in the shuffled order, so the prior fraction does not change them.
Dataset prepare_dataset(const RawTable& table, Targets targets, const Preparation& preparation,
                        std::uint64_t seed);

}  // namespace shoal
