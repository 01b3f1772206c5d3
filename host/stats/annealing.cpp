#include "stats/annealing.hpp"

#include <algorithm>
#include <boost/math/distributions/fisher_f.hpp>
#include <cmath>
#include <numeric>
#include <vector>

namespace shoal {
namespace {

double variance_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) squares += std::pow(value - mean, 2);
  return squares / (count - 1);
}

}  // namespace

Estimate log_evidence(std::span<const double> works) {
  std::vector<double> sorted(works.begin(), works.end());
  std::ranges::sort(sorted);
  const auto count = static_cast<double>(works.size());
  // Measured from the least work that is in it, no sum underflows.
  const auto sum_from = [&](std::size_t first) {
    double sum = 0;
    for (const double work : std::span(sorted).subspan(first))
      sum += std::exp(sorted[first] - work);
    return sum;
  };
  const double all = sum_from(0);
  const double whole = std::log(all / count) - sorted[0];
  if (works.size() < 2) return {whole};
  std::vector<double> without{std::log(sum_from(1)) - sorted[1]};
  for (const double work : std::span(sorted).subspan(1)) {
    without.push_back(std::log(all - std::exp(sorted[0] - work)) - sorted[0]);
  }
  return {whole, (count - 1) * std::sqrt(variance_of(without) / count)};
}

Estimate dissipation(std::span<const double> works) {
  constexpr double kFewestCarriers = 10;
  const double least = std::ranges::min(works);
  double sum = 0;
  double squares = 0;
  for (const double work : works) {
    sum += std::exp(least - work);
    squares += std::exp(2 * (least - work));
  }
  if (sum * sum >= kFewestCarriers * squares) {
    const Estimate work = estimate(works);
    const Estimate evidence = log_evidence(works);
    return {work.mean + evidence.mean, std::hypot(work.standard_error, evidence.standard_error)};
  }
  const double half = variance_of(works) / 2;
  return {half, half * std::sqrt(2 / static_cast<double>(works.size() - 1))};
}

double nested_rhat(std::span<const double> values, std::size_t size) {
  std::vector<double> means;
  double within = 0;
  for (; !values.empty(); values = values.subspan(size)) {
    means.push_back(estimate(values.first(size)).mean);
    within += variance_of(values.first(size));
  }
  return std::sqrt(1 + variance_of(means) * static_cast<double>(means.size()) / within);
}

double nested_rhat_limit(std::size_t groups, std::size_t size) {
  const boost::math::fisher_f ratio(static_cast<double>(groups - 1),
                                    static_cast<double>(groups * (size - 1)));
  constexpr double kHarmlessShare = 0.1;
  return std::sqrt(1 + quantile(ratio, 0.999) / static_cast<double>(size) + kHarmlessShare);
}

}  // namespace shoal
