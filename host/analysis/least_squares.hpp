// Least squares, whose training step is affine in the weights and so has exact laws and rates.
#pragma once

#include <string>
#include <vector>

#include "base/symmetric.hpp"
#include "plan/plan.hpp"

namespace shoal {

// In the chain's coordinates, the gradient over all training rows is H x - b.
struct LeastSquares {
  std::vector<double> rows;       // row-major
  std::vector<double> residuals;  // each row's target less the centre's score
  Spectrum hessian;
  std::vector<double> pull;  // b, along each of H's eigenvectors
};

// Why the plan's step is not affine, or too wide to analyse. Empty if it is neither.
std::string why_not_least_squares(const Plan& plan);

LeastSquares least_squares_of(const Problem& problem);

}  // namespace shoal
