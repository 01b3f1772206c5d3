// A diffusive prior: exp(-V) in each coordinate, for a polynomial V, and a step that runs
// dZ = -V'(Z) dt + sqrt(2) dB for a fixed time.
#pragma once

#include <utility>
#include <vector>

#include "flow/grid.hpp"

namespace shoal::flow {

class Potential {
 public:
  // The coefficients of x, x^2 and so on. Throws InputError unless exp(-V) has a finite integral.
  explicit Potential(std::vector<double> coefficients);

  [[nodiscard]] std::size_t degree() const { return coefficients_.size(); }
  [[nodiscard]] double at(double x) const;

  // The interval outside which V is more than `depth` above its least value.
  [[nodiscard]] std::pair<double, double> bulk(double depth) const;
  // The deviation of the normal law that is as sharply curved as exp(-V) is where it has its mass.
  [[nodiscard]] double finest_width() const;
  // Theorem 9's constant for a step of this duration.
  [[nodiscard]] double modified_lsi_constant(double duration) const;

  [[nodiscard]] Field masses(const Axis& axis) const;
  // Where a step from each node of the axis ends.
  [[nodiscard]] std::vector<Strip> steps(const Axis& axis, double duration, const Poll& poll) const;

 private:
  [[nodiscard]] double curvature(double x) const;
  [[nodiscard]] double gap_to_convex(double least_curvature) const;

  std::vector<double> coefficients_;
  std::vector<double> places_;  // close together, over all of exp(-V) that a double can hold
  double least_ = 0;
};

}  // namespace shoal::flow
