#include "bounds/kl_inverse.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace shoal {
namespace {

// For q <= p < 1. Its two terms nearly cancel where p is near q, hence log1p and long double.
long double binary_kl(long double q, long double p) {
  const long double ones = q > 0 ? -q * std::log1p((p - q) / q) : 0;
  return ones + (1 - q) * std::log1p((p - q) / (1 - p));
}

}  // namespace

double kl_inverse(double q, double c) {
  if (std::isnan(q) || std::isnan(c) || q >= 1) return 1;
  q = std::max(q, 0.0);
  if (c <= 0) return q;
  double inside = q;
  double outside = 1;
  while (std::nextafter(inside, 1.0) < outside) {
    const double middle = std::midpoint(inside, outside);
    (binary_kl(q, middle) <= c ? inside : outside) = middle;
  }
  return std::nextafter(outside, 1.0);  // one step more pays for the rounding in binary_kl
}

}  // namespace shoal
