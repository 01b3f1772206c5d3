#include "analysis/least_squares.hpp"

#include <fmt/core.h>

#include <numeric>

namespace shoal {

std::string why_not_least_squares(const Plan& plan) {
  constexpr double kMostWork = 2e10;  // some seconds
  const Settings& settings = plan.settings;
  if (!plan.model().least_squares || !plan.model().convex) return "the model is not least squares";
  if (!plan.step().is_plain() || settings.clip || settings.loss_bound || settings.step.box) {
    return "the step is not affine in the weights";
  }
  const double width = plan.problem.dimension;
  const double work = width * width * (plan.problem.split.training_rows().count + 10 * width);
  return work > kMostWork ? "the table is too large for the exact analysis" : "";
}

LeastSquares least_squares_of(const Problem& problem) {
  const Matrix& matrix = *problem.matrix;
  const std::size_t count = problem.split.training_rows().count;
  const std::vector<float>& centre_scores = problem.reparameterization->centre_scores;
  LeastSquares model;
  std::vector<double> pull(matrix.width);
  for (std::size_t row = 0; row < count; ++row) {
    const double residual =
        matrix.targets[row] - (centre_scores.empty() ? 0.0 : centre_scores[row]);
    model.rows.resize(model.rows.size() + matrix.width);
    model.residuals.push_back(residual);
    matrix.for_each_value(row, [&](std::size_t i, float value) {
      model.rows[row * matrix.width + i] = value;
      pull[i] += residual * value / static_cast<double>(count);
    });
  }
  std::vector<double> hessian = gram_matrix(model.rows, matrix.width);
  for (double& entry : hessian) entry /= static_cast<double>(count);
  model.hessian = spectrum_of(hessian, matrix.width);
  for (std::size_t i = 0; i < matrix.width; ++i) {
    model.pull.push_back(
        std::inner_product(pull.begin(), pull.end(), model.hessian.vector(i).begin(), 0.0));
  }
  return model;
}

}  // namespace shoal
