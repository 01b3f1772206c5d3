// The KL of chains whose every step is affine and Gaussian, by quadrature
// (docs/methods/estimates.md).
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <vector>

#include "bounds/poisson_law.hpp"
#include "estimates/prior_law.hpp"
#include "stats/estimate.hpp"

namespace shoal {

// In each of some directions at right angles, x' = x - shrink x + push + sigma xi, from
// N(0, start_std^2).
struct GaussianChain {
  std::vector<double> shrinks;
  std::vector<double> pushes;
  double sigma = 0;
  double start_std = 0;
};

// Scrambled copies of a Sobol sequence, as a uniform value and then normal ones for each point.
class QuasiRandomPoints {
 public:
  static constexpr std::size_t kCopies = 8;
  static constexpr std::size_t kFewest = 64;

  QuasiRandomPoints(std::size_t dimension, std::uint64_t seed)
      : dimension_(dimension), seed_(seed) {}

  // The points of all copies from count / 2 up to `count`, a power of two, or all of the first
  // kFewest. They are drawn on first use, by any thread.
  const std::vector<float>& up_to(std::size_t count);

 private:
  std::size_t dimension_;
  std::uint64_t seed_;
  std::mutex mutex_;
  std::array<std::vector<float>, 32> batches_;
};

// It refines until the standard error is 2e-5 or about `work` multiply-adds are spent. No value if
// some step's law has no density, or even the coarsest sum would take too long.
Estimate exact_kl(const GaussianChain& chain, const StepLaw& steps, const PriorLaw& prior,
                  double work, QuasiRandomPoints& points);

}  // namespace shoal
