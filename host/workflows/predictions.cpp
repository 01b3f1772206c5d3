#include "workflows/predictions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "analysis/row_risks.hpp"

namespace shoal {
namespace {

Problem problem_on(const SavedRun& run, const RawTable& table) {
  std::vector<std::uint32_t> order(table.rows());
  std::iota(order.begin(), order.end(), 0U);
  const std::vector<double> no_targets(table.rows(), run.data.target_scaling.offset);
  const bool bias = run.settings.preparation.bias;
  return {.matrix = std::make_shared<const Matrix>(
              scaled_matrix(table, no_targets, order, run.data, bias)),
          .split = {.test = static_cast<std::uint32_t>(table.rows())},
          .model = {.descriptor = run.model,
                    .custom = run.model->is_custom() ? run.settings.custom : nullptr,
                    .activation = run.settings.activation.value_or(Activation::kRelu),
                    .bias = bias},
          .layers = run.layers,
          .dimension = run.dimension};
}

// Adds its share to the probabilities.
std::vector<double> answers_of(const SavedRun& run, const Problem& problem, const float* weights,
                               std::span<double> probabilities) {
  std::vector<double> answers(problem.split.test);
  if (run.model->is_custom() && problem.external() == nullptr) {
    const Table table = problem.host_setup().table;
    for (std::uint32_t row = 0; row < answers.size(); ++row) {
      answers[row] = run.settings.custom->predict({weights, static_cast<int>(run.dimension)},
                                                  Custom::features(table, row));
    }
    return answers;
  }
  const std::vector<float> outputs = model_outputs(problem, weights);
  const auto each = static_cast<std::uint32_t>(outputs.size() / answers.size());
  const Scaling& scaling = run.data.target_scaling;
  for (std::size_t row = 0; row < answers.size(); ++row) {
    answers[row] = run.model->classifies() ? predicted_class(&outputs[row * each], each)
                                           : outputs[row * each] * scaling.divisor + scaling.offset;
    if (run.model->answer == Answer::kMagnitude) answers[row] = std::abs(answers[row]);
    if (probabilities.empty()) continue;
    const auto own = class_probabilities({&outputs[row * each], each});
    for (std::size_t k = 0; k < own.size(); ++k) {
      probabilities[row * own.size() + k] += own[k] / static_cast<double>(run.models());
    }
  }
  return answers;
}

}  // namespace

Predictions predict(const SavedRun& run, const RawTable& table, std::uint64_t seed) {
  const Problem problem = problem_on(run, table);
  const std::size_t classes = run.model->classifies() ? run.data.classes.size() : 0;
  const auto drawn = draw_models(table.rows(), run.models(), seed);
  Predictions made{.rows = std::vector<Prediction>(table.rows()),
                   .seed = seed,
                   .probabilities = std::vector<double>(table.rows() * classes)};
  if (classes > 0) made.classes = run.data.classes;
  std::vector<Prediction>& predictions = made.rows;
  std::vector<std::uint32_t> votes(table.rows() * classes);
  std::vector<double> squares(table.rows());  // about the running mean, as in Welford's method
  for (std::size_t model = 0; model < run.models(); ++model) {
    const auto answers =
        answers_of(run, problem, &run.weights[model * run.dimension], made.probabilities);
    for (std::size_t row = 0; row < table.rows(); ++row) {
      Prediction& prediction = predictions[row];
      if (drawn[row] == model) prediction.drawn = answers[row];
      if (classes > 0) ++votes[row * classes + static_cast<std::size_t>(answers[row])];
      const double deviation = answers[row] - prediction.combined;
      prediction.combined += deviation / static_cast<double>(model + 1);
      squares[row] += deviation * (answers[row] - prediction.combined);
    }
  }
  const auto models = static_cast<double>(run.models());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    predictions[row].agreement = std::sqrt(squares[row] / models);
    if (classes == 0) continue;
    const auto cast = std::span(votes).subspan(row * classes, classes);
    const auto winner = std::ranges::max_element(cast);
    predictions[row].combined = static_cast<double>(winner - cast.begin());
    predictions[row].agreement = *winner / models;
  }
  return made;
}

}  // namespace shoal
