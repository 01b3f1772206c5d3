#include "engine/problem_bytes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>
#include <variant>

#include "base/digest.hpp"

namespace shoal {

// Each binds all the members, so that a new one cannot be forgotten here and still compile.
#define SHOAL_FIELDS(Type, ...)                \
  template <class Archive>                     \
  void fields(Archive& archive, Type& whole) { \
    auto& [__VA_ARGS__] = whole;               \
    archive(__VA_ARGS__);                      \
  }

// NOLINTBEGIN(bugprone-macro-parentheses)
SHOAL_FIELDS(Split, prior, certified, test)
SHOAL_FIELDS(Stratum, rows, share)
SHOAL_FIELDS(GeneralizedLinear, loss, cap)
SHOAL_FIELDS(Network, activation, bias)
SHOAL_FIELDS(Layer, inputs, outputs, first_weight, first_column)
SHOAL_FIELDS(ReparameterizationTable, centre, scale, centre_scores)
SHOAL_FIELDS(LedgerWeights, gain, decay)
SHOAL_FIELDS(NoisyStep, gamma, sigma, drift)
SHOAL_FIELDS(Sgd, gamma, eta, hessian_bound, slope_bound)
SHOAL_FIELDS(Metropolis, langevin, final_beta, ramp_per_step, precision, box)
SHOAL_FIELDS(ClockInterval, fewest_steps, first_cell, cell_mask)
SHOAL_FIELDS(InitialDistribution, width, in_box, kl, slope, statistic)
SHOAL_FIELDS(LedgerSchedule, entries, shift)
SHOAL_FIELDS(ScheduleTable<float>, entries, shift)
SHOAL_FIELDS(Axis, index, is_direction)
SHOAL_FIELDS(AxisPair, first, second)
SHOAL_FIELDS(BinRange, low, bins_per_unit)
SHOAL_FIELDS(DensityTable, axes, pairs, directions, ranges, shifts, dimension, times, moments)
// NOLINTEND(bugprone-macro-parentheses)
#undef SHOAL_FIELDS

// Derived structs cannot be bound, so their sizes stand guard.
template <class Archive>
void fields(Archive& archive, Sgld& step) {
  static_assert(sizeof(Sgld) == 24 && sizeof(LaplaceSgd) == sizeof(NoisyStep));
  archive(static_cast<NoisyStep&>(step), step.box, step.theorem_weights);
}

template <class Archive>
void fields(Archive& archive, MixtureSgld& step) {
  static_assert(sizeof(MixtureSgld) == 32);
  archive(static_cast<Sgld&>(step), step.batches, step.estimates_from_four);
}

// Its functions' addresses mean nothing in another process.
template <class Archive>
void fields(Archive& /*archive*/, Custom& /*model*/) {}

template <class Archive, class... Choices>
void fields(Archive& archive, std::variant<Choices...>& choice) {
  auto index = static_cast<std::uint8_t>(choice.index());
  archive(index);
  if (index != choice.index())
    choice = std::array{std::variant<Choices...>(Choices{})...}.at(index);
  std::visit(archive, choice);
}

template <class Sink, class Shared>
void fields(Encoder<Sink>& encoder, std::shared_ptr<const Shared>& shared) {
  encoder(*shared);
}

template <class Shared>
void fields(Decoder& decoder, std::shared_ptr<const Shared>& shared) {
  shared = std::make_shared<const Shared>(decoder.next<Shared>());
}

// The strata stand apart, so that format 1's checkpoints, which have none, keep their keys.
template <class Archive>
void fields(Archive& archive, Problem& problem) {
  auto& [matrix, split, strata, model, layers, dimension, reparameterization, algorithm, clock,
         initial, schedule, step_sizes, densities, seed, batch, score_rows, clip, loss_bound] =
      problem;
  auto& [intervals, cells, mean_steps] = clock;
  archive(split, model, layers, dimension, reparameterization, algorithm, intervals, cells,
          mean_steps, initial, schedule, step_sizes, densities, seed, batch, score_rows, clip,
          loss_bound);
}

std::string encode_problem(const Problem& problem) { return encode(problem, problem.strata); }

Problem decode_problem(Decoder& decoder, std::shared_ptr<const Matrix> matrix,
                       const CustomModel* custom) {
  auto problem = decoder.next<Problem>();
  decoder(problem.strata);
  problem.matrix = std::move(matrix);
  auto* model = std::get_if<Custom>(&problem.model);
  if (model != nullptr && custom != nullptr) model->functions = *custom;
  return problem;
}

std::string digest_of_matrix(const std::shared_ptr<const Matrix>& matrix) {
  static std::mutex mutex;
  static std::map<std::weak_ptr<const Matrix>, std::string, std::owner_less<>> known;
  const std::scoped_lock lock(mutex);
  std::erase_if(known, [](const auto& entry) { return entry.first.expired(); });
  std::string& digest = known[matrix];
  if (digest.empty()) digest = digest_of(*matrix);
  return digest;
}

std::string digest_of_custom_model(const Problem& problem) {
  constexpr std::uint32_t kProbedRows = 32;
  const CustomModel& model = std::get<Custom>(problem.model).functions;
  const Matrix& matrix = *problem.matrix;
  const auto size = static_cast<int>(problem.dimension);
  std::vector<float> point(problem.dimension);
  const Weights weights(point.data(), size);
  std::vector<float> gradient(problem.dimension);
  Digest digest;
  for (std::size_t row = 0; row < std::min(kProbedRows, problem.split.training_rows().count);
       ++row) {
    // From tiny to large, so that thresholds in the model come into play.
    const float scale = std::ldexp(1.0F, static_cast<int>(row % 8) - 9);
    for (std::size_t i = 0; i < point.size(); ++i)
      point[i] = (static_cast<float>((i + row) * 7 % 17) - 8) * scale;
    std::ranges::fill(gradient, 0.0F);
    const Features features(&matrix.features[row * row_stride(matrix.width)],
                            static_cast<int>(matrix.width));
    const float target = matrix.targets[row];
    model.add_gradient(weights, features, target, {gradient.data(), size});
    Encoder<Digest>{digest}(model.loss(weights, features, target),
                            model.risk(weights, features, target), gradient);
  }
  return digest.text();
}

std::string digest_of_problem(const Problem& problem) {
  const bool custom = std::holds_alternative<Custom>(problem.model);
  return digest_of(problem, digest_of_matrix(problem.matrix),
                   (custom ? digest_of_custom_model(problem) : "") +
                       (problem.strata.empty() ? "" : digest_of(problem.strata)));
}

}  // namespace shoal
