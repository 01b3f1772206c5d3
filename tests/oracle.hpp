// Every built-in model's loss and risk by their definitions, in plain double-precision code.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "support.hpp"

namespace shoal::testing {

struct Oracle {
  const Plan* plan;

  [[nodiscard]] std::vector<double> outputs(std::size_t row, const std::vector<double>& w) const {
    const Matrix& matrix = *plan->problem.matrix;
    const float* features = &matrix.features[row * row_stride(matrix.width)];
    std::vector<double> values(features, features + matrix.width);
    const double* weight = w.data();
    const auto layer = [&](std::size_t width) {
      std::vector<double> sums(width);
      for (const double value : values) {
        for (double& sum : sums) sum += value * *weight++;
      }
      return sums;
    };
    for (const std::size_t width : plan->settings.hidden) {
      values = layer(width);
      for (double& value : values) {
        value = plan->settings.activation == Activation::kTanh ? std::tanh(value)
                                                               : std::max(value, 0.0);
      }
      if (plan->settings.preparation.bias) values.push_back(1);
    }
    const std::size_t classes = plan->data.classes.size();
    return layer(classes > 2 || plan->model().name == "softmax" ? classes : 1);
  }

  [[nodiscard]] double loss(std::size_t row, const std::vector<double>& w) const {
    const auto bound = plan->settings.loss_bound;
    return bound ? -*bound * std::expm1(-plain_loss(row, w) / *bound) : plain_loss(row, w);
  }

  [[nodiscard]] double plain_loss(std::size_t row, const std::vector<double>& w) const {
    const double y = plan->problem.matrix->targets[row];
    const auto scores = outputs(row, w);
    if (plan->model().name == "linear") return std::pow(scores[0] - y, 2) / 2;
    if (plan->model().name == "double-well") return std::pow(scores[0] * scores[0] - y * y, 2) / 4;
    if (scores.size() == 1) return std::log1p(std::exp(-y * scores[0]));
    double mass = 0;
    for (const double score : scores) mass += std::exp(score);
    return std::log(mass) - scores[static_cast<std::size_t>(y)];
  }

  [[nodiscard]] double risk(RowRange rows, const std::vector<double>& w) const {
    const double cap = plan->settings.loss_cap.value_or(1);
    return mean_of(rows.count,
                   [&](std::size_t i) {
                     const std::size_t row = rows.first + i;
                     if (plan->model().has_capped_risk())
                       return std::min(plain_loss(row, w), cap) / cap;
                     const auto scores = outputs(row, w);
                     const auto best =
                         static_cast<double>(std::ranges::max_element(scores) - scores.begin());
                     const double sign = scores[0] > 0 ? 1 : -1;
                     return (scores.size() == 1 ? sign : best) == plan->problem.matrix->targets[row]
                                ? 0.0
                                : 1.0;
                   })
        .mean;
  }

  [[nodiscard]] double training_loss(const std::vector<double>& w) const {
    return mean_of(plan->problem.split.training_rows().count,
                   [&](std::size_t row) { return loss(row, w); })
        .mean;
  }

  // By finite differences.
  [[nodiscard]] std::vector<double> gradient(std::vector<double> w) const {
    constexpr double kStep = 1e-7;
    std::vector<double> slopes;
    for (double& weight : w) {
      weight += kStep;
      const double above = training_loss(w);
      weight -= 2 * kStep;
      slopes.push_back((above - training_loss(w)) / (2 * kStep));
      weight += kStep;
    }
    return slopes;
  }
};

}  // namespace shoal::testing
