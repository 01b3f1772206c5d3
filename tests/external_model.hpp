// Logistic regression as an external model, in double precision. The emulated card's memory is the
// host's, so it serves there too.
#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <numeric>

#include "data/synthetic.hpp"
#include "plan/external.hpp"
#include "support.hpp"

namespace shoal::testing {

class ExternalLogistic final : public ExternalModel {
 public:
  explicit ExternalLogistic(std::size_t weights)
      : description_{.name = "external", .prior_std = std::vector<float>(weights, 1)} {}

  [[nodiscard]] const Description& description() const override { return description_; }

  [[nodiscard]] ModelAnswer answer(const ModelQuestion& question) const override {
    if (question.gpu >= 0) ++calls_on_a_card;
    const bool by_row = question.wanted == ModelQuestion::Wanted::kRows;
    const std::size_t rows =
        question.listed == nullptr ? question.table_rows : question.listed_rows;
    const auto sums = std::make_shared<std::array<std::vector<float>, 4>>();
    auto& [gradients, losses, risks, outputs] = *sums;
    gradients.resize(question.chains * question.width);
    losses.resize(question.chains);
    risks.resize(by_row ? rows : question.chains);
    for (std::size_t cell = 0; cell < question.chains * rows; ++cell) {
      const std::size_t chain = cell / rows;
      const std::size_t row = question.listed == nullptr ? cell % rows : question.listed[cell];
      const float* x = question.features + row * question.stride;
      const double y = question.targets[row];
      const double score =
          std::inner_product(x, x + question.width, question.weights + chain * question.width, 0.0);
      for (std::size_t i = 0; i < question.width; ++i) {
        gradients[chain * question.width + i] +=
            static_cast<float>((1 / (1 + std::exp(-score)) - y) * x[i]);
      }
      losses[chain] += static_cast<float>(std::log1p(std::exp(score)) - y * score);
      risks[by_row ? row : chain] += (score > 0) == (y > 0) ? 0.0F : 1.0F;
      outputs.push_back(static_cast<float>(score));
    }
    return {gradients.data(), losses.data(), risks.data(), outputs.data(), 1, sums};
  }

  mutable std::atomic<int> calls_on_a_card = 0;

 private:
  Description description_;
};

// The same random numbers reach both, so they differ only by roundings. Returns its calls on a
// card.
inline int expect_the_built_in_chains(const Backend& backend) {
  const ExternalLogistic external(5);
  const CustomModel custom = as_custom_model(external);
  const RawTable table = gaussian_table(50, 4, TargetKind::kSign, 1);
  for (const bool kinetic : {false, true}) {
    Settings settings{.step = {.eta = 0.3,
                               .beta = 20,
                               .prior_std = 1,
                               .algorithm = kinetic ? "underdamped" : "sgld"},
                      .chains = 3,
                      .times = {0, 6},
                      .score_rows = 7};
    const Tally wanted = simulate(*cpu_backend(), make_plan(settings, table).problem, {0, 3});
    settings.custom = &custom;
    const Tally got = simulate(backend, make_plan(settings, table).problem, {0, 3});
    for (const Quantity quantity : {Quantity::kKlPath, Quantity::kTrainLoss, Quantity::kTrainRisk,
                                    Quantity::kTestRisk, Quantity::kWeightSq, Quantity::kGradSq}) {
      EXPECT_NEAR(estimate(got.back(), quantity).mean, estimate(wanted.back(), quantity).mean,
                  1e-3);
    }
  }
  return external.calls_on_a_card;
}

}  // namespace shoal::testing
