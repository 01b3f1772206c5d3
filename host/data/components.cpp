#include "data/components.hpp"

#include <Eigen/Core>
#include <cmath>

#include "base/symmetric.hpp"

namespace shoal {
namespace {

constexpr std::size_t kLargestSpectrum = 1024;  // which takes a second or two

// Eigen is column-major, so each row is a column.
template <class Number>
auto as_columns(std::span<Number> rows, std::size_t width) {
  using Columns = Eigen::Matrix<std::remove_const_t<Number>, Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<std::conditional_t<std::is_const_v<Number>, const Columns, Columns>>(
      rows.data(), static_cast<Eigen::Index>(width),
      static_cast<Eigen::Index>(rows.size() / width));
}

// From the smaller of the two Gram matrices. Where the rows do not vary, a direction is zero.
std::vector<float> leading_directions(const Eigen::MatrixXd& centred, std::size_t count,
                                      double whiten) {
  constexpr double kRounding = 1e-10;
  const std::span rows(centred.data(), centred.size());
  const std::size_t width = centred.rows();
  const bool wide = centred.rows() > centred.cols();
  const Spectrum spectrum = wide ? spectrum_of(row_products(rows, width), centred.cols())
                                 : spectrum_of(gram_matrix(rows, width), width);
  std::vector<float> directions(count * width);
  for (std::size_t k = 0; k < count && spectrum.values[k] > kRounding * spectrum.values[0]; ++k) {
    Eigen::VectorXd direction = as_columns(spectrum.vector(k), spectrum.values.size());
    if (wide) direction = (centred * direction).normalized();
    if (direction.maxCoeff() < -direction.minCoeff()) direction = -direction;
    direction *= std::pow(spectrum.values[0] / spectrum.values[k], whiten / 2);
    as_columns(std::span(directions).subspan(k * width, width), width) = direction.cast<float>();
  }
  return directions;
}

}  // namespace

std::vector<float> Components::apply(std::span<const float> rows) const {
  const std::size_t width = centre.size();
  const Eigen::MatrixXf centred =
      (as_columns(rows, width).colwise() - as_columns(std::span(centre), width).col(0)) * scale;
  if (directions.empty()) return {centred.data(), centred.data() + centred.size()};
  const Eigen::MatrixXf inputs = as_columns(std::span(directions), width).transpose() * centred;
  return {inputs.data(), inputs.data() + inputs.size()};
}

std::size_t most_rows_for_components(std::size_t width) {
  return width > kLargestSpectrum ? kLargestSpectrum : 8 * kLargestSpectrum;
}

Components learn_components(std::span<const float> rows, std::size_t width,
                            std::optional<std::uint64_t> count, double whiten) {
  Eigen::MatrixXd centred = as_columns(rows, width).cast<double>();
  const Eigen::VectorXd mean = centred.rowwise().mean();
  centred.colwise() -= mean;
  Components components{.centre = {mean.begin(), mean.end()}};
  if (count) components.directions = leading_directions(centred, *count, whiten);
  const std::vector<float> inputs = components.apply(rows);
  const double mean_square = as_columns(std::span(inputs), 1).cast<double>().squaredNorm() /
                             static_cast<double>(inputs.size());
  if (mean_square > 0) components.scale = static_cast<float>(1 / std::sqrt(mean_square));
  return components;
}

}  // namespace shoal
