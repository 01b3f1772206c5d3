#include "flow/training_step.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

#include "flow/noise.hpp"

namespace shoal::flow {
namespace {

using Complex = std::complex<double>;

constexpr double kMostWaves = 1 << 16;
constexpr double kLogOfNeglectedTail = -34;

// Chernoff's bound on how far the step goes beyond its mean, on the side of positive offsets.
double reach_of(const std::vector<double>& offsets, double draws, double sigma) {
  const auto count = static_cast<double>(offsets.size());
  const double largest = std::ranges::max(offsets);
  double variance = sigma * sigma;
  for (const double offset : offsets) variance += offset * offset / (count * draws);
  const auto bound_at = [&](double tilt) {
    double sum = 0;
    for (const double offset : offsets) sum += std::exp(tilt * (offset - largest) / draws);
    return largest + (draws * std::log(sum / count) - kLogOfNeglectedTail) / tilt +
           sigma * sigma * tilt / 2;
  };
  // The best tilt for a normal law. Heavier tails want a smaller one.
  double tilt = std::sqrt(-2 * kLogOfNeglectedTail / variance);
  double best = bound_at(tilt);
  for (;;) {
    const double next = bound_at(tilt /= 2);
    if (!(next < best)) return std::min(best, largest + kNormalBulk * sigma);
    best = next;
  }
}

// A Fourier series along one axis, over a period that holds the whole step. The default is that of
// the second axis of a line.
struct Series {
  double centre = 0;
  double low = 0;
  double high = 0;
  double sigma = 0;
  double frequency = 0;  // of the longest wave
  double waves = 1;      // the constant among them
  double cell_share = 1;

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(waves); }
  [[nodiscard]] double damping(std::size_t wave) const {
    return std::exp(-std::pow(sigma * frequency * static_cast<double>(wave), 2) / 2);
  }
  // The cosine and sine of each wave at this offset from the centre, in turn.
  void phases(double offset, std::vector<double>& pairs) const {
    pairs.resize(2 * size());
    const Complex turn = std::polar(1.0, frequency * offset);
    Complex phase = 1;
    for (std::size_t i = 0; i < pairs.size(); i += 2, phase *= turn) {
      pairs[i] = phase.real();
      pairs[i + 1] = phase.imag();
    }
  }
};
using Plane = std::array<Series, kMostParameters>;

Series series_for(const Grid& grid, std::size_t axis, const std::vector<Point>& ends, double draws,
                  double sigma) {
  Series series{.sigma = resolvable(grid.axes.at(axis), sigma)};
  for (const Point& end : ends) series.centre += end.at(axis) / static_cast<double>(ends.size());
  std::vector<double> offsets(ends.size());
  for (std::size_t i = 0; i < ends.size(); ++i) offsets[i] = ends[i].at(axis) - series.centre;
  series.high = series.centre + reach_of(offsets, draws, series.sigma);
  for (double& offset : offsets) offset = -offset;
  series.low = series.centre - reach_of(offsets, draws, series.sigma);
  series.frequency = 2 * std::numbers::pi / (series.high - series.low);
  series.waves = std::ceil(kNormalBulk / (series.sigma * series.frequency));
  series.cell_share = grid.axes.at(axis).spacing / (series.high - series.low);
  return series;
}

// The sum over the rows of each cosine and sine across, times each one along.
std::vector<double> sum_phase_products(const Plane& plane, const std::vector<Point>& ends,
                                       double draws) {
  constexpr std::size_t kTogether = 4;  // rows, so that the sums are loaded and stored less often
  const std::size_t width = 2 * plane[0].size();
  std::vector<double> sums(width * 2 * plane[1].size());
  std::array<std::vector<double>, kTogether> along;
  std::array<std::vector<double>, kTogether> across;
  for (std::size_t first = 0; first < ends.size(); first += kTogether) {
    for (std::size_t i = 0; i < kTogether; ++i) {
      const Point& end = ends[std::min(first + i, ends.size() - 1)];
      plane[0].phases((end[0] - plane[0].centre) / draws, along.at(i));
      plane[1].phases((end[1] - plane[1].centre) / draws, across.at(i));
      if (first + i >= ends.size()) std::ranges::fill(across.at(i), 0);
    }
    for (std::size_t j = 0; j < across[0].size(); ++j) {
      const std::array by{across[0][j], across[1][j], across[2][j], across[3][j]};
      double* sum = &sums[j * width];
      for (std::size_t i = 0; i < width; ++i) {
        sum[i] += (by[0] * along[0][i] + by[1] * along[1][i]) +
                  (by[2] * along[2][i] + by[3] * along[3][i]);
      }
    }
  }
  return sums;
}

Complex power(Complex base, std::uint32_t exponent) {
  Complex result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) {
    if (exponent % 2 == 1) result *= base;
  }
  return result;
}

// The step's characteristic function, as the factors of the cosine and the sine across, for each
// wave across and then each wave along. A wave stands for its mirror image too.
std::vector<std::array<Complex, 2>> coefficients(const Plane& plane, const std::vector<Point>& ends,
                                                 std::uint32_t draws) {
  const std::vector<double> sums = sum_phase_products(plane, ends, draws);
  const auto rows = static_cast<double>(ends.size());
  const std::size_t width = 2 * plane[0].size();
  const auto weight = [&](std::size_t axis, std::size_t wave) {
    return plane.at(axis).damping(wave) * plane.at(axis).cell_share * (wave == 0 ? 1 : 2);
  };
  std::vector<std::array<Complex, 2>> found;
  for (std::size_t j = 0; j < plane[1].size(); ++j) {
    const double across = weight(1, j) / 2;
    for (std::size_t i = 0; i < plane[0].size(); ++i) {
      const double* sum = &sums[2 * (j * width + i)];
      const Complex even(sum[0] / rows, sum[1] / rows);
      const Complex odd(-sum[width + 1] / rows, sum[width] / rows);
      const Complex with = power(even + odd, draws);
      const Complex against = power(even - odd, draws);
      const double both = across * weight(0, i);
      found.push_back({(with + against) * both, (with - against) * Complex(0, -both)});
    }
  }
  return found;
}

// What is left of a zero after rounding must not pass for a tail.
void drop_rounding(Patch& patch, const Plane& plane, const Grid& grid, double draws) {
  double floor = 1e-15 * std::max(draws, 30.0);
  for (std::size_t axis = 0; axis < grid.dimension; ++axis) {
    floor *= grid.axes.at(axis).spacing / plane.at(axis).sigma / std::sqrt(2 * std::numbers::pi);
  }
  for (double& mass : patch.values) mass = mass > floor ? mass : 0;
}

}  // namespace

std::optional<Patch> batch_law(const Grid& grid, const std::vector<Point>& ends,
                               std::uint32_t draws, double sigma) {
  Plane plane;
  for (std::size_t axis = 0; axis < grid.dimension; ++axis) {
    plane.at(axis) = series_for(grid, axis, ends, draws, sigma);
  }
  if (!(plane[0].waves * plane[1].waves <= kMostWaves)) return std::nullopt;
  const auto along = grid.axes[0].landings(plane[0].low, plane[0].high);
  const auto across = grid.axes[1].landings(plane[1].low, plane[1].high);
  const std::array strips{strip_over(along), strip_over(across)};
  Patch patch{{strips[0].first, strips[1].first},
              {strips[0].values.size(), strips[1].values.size()}};
  patch.values.resize(patch.size[0] * patch.size[1]);
  if (patch.values.empty()) return patch;

  const auto factors = coefficients(plane, ends, draws);
  std::vector<std::vector<double>> across_phases(across.size());
  for (std::size_t j = 0; j < across.size(); ++j) {
    plane[1].phases(across[j].place - plane[1].centre, across_phases[j]);
  }
  std::vector<double> phases;
  std::vector<double> line(2 * plane[1].size());  // the series across, at one place along
  for (const auto& [place, node] : along) {
    plane[0].phases(place - plane[0].centre, phases);
    for (std::size_t j = 0; j < line.size(); ++j) {
      const auto* row = &factors[j / 2 * plane[0].size()];
      double sum = 0;
      for (std::size_t i = 0; i < plane[0].size(); ++i) {
        sum += row[i][j % 2].real() * phases[2 * i] + row[i][j % 2].imag() * phases[2 * i + 1];
      }
      line[j] = sum;
    }
    for (std::size_t j = 0; j < across.size(); ++j) {
      patch.values[(node - patch.first[0]) * patch.size[1] + across[j].node - patch.first[1]] +=
          std::transform_reduce(line.begin(), line.end(), across_phases[j].begin(), 0.0);
    }
  }
  drop_rounding(patch, plane, grid, draws);
  return patch;
}

}  // namespace shoal::flow
