#include "plan/external.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/digest.hpp"
#include "shoal/backend/external_source.hpp"
#include "shoal/errors.hpp"
#include "shoal/random/normal.hpp"

namespace shoal {
namespace {

// A draw from the prior.
std::vector<float> probe_weights(const ExternalModel& model) {
  const auto& description = model.description();
  std::vector<float> weights = description.centre;
  weights.resize(description.prior_std.size());
  for (std::uint32_t i = 0; i < weights.size(); ++i) {
    weights[i] += description.prior_std[i] * addressed_normal(0, Purpose::kGradientCheck, 0, i);
  }
  return weights;
}

// Whether the values of one row agree, up to roundings.
bool rows_agree(const std::vector<float>& one, std::size_t row, const std::vector<float>& other,
                std::size_t other_row, std::size_t each) {
  constexpr float kRounding = 1e-4F;
  const float size =
      std::abs(std::ranges::max(one, {}, [](float value) { return std::abs(value); }));
  for (std::size_t k = 0; k < each; ++k) {
    if (std::abs(one[row * each + k] - other[other_row * each + k]) > kRounding * size)
      return false;
  }
  return true;
}

void require_fitting_outputs(const Plan& plan, std::size_t outputs) {
  const std::size_t classes = plan.data.classes.size();
  if (plan.model().answer == Answer::kCustom || (outputs == 1 ? classes <= 2 : outputs == classes))
    return;
  throw InputError(
      fmt::format("the model gives {} scores for a row, and the target {}", outputs,
                  classes == 0 ? "is one quantity" : fmt::format("has {} classes", classes)),
      classes == 0 ? "Give it one output"
                   : "Give it one score for each class, or one for two classes");
}

}  // namespace

CustomModel as_custom_model(const ExternalModel& model) {
  using Risk = ExternalModel::Risk;
  const auto& [name, risk, prior_std, centre, given] = model.description();
  const auto is_width = [](float width) { return std::isnormal(width) && width > 0; };
  if (!std::ranges::all_of(prior_std, is_width) ||
      (!centre.empty() && centre.size() != prior_std.size())) {
    throw InputError("the model's prior does not give each weight a positive, finite deviation",
                     "Give each one, and a centre of the same size or none");
  }
  CustomModel custom{.descriptor = CustomModel::described(name), .external = &model};
  if (risk != Risk::kOwn)
    custom.descriptor.answer = risk == Risk::kErrorRate ? Answer::kClass : Answer::kQuantity;
  custom.descriptor.least_squares = risk == Risk::kCappedSquare;
  return custom;
}

const ExternalModel* external_of(const Settings& settings) {
  return settings.custom == nullptr ? nullptr : settings.custom->external;
}

RowAnswers ask_of_rows(const Problem& problem, std::size_t rows, const float* weights) {
  const AlignedVector<float> aligned(weights, weights + problem.dimension);
  ModelQuestion question = question_about(problem.host_setup().table,
                                          {0, static_cast<std::uint32_t>(rows)}, problem.model);
  question.weights = aligned.data();
  const ModelAnswer answer = problem.external()->answer(question);
  return {{answer.outputs, answer.outputs + rows * answer.outputs_of_row},
          {answer.risks, answer.risks + rows}};
}

std::vector<float> fingerprint(const CustomModel& model, std::uint32_t width) {
  constexpr std::size_t kRows = 4;
  constexpr std::size_t kMostOutputs = 16;
  Matrix matrix{.features = AlignedVector<float>(kRows * row_stride(width)),
                .targets = std::vector<float>(kRows),
                .width = width};
  for (std::uint32_t i = 0; i < matrix.features.size(); ++i) {
    matrix.features[i] = std::abs(addressed_normal(0, Purpose::kGradientCheck, 1, i));
  }
  const auto weights = probe_weights(*model.external);
  Problem problem;
  problem.matrix = std::make_shared<const Matrix>(std::move(matrix));
  problem.model = {&model.descriptor, &model};
  problem.dimension = static_cast<std::uint32_t>(weights.size());
  auto outputs = ask_of_rows(problem, kRows, weights.data()).outputs;
  outputs.resize(std::min(outputs.size(), kMostOutputs));
  std::ranges::replace_if(outputs, [](float value) { return !std::isfinite(value); }, 0.0F);
  return outputs;
}

std::string digest_of_external_model(const Problem& problem) {
  const ExternalModel& model = *problem.external();
  const auto weights = probe_weights(model);
  const std::uint32_t rows = std::min(32U, problem.split.training_rows().count);
  ModelQuestion question = question_about(problem.host_setup().table, {0, rows}, problem.model);
  question.wanted = ModelQuestion::Wanted::kScores;
  question.weights = weights.data();
  const ModelAnswer sums = model.answer(question);
  return digest_of(weights, ask_of_rows(problem, rows, weights.data()).outputs, *sums.losses,
                   *sums.risks);
}

void require_certifiable(const Plan& plan) {
  constexpr std::size_t kRows = 32;
  const auto weights = probe_weights(*plan.problem.external());
  const auto ask = [&](const std::vector<std::uint32_t>& rows) {
    Problem some = plan.problem;
    some.matrix = std::make_shared<const Matrix>(rows_of_matrix(*plan.problem.matrix, rows));
    return ask_of_rows(some, rows.size(), weights.data());
  };
  std::vector<std::uint32_t> rows(std::min(kRows, plan.data.order.size()));
  std::iota(rows.begin(), rows.end(), 0U);
  const RowAnswers first = ask(rows);
  const std::size_t each = first.outputs.size() / rows.size();
  require_fitting_outputs(plan, each);
  const auto agrees_with = [&](const std::vector<std::uint32_t>& others) {
    const RowAnswers again = ask(others);
    for (std::size_t i = 0; i < others.size(); ++i) {
      if (!rows_agree(first.outputs, others[i], again.outputs, i, each) ||
          !rows_agree(first.risks, others[i], again.risks, i, 1))
        return false;
    }
    return true;
  };
  if (!agrees_with(rows)) {
    throw InputError(
        "the model gives other scores when it is asked again, so it is random or keeps "
        "a state, and a certificate is about a fixed function",
        "Turn off dropout, and whatever else draws or remembers");
  }
  std::vector<std::uint32_t> halved(rows.rbegin(), rows.rend());
  halved.resize((rows.size() + 1) / 2);
  if (agrees_with(halved) && agrees_with({rows.back()})) return;
  throw InputError(
      "the model's scores or risk for a row depend on the other rows of its batch, "
      "so the rows would not be independent",
      "Use no statistic over the batch, as batch normalization does in training mode");
}

}  // namespace shoal
