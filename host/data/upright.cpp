#include "data/upright.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace shoal {
namespace {

using Grey = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Linear interpolation along one axis, and a wider mean where the image shrinks.
Grey resampling(Eigen::Index length) {
  const float step = static_cast<float>(length) / kFrameSide;
  const Grey weights = Grey::NullaryExpr(kFrameSide, length, [&](Eigen::Index to, Eigen::Index at) {
    const float distance = (static_cast<float>(to) + 0.5F) * step - (static_cast<float>(at) + 0.5F);
    return std::max(0.0F, 1 - std::abs(distance) / std::max(step, 1.0F));
  });
  return weights.array().colwise() / weights.array().rowwise().sum();
}

// The median of the pixels along the edges.
float paper_of(const Frame& frame) {
  std::array<float, std::size_t{4} * kFrameSide> edge{};
  for (std::size_t i = 0; i < kFrameSide; ++i) {
    edge[4 * i] = frame[i];
    edge[4 * i + 1] = frame[frame.size() - 1 - i];
    edge[4 * i + 2] = frame[i * kFrameSide];
    edge[4 * i + 3] = frame[(i + 1) * kFrameSide - 1];
  }
  std::ranges::nth_element(edge, edge.begin() + edge.size() / 2);
  return edge[edge.size() / 2];
}

double between_pixels(const Frame& frame, double y, double x) {
  const auto top = static_cast<int>(std::floor(y));
  const auto left = static_cast<int>(std::floor(x));
  const auto at = [&](int row, int column) -> double {
    const bool inside = std::min(row, column) >= 0 && std::max(row, column) < kFrameSide;
    return inside ? frame[row * kFrameSide + column] : 0;
  };
  const auto along = [&](int row) {
    return at(row, left) + (x - left) * (at(row, left + 1) - at(row, left));
  };
  return along(top) + (y - top) * (along(top + 1) - along(top));
}

}  // namespace

Frame framed(std::span<const float> image, std::size_t height) {
  const Eigen::Map<const Grey> given(image.data(), static_cast<Eigen::Index>(height),
                                     static_cast<Eigen::Index>(image.size() / height));
  Frame frame;
  Eigen::Map<Grey> made(frame.data(), kFrameSide, kFrameSide);
  if (given.rows() == kFrameSide && given.cols() == kFrameSide) {
    made = given;
  } else {
    made = resampling(given.rows()) * given * resampling(given.cols()).transpose();
  }
  return frame;
}

Frame set_upright(const Frame& frame) {
  // The ink's deviations in a handwritten digit. The width goes only half way there, since a 1 is
  // known by being narrow.
  constexpr double kTall = 6;
  constexpr double kWide = 4;
  constexpr double kOfOnePixel = 1.0 / 12;  // a variance, which keeps a line or a dot finite
  const float paper = paper_of(frame);
  Frame ink;
  Eigen::Matrix3d sums = Eigen::Matrix3d::Zero();
  for (int y = 0; y < kFrameSide; ++y) {
    for (int x = 0; x < kFrameSide; ++x) {
      const float own = ink[y * kFrameSide + x] = std::abs(frame[y * kFrameSide + x] - paper);
      const Eigen::Vector3d place(y, x, 1);
      if (own > 0) sums += own * place * place.transpose();
    }
  }
  if (sums(2, 2) == 0) return ink;
  const Eigen::Vector2d centre = sums.col(2).head<2>() / sums(2, 2);
  const Eigen::Matrix2d spread = sums.topLeftCorner<2, 2>() / sums(2, 2) -
                                 centre * centre.transpose() +
                                 kOfOnePixel * Eigen::Matrix2d::Identity();
  const double slant = spread(0, 1) / spread(0, 0);
  const double y_step = std::sqrt(spread(0, 0)) / kTall;
  const double x_step = std::sqrt(std::sqrt(spread(1, 1) - slant * spread(0, 1)) / kWide);
  constexpr double kMiddle = (kFrameSide - 1) / 2.0;
  Frame made;
  for (int y = 0; y < kFrameSide; ++y) {
    const double down = (y - kMiddle) * y_step;
    for (int x = 0; x < kFrameSide; ++x) {
      made[y * kFrameSide + x] = static_cast<float>(
          between_pixels(ink, centre[0] + down, centre[1] + (x - kMiddle) * x_step + slant * down));
    }
  }
  return made;
}

}  // namespace shoal
