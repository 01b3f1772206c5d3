#include "engine/problem_bytes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "base/digest.hpp"
#include "plan/external.hpp"

namespace shoal {

// Each binds all the members, so that a new one cannot be forgotten here and still compile. The
// names given here, and not the members' own, go into a problem's digest: never change one.
#define SHOAL_NAMED(...) std::pair(std::string_view(#__VA_ARGS__), std::tie(__VA_ARGS__))
#define SHOAL_FIELDS(Type, ...)           \
  inline auto named_fields(Type& whole) { \
    auto& [__VA_ARGS__] = whole;          \
    return SHOAL_NAMED(__VA_ARGS__);      \
  }

// NOLINTBEGIN(bugprone-macro-parentheses)
SHOAL_FIELDS(Split, prior, certified, test)
SHOAL_FIELDS(Stratum, rows, share)
SHOAL_FIELDS(Layer, inputs, outputs, first_weight, first_column)
SHOAL_FIELDS(ReparameterizationTable, centre, scale, centre_scores)
SHOAL_FIELDS(LedgerWeights, gain, decay)
SHOAL_FIELDS(ClockInterval, fewest_steps, first_cell, cell_mask)
SHOAL_FIELDS(ClockTable, intervals, cells, mean_steps)
SHOAL_FIELDS(InitialDistribution, width, in_box, kl, slope, statistic, group_bits)
SHOAL_FIELDS(LedgerSchedule, entries, shift)
SHOAL_FIELDS(ScheduleTable<float>, entries, shift)
SHOAL_FIELDS(Axis, index, is_direction)
SHOAL_FIELDS(AxisPair, first, second)
SHOAL_FIELDS(BinRange, low, bins_per_unit)
SHOAL_FIELDS(DensityTable, axes, pairs, directions, ranges, shifts, dimension, times, moments)
// NOLINTEND(bugprone-macro-parentheses)

// What these three point to goes by its name, or by its own digest.
inline auto named_fields(Step& step) {
  auto& [algorithm, prior, eta, sigma, beta, lambda, gamma, prior_std, init_std, box, anneal,
         batches, hessian_bound, slope_bound, friction, optimizer, momentum, endpoint_noise,
         estimates_from_four, ramp_shift, sought_kick_change] = step;
  return SHOAL_NAMED(prior, eta, sigma, beta, lambda, gamma, prior_std, init_std, box, anneal,
                     batches, hessian_bound, slope_bound, friction, optimizer, momentum,
                     endpoint_noise, estimates_from_four, ramp_shift, sought_kick_change);
}

inline auto named_fields(ModelChoice& model) {
  auto& [descriptor, custom, cap, activation, bias, counts_misses] = model;
  return SHOAL_NAMED(cap, activation, bias, counts_misses);
}

// The last two are no part of its meaning, so that saved work goes on with another engine.
inline auto named_fields(Problem& problem) {
  auto& [matrix, split, strata, model, layers, dimension, reparameterization, step, clock, initial,
         schedule, step_sizes, densities, seed, batch, score_rows, clip, loss_bound, engine,
         tensor_cores] = problem;
  return SHOAL_NAMED(split, strata, model, layers, dimension, reparameterization, step, clock,
                     initial, schedule, step_sizes, densities, seed, batch, score_rows, clip,
                     loss_bound);
}

#undef SHOAL_FIELDS
#undef SHOAL_NAMED

template <class Value>
concept HasNamedFields = requires(Value value) { named_fields(value); };

template <class Archive, HasNamedFields Value>
void serialize(Archive& archive, Value& value) {
  std::apply(archive, named_fields(value).second);
}

namespace {

// A problem's numbers by name, as in "step.eta". One that is zero or absent throughout is left out,
// so a field that a later version adds changes no digest while it is not in use.
class Meaning {
 public:
  template <class Value>
  void add(const std::string& name, const Value& value) {
    if constexpr (HasNamedFields<Value>) {
      auto [names, fields] = named_fields(const_cast<Value&>(value));  // which only reads
      const auto add_next = [&, rest = names](const auto& field) mutable {
        add(name + '.' + std::string(rest.substr(0, rest.find(','))), field);
        rest.remove_prefix(rest.find(' ') + 1);
      };
      std::apply([next = add_next](const auto&... each) mutable { (next(each), ...); }, fields);
    } else if constexpr (requires { *value; }) {
      numbers_[name].push_back(value ? 1 : 0);
      if (value) add(name, *value);
    } else if constexpr (requires { value.size(); }) {
      numbers_[name + ".size"].push_back(value.size());
      if constexpr (HasNamedFields<typename Value::value_type>) {
        for (const auto& item : value) add(name, item);
      } else if (!value.empty()) {
        lists_[name] += digest_of(value);
      }
    } else if constexpr (std::is_floating_point_v<Value>) {
      numbers_[name].push_back(std::isnan(value) ? 0 : std::bit_cast<std::uint64_t>(double{value}));
    } else {
      numbers_[name].push_back(static_cast<std::uint64_t>(value));
    }
  }

  [[nodiscard]] std::string digest() {
    std::erase_if(numbers_, [](const auto& named) { return std::ranges::max(named.second) == 0; });
    return digest_of(numbers_, lists_);
  }

 private:
  std::map<std::string, std::vector<std::uint64_t>> numbers_;
  std::map<std::string, std::string> lists_;
};

}  // namespace

std::string encode_problem(const Problem& problem) {
  return encode(problem, std::string(problem.model.descriptor->name),
                std::string(problem.step.algorithm->name), problem.step.noise(), problem.engine,
                problem.tensor_cores);
}

Problem decode_problem(Decoder& decoder, std::shared_ptr<const Matrix> matrix,
                       const CustomModel* custom) {
  Problem problem{.matrix = std::move(matrix)};
  std::string model;
  std::string algorithm;
  std::optional<NoiseKind> noise;
  decoder(problem, model, algorithm, noise, problem.engine, problem.tensor_cores);
  problem.model.descriptor = Models::find(model, custom);
  problem.model.custom = custom;
  problem.step.algorithm =
      Algorithms::find(algorithm, noise, problem.step.batches > 1, problem.step.optimizer);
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
  const CustomModel& model = *problem.model.custom;
  const Matrix& matrix = *problem.matrix;
  const auto size = static_cast<int>(problem.dimension);
  std::vector<float> point(problem.dimension);
  if (model.external != nullptr) return digest_of_external_model(problem);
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
    digest.add(model.loss(weights, features, target), model.risk(weights, features, target),
               gradient);
  }
  return digest.text();
}

std::string digest_of_problem(const Problem& problem) {
  const ModelDescriptor& model = *problem.model.descriptor;
  Meaning meaning;
  meaning.add("problem", problem);
  meaning.add("algorithm", std::string(problem.step.algorithm->name));
  meaning.add("noise", problem.step.noise());
  meaning.add("model",
              model.is_custom() ? digest_of_custom_model(problem) : std::string(model.name));
  meaning.add("rows", digest_of_matrix(problem.matrix));
  return meaning.digest();
}

}  // namespace shoal
