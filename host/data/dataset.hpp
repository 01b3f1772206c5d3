// A table, split into prior, certified and test rows, and encoded.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "data/arrangement.hpp"
#include "data/encode.hpp"
#include "data/raw_table.hpp"
#include "data/scope.hpp"
#include "data/targets.hpp"
#include "shoal/backend/problem.hpp"

namespace shoal {

// When each draw was made, judged by one of its rows at random.
struct Timeline {
  std::vector<double> times;  // NaN where that is unknown; empty if the file's order says nothing
  std::string name;           // empty if they are only places in the file
};

struct ClassShare {
  std::string label;
  double share = 0;
};

struct Dataset : Encoding, Arrangement {
  std::shared_ptr<const Matrix> matrix;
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
  std::vector<Finding> findings;
  std::string scope{kPlainScope};  // what a claim averages over, and its condition
  Timeline timeline;
  bool test_lacks_groups = false;

  // A row's place among the classes. Of two, the first may have the target -1.
  [[nodiscard]] std::size_t class_of(std::size_t row) const {
    return static_cast<std::size_t>(std::max(matrix->targets[row], 0.0F));
  }

  // Of a range of draws, each of which counts once.
  [[nodiscard]] ClassShare commonest_class(RowRange some) const;

  // All rows of these draws, but of mere copies only one.
  [[nodiscard]] std::vector<std::uint32_t> rows_standing_for(RowRange some) const;

  // Rows to add to these, so that the classes are about equally common.
  [[nodiscard]] std::vector<std::uint32_t> copies_to_balance(
      std::span<const std::uint32_t> rows) const;

  // Over the training rows, bias included.
  [[nodiscard]] double largest_row_norm() const;
};

Matrix rows_of_matrix(const Matrix& all, std::span<const std::uint32_t> rows);

// The table's rows in this order, encoded as `data` says, with these targets.
Matrix scaled_matrix(const RawTable& table, const std::vector<double>& targets,
                     const std::vector<std::uint32_t>& order, const Dataset& data, bool bias,
                     unsigned threads = 0);

Dataset prepare_dataset(const RawTable& table, Targets targets, const Preparation& preparation,
                        std::uint64_t seed, unsigned threads = 0);

}  // namespace shoal
