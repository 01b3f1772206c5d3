// The Gaussian law with the chains' mean and covariance, and its KL (docs/methods/estimates.md).
// The mean of |x|^2 is taken directly, and the Wishart law's bias is taken out of the log
// determinant. The standard error is that of the log ratio's mean.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/symmetric.hpp"
#include "shoal/backend/densities.hpp"
#include "stats/estimate.hpp"

namespace shoal {

// Some chains' states at one time.
struct Cloud {
  std::span<const float> values;
  std::size_t dimension = 1;

  [[nodiscard]] std::size_t size() const { return values.size() / dimension; }
  [[nodiscard]] Cloud first(std::size_t most) const {
    return {values.first(std::min(most, size()) * dimension), dimension};
  }
  [[nodiscard]] std::vector<double> point(std::size_t index) const {
    const auto chosen = values.subspan(index * dimension, dimension);
    return {chosen.begin(), chosen.end()};
  }
};

// Without bias. A single chain's second moments are NaN.
struct SampleMoments {
  double chains = 0;
  std::vector<double> mean;
  std::vector<double> variance;
  std::vector<double> covariance;  // if the grid sums products

  SampleMoments(const DensityGrid& grid, const DensityTally& tally, std::size_t time,
                double chain_count);
};

class GaussianFit {
 public:
  static constexpr double kFewestChains = 8;

  // Its covariance is diagonal unless the chains far outnumber the coordinates.
  explicit GaussianFit(const SampleMoments& moments);

  // Whether some direction has no spread that float32 can show.
  [[nodiscard]] bool is_flat() const;
  // The coordinates in which the law is standard normal.
  [[nodiscard]] std::vector<double> whitened(std::span<const double> x) const;
  [[nodiscard]] double log_density(std::span<const double> x) const;
  [[nodiscard]] double log_determinant() const { return log_determinant_; }
  // The mean, over the very chains that were fitted, of ln(this / N(0, prior_variance I)).
  [[nodiscard]] double mean_log_ratio(double prior_variance) const;
  // That without its bias. The standard error comes from `some` of the chains.
  [[nodiscard]] Estimate kl(double prior_variance, const Cloud& some) const;

 private:
  [[nodiscard]] std::vector<double> along_axes(std::vector<double> x) const;
  [[nodiscard]] double log_ratio_variance(double prior_variance, const Cloud& some) const;

  double chains_;
  std::vector<double> mean_;
  Spectrum spectrum_;  // without vectors if it is diagonal
  std::vector<double> inverse_deviations_;
  double log_determinant_ = 0;
};

}  // namespace shoal
