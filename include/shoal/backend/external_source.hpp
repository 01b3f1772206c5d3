// The gradient source that asks an external model. It packs the chains' arrays, since the
// frameworks take no gaps between rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "shoal/backend/gradient_source.hpp"
#include "shoal/backend/problem.hpp"
#include "shoal/external_model.hpp"

namespace shoal {

// About all these rows of a table, on the host.
inline ModelQuestion question_about(const Table& table, RowRange rows, const ModelChoice& model) {
  const Cap cap = model.risk_cap();
  return {.table_rows = rows.count,
          .width = table.width,
          .stride = table.stride,
          .features = table.features + std::size_t{rows.first} * table.stride,
          .targets = table.targets + rows.first,
          .cap = cap.level,
          .cap_slope = cap.slope};
}

template <class Word>
struct WordRows {
  Word* first;
  std::size_t stride;
};

// `Device` has `gpu`, and room<Word>(count), copy(to, from, rows, columns) and finish() for its
// memory.
template <class Device>
class ExternalSource final : public GradientSource {
 public:
  ExternalSource(const Problem& problem, const Setup& setup, Device device)
      : problem_(&problem), table_(setup.table), device_(std::move(device)) {}

  void evaluate(const GradientRequest& request) override {
    using Wanted = ModelQuestion::Wanted;
    const std::size_t dimension = problem_->dimension;
    const RowRange all{0, static_cast<std::uint32_t>(problem_->matrix->targets.size())};
    ModelQuestion question =
        question_about(table_, request.listed == nullptr ? request.rows : all, problem_->model);
    question.wanted = request.gradients == nullptr ? Wanted::kScores : Wanted::kGradients;
    question.gpu = device_.gpu;
    question.chains = request.chains;
    question.weights = packed(request.weights, request.stride, request.chains, dimension);
    if (request.listed != nullptr) {
      question.listed_rows = request.rows.count;
      question.listed =
          packed(request.listed, request.list_stride, request.chains, request.rows.count);
    }
    question.loss_bound = problem_->loss_bound;
    question.may_round = request.may_round && request.losses == nullptr;
    device_.finish();

    const ModelAnswer answer = problem_->model.custom->external->answer(question);
    const auto unpack = [&](float* to, std::size_t stride, const float* from, std::size_t columns) {
      if (to != nullptr)
        device_.template copy<float>({to, stride}, {from, columns}, request.chains, columns);
    };
    unpack(request.gradients, request.gradient_stride, answer.gradients, dimension);
    unpack(request.losses, 1, answer.losses, 1);
    unpack(request.risks, 1, answer.risks, 1);
    device_.finish();  // before the answer's memory goes back
  }

 private:
  template <class Word>
  const Word* packed(const Word* from, std::size_t stride, std::size_t rows, std::size_t columns) {
    Word* room = device_.template room<Word>(rows * columns);
    device_.template copy<Word>({room, columns}, {from, stride}, rows, columns);
    return room;
  }

  const Problem* problem_;
  Table table_;
  Device device_;
};

}  // namespace shoal
