#include "data/synthetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/special_functions/owens_t.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

#include "shoal/random/normal.hpp"

namespace shoal {
namespace {

constexpr double kNoiseStd = 0.5;

// Appends the row's features, and returns the number behind its target.
double draw_row(const SyntheticSource& source, std::uint64_t row, std::vector<float>& features) {
  const auto normal = [&](std::uint32_t index) {
    return addressed_normal(source.seed, Purpose::kSyntheticData, row, index);
  };
  const double noise = normal(source.features) * kNoiseStd;
  double target = noise;
  for (std::uint32_t i = 0; i < source.features; ++i) {
    features.push_back(normal(i));
    target += features.back() / std::sqrt(source.features);
  }
  return source.law == SyntheticLaw::kRandomLabels ? noise : target;
}

double normal_cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }
double normal_density(double x) { return std::exp(-x * x / 2) / std::sqrt(2 * std::numbers::pi); }

}  // namespace

RawTable SyntheticSource::table(std::uint64_t first_row, std::uint64_t rows) const {
  RawTable table{.source = fmt::format("the synthetic law {}",
                                       kSyntheticNames.at(static_cast<std::size_t>(law))),
                 .columns = Columns::numbered(features)};
  table.columns.target = TableColumn{"y", table.columns.count++};
  table.features.reserve(rows * features);
  for (std::uint64_t row = 0; row < rows; ++row) {
    const double target = draw_row(*this, first_row + row, table.features);
    table.targets.push_back(fmt::format("{}", has_labels() ? std::copysign(1.0, target) : target));
    table.lines.push_back(row + 1);
  }
  return table;
}

// The score and the target's number are jointly normal, so this is the mass of two quadrants.
double SyntheticSource::error_rate(AffineScore score) const {
  const auto& slopes = score.slopes;
  const double spread =
      std::sqrt(std::inner_product(slopes.begin(), slopes.end(), slopes.begin(), 0.0));
  if (spread == 0) return 0.5;
  const double correlation = std::reduce(slopes.begin(), slopes.end()) /
                             (spread * std::sqrt(features * (1 + kNoiseStd * kNoiseStd)));
  return 0.5 - 2 * boost::math::owens_t(score.offset / spread,
                                        correlation / std::sqrt(1 - correlation * correlation));
}

// The residual is normal, so this is a truncated second moment.
double SyntheticSource::capped_loss(AffineScore score, double cap) const {
  double variance = kNoiseStd * kNoiseStd;
  for (const double slope : score.slopes) variance += std::pow(slope - 1 / std::sqrt(features), 2);
  const double spread = std::sqrt(variance);
  const double mean = score.offset;
  const double reach = std::sqrt(2 * cap);
  if (spread > reach) {
    // The closed form would cancel to nothing, and the density is smooth over the cap's range.
    const auto spared = [&](double u) {
      return (1 - u * u) * normal_density((u * reach - mean) / spread);
    };
    return 1 - boost::math::quadrature::gauss<double, 15>::integrate(spared) * reach / spread;
  }
  const double low = (-reach - mean) / spread;
  const double high = (reach - mean) / spread;
  const double inside = normal_cdf(high) - normal_cdf(low);
  const double squares =
      (mean * mean + variance) * inside +
      spread * ((mean - reach) * normal_density(low) - (mean + reach) * normal_density(high));
  return std::clamp(squares / (2 * cap) + 1 - inside, 0.0, 1.0);
}

RawTable gaussian_table(std::uint32_t rows, std::uint32_t features, TargetKind kind,
                        std::uint64_t seed, std::uint32_t classes) {
  const auto law = kind == TargetKind::kSign ? SyntheticLaw::kHalfspace : SyntheticLaw::kLinear;
  RawTable table = SyntheticSource{law, features, seed}.table(0, rows);
  for (std::uint32_t row = 0; row < rows && kind == TargetKind::kClass; ++row) {
    const float* first = &table.features[std::size_t{row} * features];
    const auto largest = std::max_element(first, first + std::min(features, classes)) - first;
    table.targets[row] = std::to_string(row < classes ? row : largest);
  }
  return table;
}

}  // namespace shoal
