#include "data/filters.hpp"

#include <fmt/format.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "data/text.hpp"
#include "data/upright.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

// One pixel of several images, which so share each instruction.
constexpr int kImagesAtOnce = 16;
using Pixels = Eigen::Array<float, kImagesAtOnce, 1>;

struct Plane {
  explicit Plane(int length)
      : side(length), pixels(static_cast<std::size_t>(length) * length, Pixels::Zero()) {}

  Pixels& at(int y, int x) { return pixels[y * side + x]; }
  [[nodiscard]] const Pixels& at(int y, int x) const { return pixels[y * side + x]; }

  int side;
  std::vector<Pixels> pixels;
};

// Gabor filters of one scale at evenly spaced angles, each with a mean of zero.
class Bank {
 public:
  // `taps` is even. Across the wave, the envelope is `stretch` times as wide.
  Bank(int angles, double wavelength, double stretch, int taps) : taps_(taps) {
    const double deviation = wavelength / 4;
    const Eigen::ArrayXd places = Eigen::ArrayXd::LinSpaced(taps, 0, taps - 1) - (taps - 1) / 2.0;
    const Eigen::ArrayXXd x = places.replicate(1, taps);
    const Eigen::ArrayXXd y = x.transpose();
    for (int k = 0; k < angles; ++k) {
      const double angle = std::numbers::pi * k / angles;
      const Eigen::ArrayXXd along = x * std::cos(angle) + y * std::sin(angle);
      const Eigen::ArrayXXd across = (y * std::cos(angle) - x * std::sin(angle)) / stretch;
      Eigen::ArrayXXd envelope =
          ((along.square() + across.square()) / (-2 * deviation * deviation)).exp();
      envelope /= envelope.sum();
      const Eigen::ArrayXXd phase = along * (2 * std::numbers::pi / wavelength);
      filters_.push_back({(envelope * (phase.cos() - (envelope * phase.cos()).sum())).cast<float>(),
                          (envelope * phase.sin()).cast<float>()});
    }
  }

  // For each angle, at half the resolution. Beyond its edges the plane is zero.
  [[nodiscard]] std::vector<Plane> moduli(const Plane& plane) const {
    std::vector<Plane> all;
    for (const Filter& filter : filters_) {
      Plane& moduli = all.emplace_back(plane.side / 2);
      for (int y = 0; y < moduli.side; ++y) {
        for (int x = 0; x < moduli.side; ++x) {
          moduli.at(y, x) = modulus(filter, plane, 2 * y + 1 - taps_ / 2, 2 * x + 1 - taps_ / 2);
        }
      }
    }
    return all;
  }

 private:
  struct Filter {
    Eigen::ArrayXXf real;  // by x and y
    Eigen::ArrayXXf imaginary;
  };

  [[nodiscard]] [[gnu::flatten]] Pixels modulus(const Filter& filter, const Plane& plane, int top,
                                                int left) const {
    Pixels real = Pixels::Zero();
    Pixels imaginary = Pixels::Zero();
    for (int y = std::max(0, -top); y < std::min(taps_, plane.side - top); ++y) {
      for (int x = std::max(0, -left); x < std::min(taps_, plane.side - left); ++x) {
        real += plane.at(top + y, left + x) * filter.real(x, y);
        imaginary += plane.at(top + y, left + x) * filter.imaginary(x, y);
      }
    }
    return (real.square() + imaginary.square()).sqrt();
  }

  int taps_;
  std::vector<Filter> filters_;
};

constexpr int kAngles = 6;
constexpr int kSecondAngles = 4;
constexpr int kPooledSide = 7;

// The weights of Gaussian means about each cell, along one axis of a plane.
Eigen::ArrayXXf pooling_weights(int side) {
  constexpr float kDeviation = 1.7F / kFrameSide;
  const auto centres = [](int count) -> Eigen::ArrayXf {
    const auto length = static_cast<float>(count);
    return (Eigen::ArrayXf::LinSpaced(count, 0, length - 1) + 0.5F) / length;
  };
  const Eigen::ArrayXXf distances =
      centres(kPooledSide).replicate(1, side).rowwise() - centres(side).transpose();
  const Eigen::ArrayXXf bells = (distances.square() / (-2 * kDeviation * kDeviation)).exp();
  // Subnormal products would be slow.
  const Eigen::ArrayXXf weights = (bells < 1e-4F).select(0, bells);
  return weights.colwise() / weights.rowwise().sum();
}

// The root evens out strong and faint strokes.
void append_pooled(const std::vector<Plane>& planes, float weight, std::vector<Pixels>& outputs) {
  const int side = planes.front().side;
  const Eigen::ArrayXXf weights = pooling_weights(side);
  for (const Plane& plane : planes) {
    for (int row = 0; row < kPooledSide; ++row) {
      std::vector<Pixels> line(side, Pixels::Zero());
      for (int y = 0; y < side; ++y) {
        for (int x = 0; weights(row, y) > 0 && x < side; ++x) {
          line[x] += plane.at(y, x) * weights(row, y);
        }
      }
      for (int column = 0; column < kPooledSide; ++column) {
        Pixels mean = Pixels::Zero();
        for (int x = 0; x < side; ++x) mean += line[x] * weights(column, x);
        outputs.emplace_back(mean.sign() * mean.abs().sqrt() * weight);
      }
    }
  }
}

std::vector<Pixels> pooled_moduli(const Plane& image, unsigned order) {
  constexpr double kStretch = 1 / 0.6;
  constexpr float kImageWeight = 0.5F;
  constexpr float kSecondWeight = 1.5F;
  static const Bank fine(kAngles, 4, kStretch, 10);
  static const Bank coarse(kAngles, 8, kStretch, 16);
  static const Bank second(kSecondAngles, 4, 1, 6);  // as coarse, on planes of half the resolution
  std::vector<Pixels> outputs;
  append_pooled({image}, kImageWeight, outputs);
  const std::vector<Plane> first = fine.moduli(image);
  append_pooled(first, 1, outputs);
  append_pooled(coarse.moduli(image), 1, outputs);
  if (order < 2) return outputs;
  for (const Plane& plane : first) append_pooled(second.moduli(plane), kSecondWeight, outputs);
  return outputs;
}

}  // namespace

std::vector<std::string> Filters::names() const {
  std::vector<std::string> used;
  if (upright) used.emplace_back(kFilterNames[0]);
  if (order > 0) used.emplace_back(kFilterNames.at(order));
  return used;
}

std::size_t Filters::outputs() const {
  if (order == 0) return std::tuple_size_v<Frame>;
  const std::size_t planes = 1 + 2 * kAngles + (order > 1 ? kAngles * kSecondAngles : 0);
  return planes * kPooledSide * kPooledSide;
}

std::vector<float> Filters::apply(std::span<const float> images) const {
  const std::size_t count = images.size() / (height * width);
  std::vector<float> all;
  all.reserve(count * outputs());
  for (std::size_t first = 0; first < count; first += kImagesAtOnce) {
    const auto lanes = static_cast<int>(std::min<std::size_t>(kImagesAtOnce, count - first));
    Plane plane(kFrameSide);
    for (int lane = 0; lane < lanes; ++lane) {
      Frame frame = framed(images.subspan((first + lane) * height * width, height * width), height);
      if (upright) frame = set_upright(frame);
      for (std::size_t i = 0; i < frame.size(); ++i) plane.pixels[i][lane] = frame[i];
    }
    const std::vector<Pixels> made = order == 0 ? plane.pixels : pooled_moduli(plane, order);
    for (int lane = 0; lane < lanes; ++lane) {
      for (const Pixels& output : made) all.push_back(output[lane]);
    }
  }
  return all;
}

Filters filters_named(const std::vector<std::string>& names) {
  Filters filters;
  for (const std::string& name : names) {
    const auto place =
        static_cast<unsigned>(std::ranges::find(kFilterNames, name) - kFilterNames.begin());
    if (place == kFilterNames.size()) {
      throw InputError("--filters names " + in_quotes(name) + ", and there is no such filter",
                       fmt::format("Choose among {}", fmt::join(kFilterNames, ", ")));
    }
    if (place > 0 && filters.order > 0) {
      throw InputError("--filters names two sets of moduli",
                       "Give gabor, or scattering, which includes it");
    }
    filters.upright = filters.upright || place == 0;
    filters.order += place;
  }
  return filters;
}

}  // namespace shoal
