// Estimates of the KL from some of the chains' states (docs/methods/estimates.md). Each first
// estimates the chains' log density at each point.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "estimates/gaussian_fit.hpp"
#include "estimates/prior_law.hpp"

namespace shoal {

class NeighbourDensity {
 public:
  // Measures the method's bias on normal samples of this shape.
  NeighbourDensity(std::size_t points, std::size_t dimension, std::uint64_t seed);

  // Kozachenko and Leonenko's. It is infinite where chains coincide.
  [[nodiscard]] std::vector<double> log_densities(const Cloud& cloud, const GaussianFit& fit) const;
  // The standard error that measuring the bias adds to a KL.
  [[nodiscard]] double bias_error() const { return bias_.standard_error; }

 private:
  Estimate bias_;
};

// The law N(centre, variance I) that a chain's state was drawn from, given its past.
struct LastDraw {
  std::vector<double> centre;
  double variance = 0;
};

// From the mixture of the draws: without each point's own, and with it.
struct DensityBracket {
  std::vector<double> lower;
  std::vector<double> upper;
};
DensityBracket mixture_log_densities(const Cloud& cloud, std::span<const LastDraw> draws);

// `gaussian_error` is that of fit.kl(), where the prior is Gaussian.
Estimate kl_from_log_densities(std::vector<double> log_densities, const Cloud& cloud,
                               const GaussianFit& fit, const PriorLaw& prior,
                               double gaussian_error);

}  // namespace shoal
