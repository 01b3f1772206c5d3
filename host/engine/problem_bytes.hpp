// A problem as bytes: to name its saved work, and to send it to other ranks.
#pragma once

#include <memory>
#include <string>

#include "shoal/backend/bytes.hpp"
#include "shoal/backend/problem.hpp"

namespace shoal {

template <class Archive>
void serialize(Archive& archive, SparseValue& one) {
  archive(one.index, one.value);
}

// A dense one's bytes name users' saved work, and must not change.
template <class Archive>
void serialize(Archive& archive, Matrix& matrix) {
  archive(matrix.features, matrix.targets, matrix.width);
  if (matrix.features.empty()) archive(matrix.starts, matrix.values, matrix.usual_values);
}

// All but the matrix, which is large and serves many problems.
std::string encode_problem(const Problem& problem);
// `custom` is this program's model, if it has one.
Problem decode_problem(Decoder& decoder, std::shared_ptr<const Matrix> matrix,
                       const CustomModel* custom);

// Remembered while the matrix lives.
std::string digest_of_matrix(const std::shared_ptr<const Matrix>& matrix);

// Of what a user's model computes on a few rows, which stands in for its code.
std::string digest_of_custom_model(const Problem& problem);

// Equal only for problems whose chains are the same.
std::string digest_of_problem(const Problem& problem);

// The migration of checkpoints of format 1, whose keys hashed the layout of that release's structs.

// What that format named the problem's work. Empty if it could not run such a problem.
std::string format_1_digest(const Problem& problem);

}  // namespace shoal
