// The derivatives of ln v that Theorem 14 and Proposition 13 assume to be bounded.
#pragma once

#include <optional>

#include "flow/entropy_terms.hpp"
#include "flow/grid.hpp"
#include "stats/estimate.hpp"

namespace shoal::flow {

// Over the nodes where the posterior is large enough for its derivatives to be known.
struct Smoothness {
  double hessian_min = kNoValue;  // eigenvalues
  double hessian_max = kNoValue;
  double slope_at_zero = kNoValue;  // also if 0 is not such a node
  double c1 = kNoValue;             // |grad ln v(x)| <= c1 |x| + c2
  double c2 = kNoValue;
  bool complete = false;  // no time that they should cover is missing

  // Makes these constants cover another time's too.
  void cover(const Smoothness& other);
};

// `edge_height` is the highest that the posterior has been at the edge, as a share of its peak.
// c2 is the least that goes with c1. Unless it is given, c1 is the Hessian's largest norm.
Smoothness smoothness_of(const Grid& grid, const Laws& laws, double edge_height,
                         std::optional<double> c1);

}  // namespace shoal::flow
