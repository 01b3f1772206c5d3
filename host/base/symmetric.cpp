#include "base/symmetric.hpp"

#define EIGEN_DONT_PARALLELIZE  // the threads would decide the order of sums
#include <Eigen/Eigenvalues>

namespace shoal {
namespace {

// Eigen is column-major, so it sees the transpose.
Eigen::Map<const Eigen::MatrixXd> transposed(std::span<const double> rows, std::size_t width) {
  return {rows.data(), static_cast<Eigen::Index>(width),
          static_cast<Eigen::Index>(rows.size() / width)};
}

std::vector<double> values_of(const Eigen::MatrixXd& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

}  // namespace

Spectrum spectrum_of(std::span<const double> matrix, std::size_t size) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd(transposed(matrix, size)));
  return {values_of(solver.eigenvalues().reverse()),
          values_of(solver.eigenvectors().rowwise().reverse())};
}

std::vector<double> gram_matrix(std::span<const double> rows, std::size_t width) {
  const auto columns = transposed(rows, width);
  return values_of(columns * columns.transpose());
}

std::vector<double> row_products(std::span<const double> rows, std::size_t width) {
  const auto columns = transposed(rows, width);
  return values_of(columns.transpose() * columns);
}

}  // namespace shoal
