#include "plan/gradient_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "shoal/random/normal.hpp"

namespace shoal {
namespace {

constexpr std::uint32_t kRows = 8;
constexpr std::uint32_t kMostParameters = 512;  // of each row; the rows take different ones
// In float32 no one step suits every loss: long ones cross kinks, and short ones drown in rounding.
constexpr std::array kSteps{1e-2F, 1e-1F, 1e-3F, 1e-4F};
constexpr double kOfTheEntry = 0.01;
constexpr double kOfTheLargestEntry = 0.001;

struct Probe {
  const CustomModel* model;
  Features features;
  float target;
  std::vector<float> weights;

  [[nodiscard]] Weights view() const { return {weights.data(), static_cast<int>(weights.size())}; }

  // Twice over, since a gradient that is assigned and not added would pass once.
  [[nodiscard]] std::vector<float> gradient() const {
    std::vector<float> sum(weights.size());
    for (int i = 0; i < 2; ++i) {
      model->add_gradient(view(), features, target, {sum.data(), view().size()});
    }
    for (float& entry : sum) entry /= 2;
    return sum;
  }

  double difference(std::size_t i, float step) {
    const float held = weights[i];
    const auto loss_at = [&](float value) -> double {
      weights[i] = value;
      const float loss = model->loss(view(), features, target);
      weights[i] = held;
      return loss;
    };
    return (loss_at(held + step) - loss_at(held - step)) / ((held + step) - (held - step));
  }
};

}  // namespace

GradientCheck check_gradient(const Plan& plan) {
  const Problem& problem = plan.problem;
  const Table table = problem.host_setup().table;
  const std::uint32_t stride = (problem.dimension - 1) / kMostParameters + 1;
  GradientCheck check;
  for (std::uint32_t row = 0; row < std::min(kRows, problem.split.training_rows().count); ++row) {
    Probe probe{plan.settings.custom, Custom::features(table, row), table.targets[row]};
    for (std::uint32_t i = 0; i < problem.dimension; ++i) {
      probe.weights.push_back(static_cast<float>(typical_weight(plan.step())) *
                              addressed_normal(problem.seed, Purpose::kGradientCheck, row, i));
    }
    const float risk = probe.model->risk(probe.view(), probe.features, probe.target);
    if (Custom::bounded_risk(risk) != risk) {
      check.fault = fmt::format("risk() gives {:g} for the target {:g}, and is held to [0, 1]",
                                risk, probe.target);
      return check;
    }
    const std::vector<float> gradient = probe.gradient();
    const double largest =
        std::abs(std::ranges::max(gradient, {}, [](float g) { return std::abs(g); }));
    for (std::uint32_t i = row % stride; i < problem.dimension; i += stride, ++check.compared) {
      const double allowed = kOfTheEntry * std::abs(gradient[i]) + kOfTheLargestEntry * largest;
      const auto agrees = [&](float step) {
        return std::abs(probe.difference(i, step) - gradient[i]) <= allowed;
      };
      if (std::isfinite(allowed) && std::ranges::any_of(kSteps, agrees)) continue;
      check.fault = fmt::format(
          "for weights[{}] and the target {:g}, add_gradient() adds {:g} a "
          "call, and finite differences of loss() give {:g}",
          i, probe.target, gradient[i], probe.difference(i, kSteps[0]));
      return check;
    }
  }
  return check;
}

}  // namespace shoal
