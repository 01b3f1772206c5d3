// Neighbours are sought among whitened samples.
#include "estimates/sample_kl.hpp"

#include <array>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <nanoflann.hpp>
#include <numbers>

#include "shoal/random/normal.hpp"

namespace shoal {
namespace {

constexpr std::size_t kNeighbour = 8;  // further ones vary less, and blur more

// What nanoflann asks of its points.
struct Points {
  std::vector<double> values;
  std::size_t dimension = 1;

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return values.size() / dimension; }
  [[nodiscard]] double kdtree_get_pt(std::size_t point, std::size_t i) const {
    return values[point * dimension + i];
  }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

std::vector<double> by_neighbours(const Points& points) {
  using Tree =
      nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Points>, Points>;
  const Tree tree(static_cast<int>(points.dimension), points);
  const std::size_t count = points.kdtree_get_point_count();
  const double half = static_cast<double>(points.dimension) / 2;
  const double log_ball = half * std::log(std::numbers::pi) - boost::math::lgamma(half + 1);
  const double log_share = boost::math::digamma(kNeighbour) - boost::math::digamma(count);
  std::vector<double> logs;
  logs.reserve(count);
  for (std::size_t point = 0; point < count; ++point) {
    std::array<std::uint32_t, kNeighbour + 1> found{};  // the point finds itself too
    std::array<double, kNeighbour + 1> distances_sq{};
    tree.knnSearch(&points.values[point * points.dimension], found.size(), found.data(),
                   distances_sq.data());
    logs.push_back(log_share - log_ball - half * std::log(distances_sq.back()));
  }
  return logs;
}

}  // namespace

NeighbourDensity::NeighbourDensity(std::size_t points, std::size_t dimension, std::uint64_t seed) {
  constexpr std::size_t kPointsInAll = 1 << 14;
  std::vector<double> errors;
  while (errors.size() < std::min(kPointsInAll, 4 * points)) {
    Points normals{.dimension = dimension};
    for (std::uint32_t i = 0; i < points * dimension; ++i) {
      normals.values.push_back(addressed_normal(seed, Purpose::kEstimate, errors.size(), i));
    }
    const std::vector<double> logs = by_neighbours(normals);
    for (std::size_t point = 0; point < points; ++point) {
      const auto x = std::span(normals.values).subspan(point * dimension, dimension);
      errors.push_back(logs[point] - log_normal_density(length_sq(x), 1, dimension));
    }
  }
  bias_ = estimate(errors);
}

std::vector<double> NeighbourDensity::log_densities(const Cloud& cloud,
                                                    const GaussianFit& fit) const {
  Points white{.dimension = cloud.dimension};
  for (std::size_t point = 0; point < cloud.size(); ++point) {
    const std::vector<double> x = fit.whitened(cloud.point(point));
    white.values.insert(white.values.end(), x.begin(), x.end());
  }
  std::vector<double> logs = by_neighbours(white);
  for (double& value : logs) value -= bias_.mean + fit.log_determinant() / 2;
  return logs;
}

DensityBracket mixture_log_densities(const Cloud& cloud, std::span<const LastDraw> draws) {
  const std::size_t count = cloud.size();
  std::vector<double> peaks;
  std::vector<double> falls;
  std::vector<double> centres(cloud.dimension * count);  // by coordinate, for the vectorizer
  for (std::size_t j = 0; j < count; ++j) {
    peaks.push_back(log_normal_density(0, draws[j].variance, cloud.dimension));
    falls.push_back(0.5 / draws[j].variance);
    for (std::size_t i = 0; i < cloud.dimension; ++i) centres[i * count + j] = draws[j].centre[i];
  }
  DensityBracket bracket;
  std::vector<double> logs;
  for (std::size_t point = 0; point < count; ++point) {
    logs = peaks;
    for (std::size_t i = 0; i < cloud.dimension; ++i) {
      const double x = cloud.values[point * cloud.dimension + i];
      for (std::size_t j = 0; j < count; ++j) {
        const double distance = x - centres[i * count + j];
        logs[j] -= falls[j] * distance * distance;
      }
    }
    std::swap(logs[0], logs[point]);
    const double others = log_sum(std::span(logs).subspan(1));
    bracket.lower.push_back(others - std::log(count - 1));
    bracket.upper.push_back(log_sum(std::array{others, logs[0]}) - std::log(count));
  }
  return bracket;
}

// Against a Gaussian prior, all chains know the fit's part of the KL. The few here then estimate
// only what is not Gaussian, which varies far less.
Estimate kl_from_log_densities(std::vector<double> log_densities, const Cloud& cloud,
                               const GaussianFit& fit, const PriorLaw& prior,
                               double gaussian_error) {
  for (std::size_t point = 0; point < cloud.size(); ++point) {
    const std::vector<double> x = cloud.point(point);
    log_densities[point] -= prior.is_gaussian() ? fit.log_density(x) : prior.log_density(x);
  }
  const Estimate rest = estimate(log_densities);
  if (!prior.is_gaussian()) return rest;
  return {rest.mean + fit.mean_log_ratio(prior.variance()),
          std::hypot(rest.standard_error, gaussian_error)};
}

}  // namespace shoal
