// The prior at one time, in the chain's coordinates.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "bounds/gaussian_kl.hpp"
#include "bounds/poisson_law.hpp"
#include "shoal/chain/density_grid.hpp"

namespace shoal {

double length_sq(std::span<const double> x);

// Of N(0, variance I).
double log_normal_density(double length_sq, double variance, std::size_t dimension);

// The logarithm of the sum of their exponentials.
double log_sum(std::span<const double> logs);

// A mixture of the laws N(0, variance I), or the uniform law on a box, or unknown.
struct PriorLaw {
  struct Part {
    double weight = 1;
    double variance = 0;  // 0 for the chains that wait at a point start
  };
  std::vector<Part> parts;
  double box = 0;

  static PriorLaw moving(const MovingPrior& prior, const StepLaw& steps);

  [[nodiscard]] bool is_gaussian() const { return parts.size() == 1 && parts[0].variance > 0; }
  // Whether its marginal along the axis has a closed form.
  [[nodiscard]] bool is_known_along(Axis axis) const {
    return !parts.empty() || (box > 0 && !axis.is_direction);
  }
  [[nodiscard]] double variance() const;

  // These two leave a point mass out. The first is not for a box.
  [[nodiscard]] double log_density(std::span<const double> x) const;
  [[nodiscard]] double marginal_density(double value) const;

  // The mass of each of an axis's cells, and of each cell of two axes at right angles.
  [[nodiscard]] std::vector<double> masses(BinRange range) const;
  [[nodiscard]] std::vector<double> masses(BinRange first, BinRange second) const;
};

}  // namespace shoal
