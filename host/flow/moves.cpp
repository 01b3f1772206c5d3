#include "flow/moves.hpp"

#include <cmath>

namespace shoal::flow {
namespace {

Point inputs_of(const Table& table, std::uint32_t row) {
  if (table.starts == nullptr) {
    const Features features = Custom::features(table, row);
    return {features[0], features.size() > 1 ? features[1] : 0};
  }
  Point inputs{};
  for (const SparseValue one : table.values_of(row)) inputs[one.index] = one.value;
  return inputs;
}

// In doubles as far as the loss allows, since the flow takes second differences of the result.
Point gradient_of(const GeneralizedLinear& model, const Setup& setup, std::uint32_t row,
                  const Point& x) {
  const Point direction = inputs_of(setup.table, row);
  const float* centre_scores = setup.table.centre_scores;
  const double score = (centre_scores == nullptr ? 0 : centre_scores[row]) + direction[0] * x[0] +
                       direction[1] * x[1];
  const double slope = model.at<double>(score, setup.table.targets[row], setup.loss_bound).slope;
  return {slope * direction[0], slope * direction[1]};
}

// The least of a team that a user's model asks for.
struct PairTeam {
  using Entry = float;
  using Vector = float*;
  Vector framed;
  Vector gradient;

  template <class Visit>
  static void for_each(const Visit& visit) {
    for (std::uint32_t i = 0; i < kMostParameters; ++i) visit(i);
  }
  [[nodiscard]] Vector model_weights() const { return framed; }
  [[nodiscard]] Vector row_gradient() const { return gradient; }
  static float* floats(Vector vector) { return vector; }
  static std::size_t float_stride() { return 1; }
  static float entry_of(const float* values, std::size_t i) { return values[i]; }
};

Point gradient_of(const Custom& model, const Setup& setup, std::uint32_t row, const Point& x) {
  std::array weights{static_cast<float>(x[0]), static_cast<float>(x[1])};
  std::array<std::array<float, kMostParameters>, 3> vectors{};
  float* sum = vectors[0].data();
  model.sum_gradients<Losses::kSkipped>(PairTeam{vectors[1].data(), vectors[2].data()}, setup,
                                        RowRange{row, 1}, weights.data(), sum);
  return {sum[0], sum[1]};
}

}  // namespace

Moves::Moves(const Problem& problem, const Step& step)
    : model_(Models::make(problem.model)),
      setup_(problem.host_setup()),
      gamma_(step.gamma),
      eta_(step.eta) {}

std::uint32_t Moves::count() const {
  return setup_.batch == kAllRows ? 1 : setup_.split.training_rows().count;
}

Point Moves::row_gradient(std::uint32_t row, const Point& x) const {
  const auto* linear = std::get_if<GeneralizedLinear>(&model_);
  return linear != nullptr ? gradient_of(*linear, setup_, row, x)
                           : gradient_of(std::get<Custom>(model_), setup_, row, x);
}

Point Moves::end_of(std::uint32_t move, const Point& x) const {
  const RowRange rows = setup_.batch == kAllRows ? setup_.split.training_rows() : RowRange{move, 1};
  Point sum{};
  rows.for_each([&](std::uint32_t row) {
    const Point gradient = row_gradient(row, x);
    sum = {sum[0] + gradient[0], sum[1] + gradient[1]};
  });
  double scale = 1.0 / rows.count;
  if (setup_.clip > 0) scale = std::min(scale, setup_.clip / std::hypot(sum[0], sum[1]));
  return {(1 - gamma_) * x[0] - eta_ * scale * sum[0], (1 - gamma_) * x[1] - eta_ * scale * sum[1]};
}

std::vector<Point> Moves::ends_from(const Point& x) const {
  std::vector<Point> ends(count());
  for (std::uint32_t move = 0; move < ends.size(); ++move) ends[move] = end_of(move, x);
  return ends;
}

}  // namespace shoal::flow
