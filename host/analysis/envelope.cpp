#include "analysis/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/least_squares.hpp"
#include "bounds/gaussian_kl.hpp"
#include "estimates/prior_law.hpp"

namespace shoal {
namespace {

// After k steps the law is within factor * rate^k of its limit, in a distance that bounds the
// difference of the mean risks.
struct Mixing {
  double factor = kNoValue;
  double rate = kNoValue;

  [[nodiscard]] double envelope(double steps) const {
    return rate < 1 ? 4 * factor * std::exp(-(1 - rate) * steps) : kNoValue;
  }
};

// With all rows and Gaussian noise, each direction is a Gaussian autoregression. Its KL to the
// limit falls by rate^2 a step, and Pinsker's inequality turns that into total variation.
Mixing total_variation_mixing(const LeastSquares& model, const Step& step) {
  // A point start has no finite KL until it has taken a step.
  const bool steps_first = step.init_std == 0;
  double rate = 0;
  double kl = 0;
  for (std::size_t i = 0; i < model.pull.size(); ++i) {
    const double shrink = step.gamma + step.eta * model.hessian.values[i];
    const double variance = step.sigma * step.sigma / variance_decay(shrink);
    const double distance = step.eta * model.pull[i] / shrink * (steps_first ? 1 - shrink : 1);
    const double start_std = steps_first ? step.sigma : step.init_std;
    rate = std::max(rate, std::abs(1 - shrink));
    kl += start_kl(start_std * start_std / variance, 1) + distance * distance / (2 * variance);
  }
  rate = std::max(rate, 1e-9);
  return {steps_first ? std::max(1.0, std::sqrt(kl / 2) / rate) : std::sqrt(kl / 2), rate};
}

// Two chains that share their batches and noise close in on each other by this much a step, in root
// mean square.
double contraction(const LeastSquares& model, const Problem& problem, const Step& step) {
  const std::size_t width = problem.dimension;
  const auto count = static_cast<double>(model.residuals.size());
  const double batch_share = problem.batch == kAllRows ? 0 : 1.0 / problem.batch;
  std::vector<double> rows;  // their Gram matrix is what a batch adds to the step's square
  for (std::size_t first = 0; first < model.rows.size(); first += width) {
    const auto row = std::span(model.rows).subspan(first, width);
    const double weight = step.eta * std::sqrt(batch_share * length_sq(row) / count);
    for (const double value : row) rows.push_back(weight * value);
  }
  std::vector<double> square = gram_matrix(rows, width);
  for (std::size_t k = 0; k < width; ++k) {
    const double bend = step.eta * model.hessian.values[k];
    const double value = std::pow(1 - step.gamma - bend, 2) - batch_share * bend * bend;
    const auto direction = model.hessian.vector(k);
    for (std::size_t i = 0; i < square.size(); ++i) {
      square[i] += value * direction[i / width] * direction[i % width];
    }
  }
  return std::sqrt(std::max(0.0, spectrum_of(square, width).values.front()));
}

// Weighed as the risk is.
double mean_row_length(const Dataset& data, RowRange draws) {
  const Matrix& matrix = *data.matrix;
  return data.mean_over(draws,
                        [&](std::size_t row) { return std::sqrt(matrix.squared_length(row)); });
}

// For any batch and noise. The start is within (the first move) / (1 - rate) of the limit in W2,
// and the risk on the table's own rows has a known Lipschitz constant.
Mixing wasserstein_mixing(const LeastSquares& model, const Problem& problem, const Plan& plan) {
  const Step& step = plan.step();
  const std::size_t width = problem.dimension;
  double grad_sq = 0;  // of one row, which is no less than a batch's
  for (std::size_t row = 0; row < model.residuals.size(); ++row) {
    const double row_sq = length_sq(std::span(model.rows).subspan(row * width, width));
    grad_sq += row_sq * (row_sq * std::pow(step.init_std, 2) + std::pow(model.residuals[row], 2)) /
               static_cast<double>(model.residuals.size());
  }
  const double noise_std =
      step.noise() ? step.sigma * std::sqrt(step.noise() == NoiseKind::kLaplace ? 2 : 1) : 0;
  const double first_move =
      (step.gamma * step.init_std + noise_std) * std::sqrt(width) + step.eta * std::sqrt(grad_sq);
  const double lipschitz = std::sqrt(2.0 / problem.model.cap) *
                           std::max(mean_row_length(plan.data, plan.data.draws.certified_rows()),
                                    mean_row_length(plan.data, plan.data.draws.test_rows()));
  const double rate = contraction(model, problem, step);
  return {lipschitz * first_move / (1 - rate), rate};
}

Estimates least_envelope(const std::vector<double>& times, Mixing one, Mixing other = {}) {
  Estimates values;
  for (const double time : times)
    values.push_back({std::fmin(one.envelope(time), other.envelope(time))});
  return values;
}

}  // namespace

Column gap_envelope(const Plan& plan, const Problem& problem) {
  const Column column{"gap_envelope", ErrorBar::kNone};
  const Constants& constants = plan.settings.constants;
  if (const auto& tv = constants.tv_mixing; !tv.empty()) {
    return column.given(
        ColumnKind::kConditional, least_envelope(plan.times, {tv[0], tv[1]}),
        fmt::format("if the total variation to the limit is at most {:g} * {:g}^k", tv[0], tv[1]));
  }
  if (const auto& w1 = constants.w1_mixing; !w1.empty()) {
    return column.given(ColumnKind::kConditional,
                        least_envelope(plan.times, {w1[0] * w1[2], w1[1]}),
                        fmt::format("if W1 to the limit is at most {:g} * {:g}^k, and the risk is "
                                    "{:g}-Lipschitz",
                                    w1[0], w1[1], w1[2]));
  }
  constexpr const char* kRemedy = "it needs --tv-mixing or --w1-mixing, since ";
  if (const std::string why = why_not_least_squares(plan); !why.empty()) {
    return column.withheld(kRemedy + why);
  }
  const LeastSquares model = least_squares_of(problem);
  const bool gaussian = plan.step().is_gaussian() && problem.batch == kAllRows;
  if (problem.model.counts_misses && !gaussian) {
    return column.withheld(std::string(kRemedy) + "the risk of --tolerance is not Lipschitz");
  }
  const bool lipschitz = problem.split.test > 0 && !problem.model.counts_misses;
  const Estimates values =
      least_envelope(plan.times, gaussian ? total_variation_mixing(model, plan.step()) : Mixing{},
                     lipschitz ? wasserstein_mixing(model, problem, plan) : Mixing{});
  if (!std::isnan(values[0].mean)) return column.given(ColumnKind::kCertified, values);
  return column.withheld(std::string(kRemedy) + (gaussian || problem.split.test > 0
                                                     ? "the step does not contract"
                                                     : "there are no test rows"));
}

}  // namespace shoal
